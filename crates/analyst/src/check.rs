//! Rules on the claims in someone else's text.

use itertools::Itertools;
use vouch_evidence::{Command, Ledger, Ruling, Run, Statement, Verdict, verify};

use crate::inquiry::Inquiry;
use crate::{Analyst, Error, Result, Watch, agent};

/// Longer than any report that is read sentence by sentence.
const MOST_SENTENCES: usize = 500;
/// Where a sentence that the parser cannot read whole may fall into statements that it can.
const JOINTS: [&str; 7] = ["; ", ", while ", ", whereas ", ", but ", ", and ", " while ", " and "];

impl Analyst {
    /// The parser rules on the sentences that it can turn into a query, and a model, if one is named, on the rest.
    pub fn check(&self, draft: &str, watch: &Watch) -> Result<Run> {
        match verify::sentences(draft).len() {
            0 => return Err(Error::Request("the draft has no sentence to check.".into())),
            count if count > MOST_SENTENCES => {
                return Err(Error::Request(format!(
                    "the draft has {count} sentences. Check {MOST_SENTENCES} at a time."
                )));
            }
            _ => {}
        }
        self.inquire(Command::Check, None, watch, |inquiry| {
            let draft = inquiry.connection.mask_text(draft);
            let mut year = None;
            for sentence in verify::sentences(&draft) {
                inquiry.watch.cancel.check()?;
                let own_year = year_in(sentence);
                let ruling = without_model(inquiry, sentence, year.filter(|_| own_year.is_none()))?;
                inquiry.run.rulings.push(ruling);
                year = own_year.or(year);
            }
            if self.options.model.is_some() {
                with_model(inquiry)?;
            }
            // A heading claims nothing.
            inquiry.run.rulings.retain(|ruling| {
                ruling.verdict != Verdict::Uncertain
                    || has_figure(&ruling.text)
                    || ruling.text.trim_end_matches(['*', '"', '”', ')']).ends_with(['.', '!'])
            });
            Ok(())
        })
    }
}

fn has_figure(sentence: &str) -> bool {
    !verify::unbound_figures(sentence, &Ledger::default()).is_empty()
}

/// The last year that a sentence names.
fn year_in(sentence: &str) -> Option<&str> {
    let is_year = |word: &&str| word.len() == 4 && word.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
    sentence.split(|c: char| !c.is_alphanumeric()).rfind(is_year)
}

fn uncertain(text: &str, reason: impl Into<String>) -> Ruling {
    let reason = Some(reason.into());
    Ruling { text: text.into(), verdict: Verdict::Uncertain, reason, figures: Vec::new(), correction: None }
}

/// `year` is the one that the draft was last speaking of.
fn without_model(inquiry: &mut Inquiry, sentence: &str, year: Option<&str>) -> Result<Ruling> {
    let whole = in_context(inquiry, sentence, year)?;
    let parts =
        JOINTS.iter().find_map(|joint| sentence.split_once(joint).filter(|(a, b)| has_figure(a) && has_figure(b)));
    let Some((first, rest)) = parts.filter(|_| whole.verdict == Verdict::Uncertain) else { return Ok(whole) };
    let head = in_context(inquiry, first, year)?;
    let text = sentence.to_owned();
    if head.verdict != Verdict::Correct {
        return Ok(if head.verdict == Verdict::Incorrect { Ruling { text, ..head } } else { whole });
    }
    // The rest may lean on the first part for its subject, so it cannot be called wrong on its own.
    let mut tail = in_context(inquiry, rest, year_in(first).or(year).filter(|_| year_in(rest).is_none()))?;
    if tail.verdict != Verdict::Correct {
        return Ok(Ruling {
            figures: head.figures,
            ..uncertain(sentence, format!("It is right as far as \"{first}\". The rest could not be confirmed."))
        });
    }
    tail.figures.iter_mut().for_each(|figure| figure.start += sentence.len() - rest.len());
    Ok(Ruling { text, figures: [head.figures, tail.figures].concat(), ..tail })
}

/// A sentence that is wrong for all time may be right for the year that the draft is about.
fn in_context(inquiry: &mut Inquiry, sentence: &str, year: Option<&str>) -> Result<Ruling> {
    let plain = recompute(inquiry, sentence, sentence)?;
    let Some(year) = year.filter(|_| plain.verdict == Verdict::Incorrect) else { return Ok(plain) };
    let dated = recompute(inquiry, sentence, &format!("{} in {year}", sentence.trim_end_matches('.')))?;
    let reason = Some(format!("Read as speaking of {year}, like the text before it."));
    Ok(if dated.verdict == Verdict::Correct { Ruling { reason, ..dated } } else { plain })
}

/// Computes what `wording` speaks of, and holds the sentence against that.
fn recompute(inquiry: &mut Inquiry, sentence: &str, wording: &str) -> Result<Ruling> {
    let wording = wording.replace(['*', '`'], "");
    let catalog =
        inquiry.profile(&vouch_language::tables_following(&inquiry.analyst.database.catalog(), &wording, None))?;
    let recomputed = match vouch_language::statement(&catalog, &wording, inquiry.analyst.options.today, inquiry)? {
        Ok(recomputed) => recomputed,
        Err(_) if !has_figure(sentence) => return Ok(uncertain(sentence, "It has no figure to recompute.")),
        Err(declined) => return Ok(uncertain(sentence, declined.message)),
    };
    let (ids, ledger) =
        (recomputed.evidence.iter().map(|evidence| evidence.id.clone()).collect_vec(), &inquiry.run.evidence);
    let ruling = verify::ruling(sentence, &ids, ledger);
    if ruling.verdict != Verdict::Incorrect {
        return Ok(ruling);
    }
    let answer = Statement::verify(&recomputed.answer, ledger).ok().filter(|answer| !answer.text.is_empty());
    Ok(Ruling {
        reason: Some(format!("Read as: {}", recomputed.reading)),
        correction: answer.or(ruling.correction.clone()),
        ..ruling
    })
}

/// The model writes a query for each open sentence without seeing its figures, and the verifier rules.
fn with_model(inquiry: &mut Inquiry) -> Result<()> {
    let open = inquiry.run.rulings.iter().positions(|ruling| ruling.verdict == Verdict::Uncertain).collect_vec();
    if open.is_empty() {
        return Ok(());
    }
    let blanked = open.iter().map(|&at| verify::blanked(&inquiry.run.rulings[at].text)).collect_vec();
    for (at, ids) in open.into_iter().zip(agent::evidence_for(inquiry, &blanked)?) {
        let text = &inquiry.run.rulings[at].text;
        inquiry.run.rulings[at] = match ids.is_empty() {
            true => uncertain(text, "The model found nothing in the data that speaks to it."),
            false => verify::ruling(text, &ids, &inquiry.run.evidence),
        };
    }
    Ok(())
}
