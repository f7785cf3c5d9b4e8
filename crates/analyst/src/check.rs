//! Rules on the claims in someone else's text.

use itertools::Itertools;
use vouch_evidence::{Command, Evidence, Figure, Ledger, Ruling, Run, Statement, Verdict, verify};
use vouch_language::Part;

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
            let mut context = Context::default();
            for sentence in verify::sentences(&draft) {
                inquiry.watch.cancel.check()?;
                let year = context.year.filter(|_| year_in(sentence).is_none());
                let mut ruling = without_model(inquiry, sentence, &mut context)?;
                if ruling.verdict == Verdict::Uncertain
                    && has_figure(sentence)
                    && let Some(plain) = by_clause(inquiry, sentence, None)?
                {
                    ruling = with_unsaid(plain, year, |year| by_clause(inquiry, sentence, Some(year)))?;
                }
                inquiry.run.rulings.push(ruling);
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

/// What the draft was last speaking of, which a sentence may leave unsaid.
#[derive(Default)]
struct Context<'a> {
    year: Option<&'a str>,
    measure: Option<String>,
}

fn without_model<'a>(inquiry: &mut Inquiry, sentence: &'a str, context: &mut Context<'a>) -> Result<Ruling> {
    let year = context.year;
    let whole = in_context(inquiry, sentence, context)?;
    let parts =
        JOINTS.iter().find_map(|joint| sentence.split_once(joint).filter(|(a, b)| has_figure(a) && has_figure(b)));
    let Some((first, rest)) = parts.filter(|_| whole.verdict != Verdict::Correct) else { return Ok(whole) };
    let context = &mut Context { year, measure: None };
    let head = in_context(inquiry, first, context)?;
    let text = sentence.to_owned();
    if head.verdict != Verdict::Correct {
        let is_settled = head.verdict == Verdict::Incorrect && whole.verdict == Verdict::Uncertain;
        return Ok(if is_settled { Ruling { text, ..head } } else { whole });
    }
    // The rest may lean on the first part for its subject, so it cannot be called wrong on its own.
    let mut tail = in_context(inquiry, rest, context)?;
    Ok(match (tail.verdict, whole.verdict) {
        (Verdict::Correct, _) => {
            tail.figures.iter_mut().for_each(|figure| figure.start += sentence.len() - rest.len());
            Ruling { text, figures: [head.figures, tail.figures].concat(), ..tail }
        }
        (_, Verdict::Incorrect) => whole,
        _ => Ruling {
            figures: head.figures,
            ..uncertain(sentence, format!("It is right as far as \"{first}\". The rest could not be confirmed."))
        },
    })
}

/// Rules again with what the draft is about, which a sentence left unsaid. Such a guess can make it right, or right in
/// part, but never wrong.
fn with_unsaid(
    plain: Ruling,
    unsaid: Option<&str>,
    rule: impl FnOnce(&str) -> Result<Option<Ruling>>,
) -> Result<Ruling> {
    let Some(unsaid) = unsaid.filter(|_| plain.verdict != Verdict::Correct) else { return Ok(plain) };
    let reason = Some(format!("Read as speaking of {unsaid}, like the text before it."));
    Ok(match rule(unsaid)? {
        Some(guessed) if guessed.verdict == Verdict::Correct => Ruling { reason, ..guessed },
        Some(guessed) if guessed.verdict == Verdict::Uncertain && !guessed.figures.is_empty() => guessed,
        _ => plain,
    })
}

/// Rules on a sentence as a whole, and keeps its year and its measure for those after it.
fn in_context<'a>(inquiry: &mut Inquiry, sentence: &'a str, context: &mut Context<'a>) -> Result<Ruling> {
    let own_year = year_in(sentence);
    let (plain, measure) = recompute(inquiry, sentence, sentence)?;
    let unsaid = match plain.verdict {
        Verdict::Incorrect if own_year.is_none() => context.year.map(str::to_owned),
        Verdict::Uncertain if measure.is_none() && has_figure(sentence) => context.measure.clone(),
        _ => None,
    };
    *context = Context { year: own_year.or(context.year), measure: measure.or(context.measure.take()) };
    with_unsaid(plain, unsaid.as_deref(), |unsaid| {
        Ok(Some(recompute(inquiry, sentence, &format!("{} in {unsaid}", sentence.trim_end_matches('.')))?.0))
    })
}

/// Computes what `wording` speaks of, and holds the sentence against that. It also gives the measure's name.
fn recompute(inquiry: &mut Inquiry, sentence: &str, wording: &str) -> Result<(Ruling, Option<String>)> {
    let wording = wording.replace(['*', '`'], "");
    let catalog = inquiry.profile(&vouch_language::relevant_tables(&inquiry.analyst.database.catalog(), &wording))?;
    let recomputed = match vouch_language::statement(&catalog, &wording, inquiry.analyst.options.today, inquiry)? {
        Ok(recomputed) => recomputed,
        Err(_) if !has_figure(sentence) => return Ok((uncertain(sentence, "It has no figure to recompute."), None)),
        Err(declined) => return Ok((uncertain(sentence, declined.message), None)),
    };
    let ledger = &inquiry.run.evidence;
    let (mut ruling, is_wrong) = hold_against(sentence, &recomputed.evidence, ledger);
    if ruling.verdict == Verdict::Incorrect && verify::unbound_figures(sentence, ledger).len() > recomputed.figures {
        // The number at fault may be one that the query was never meant to give, as in "over the two-year period".
        ruling = uncertain(sentence, "The query for it does not give all of its figures.");
    } else if recomputed.leans_back && ruling.verdict != Verdict::Correct {
        ruling = uncertain(sentence, "It does not name what it speaks of.");
    } else if is_wrong {
        let answer = Statement::verify(&recomputed.answer, ledger).ok().filter(|answer| !answer.text.is_empty());
        ruling.verdict = Verdict::Incorrect;
        ruling.reason = Some(format!("Read as: {}", recomputed.reading));
        ruling.correction = answer.or(ruling.correction);
    }
    Ok((ruling, recomputed.measure))
}

/// Rules on each figure by itself.
fn by_clause(inquiry: &mut Inquiry, sentence: &str, year: Option<&str>) -> Result<Option<Ruling>> {
    // Spaces keep each figure in its place.
    let wording = sentence.replace(['*', '`'], " ");
    let catalog = inquiry.profile(&vouch_language::relevant_tables(&inquiry.analyst.database.catalog(), &wording))?;
    let Some(read) = vouch_language::piecewise(&catalog, &wording, year, inquiry.analyst.options.today, inquiry)?
    else {
        return Ok(None);
    };
    let (ledger, mut figures, mut doubt) = (&inquiry.run.evidence, Vec::new(), None);
    for Part { recomputed, restated, starts: (in_draft, in_restated), is_sure } in read.parts {
        let (ruling, is_wrong) = hold_against(&restated, &recomputed.evidence, ledger);
        if is_wrong && is_sure {
            let reason = Some(format!("Read as: {}", recomputed.reading));
            return Ok(Some(Ruling {
                verdict: Verdict::Incorrect,
                reason,
                correction: Statement::verify(&recomputed.answer, ledger).ok(),
                ..uncertain(sentence, "")
            }));
        } else if ruling.verdict != Verdict::Correct {
            doubt.get_or_insert(format!("One figure was read as {}, which does not confirm it.", recomputed.reading));
        }
        let placed = ruling.figures.into_iter().filter_map(|figure| {
            let start = (in_draft + figure.start).checked_sub(in_restated)?;
            sentence.get(start..)?.starts_with(&figure.shown).then_some(Figure { start, ..figure })
        });
        figures.extend(placed);
    }
    figures.sort_by_key(|figure| figure.start);
    let reason = doubt.or((!read.is_whole).then(|| "Its figures are right. The rest could not be confirmed.".into()));
    let verdict = if reason.is_some() { Verdict::Uncertain } else { Verdict::Correct };
    Ok(Some(Ruling { text: sentence.into(), verdict, reason, figures, correction: None }))
}

/// The verifier's ruling, and whether the sentence is wrong. One that is left in doubt is wrong too, if it would be
/// verified with the true figure in the place of its own.
fn hold_against(sentence: &str, evidence: &Evidence, ledger: &Ledger) -> (Ruling, bool) {
    let rule = |text: &str| verify::ruling(text, std::slice::from_ref(&evidence.id), ledger);
    let ruling = rule(sentence);
    let is_only_the_figure = ruling.verdict == Verdict::Uncertain
        && ruling.figures.is_empty()
        && with_true_figure(sentence, evidence).is_some_and(|it| rule(&it).verdict == Verdict::Correct);
    let is_wrong = is_only_the_figure || ruling.verdict == Verdict::Incorrect;
    (ruling, is_wrong)
}

/// A sentence that has one share, with the first cell of a result of one row in its place.
fn with_true_figure(sentence: &str, evidence: &Evidence) -> Option<String> {
    let ([span], [column, ..], [_]) =
        (&verify::unbound_figures(sentence, &Ledger::default())[..], &evidence.columns[..], &evidence.rows[..])
    else {
        return None;
    };
    let figure = evidence.figure(0, column).to_string();
    (figure.ends_with('%') && sentence[span.clone()].ends_with('%'))
        .then(|| format!("{}{figure}{}", &sentence[..span.start], &sentence[span.end..]))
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
