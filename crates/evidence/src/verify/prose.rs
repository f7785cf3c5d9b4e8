//! Verifies words that a model or a person wrote.

use std::cell::OnceCell;
use std::ops::Range;

use itertools::Itertools;

use super::amount::Hedge;
use super::bind::{Binding, Cell};
use super::directions::Directions;
use super::reading::Reading;
use super::rows::Context;
use super::table::Table;
use super::text::{Around, Words, sentences};

use super::{Cause, Claim, Fault, Figure, Proposed, Rejected, Verdict};
use crate::{Evidence, Ledger, Ruling, Statement};

/// The work on a sentence grows faster than its length, and no sentence that is worth reading is longer.
const LONGEST_SENTENCE: usize = 1_500;
const UNCONFIRMED: &str = "It states nothing that a query confirms.";
const BLANK: &str = "[?]";
const GUESSES: Words = Words("because due caused causes probably perhaps possibly suggests suggesting explains");

/// The tables of a ledger, each read when it is first cited.
struct Tables<'a>(Vec<(&'a Evidence, OnceCell<Table<'a>>)>);

impl<'a> Tables<'a> {
    fn new(ledger: &'a Ledger) -> Self {
        Self(ledger.iter().rev().map(|evidence| (&**evidence, OnceCell::new())).collect())
    }

    /// The newest first.
    fn all(&self) -> impl Iterator<Item = &Table<'a>> {
        self.0.iter().map(|(evidence, table)| table.get_or_init(|| Table::new(evidence)))
    }

    fn cited(&self, ids: &[&String]) -> Result<Vec<&Table<'a>>, Fault> {
        let table = |id: &String| {
            let found = self.0.iter().find(|(evidence, _)| evidence.id.eq_ignore_ascii_case(id.trim()));
            let (evidence, table) = found.ok_or_else(|| Fault::new(format!("there is no evidence {id}")))?;
            Ok(table.get_or_init(|| Table::new(evidence)))
        };
        ids.iter().unique().map(|id| table(id)).collect()
    }

    /// A sentence that cites nothing itself may rest on any evidence.
    fn search(&self, text: &str, likely: &[&String], context: &mut Context) -> Result<Claim, Fault> {
        let likely = self.cited(likely).unwrap_or_default();
        let first = if likely.is_empty() {
            verify(text, &self.all().collect_vec(), context)
        } else {
            verify(text, &likely, context)
        };
        first.or_else(|fault| {
            let mut others = self.all().filter_map(|table| verify(text, &[table], context).ok());
            // Evidence that has no bearing on a sentence does not clear it.
            others
                .find(|claim| {
                    claim.verdict == Verdict::Correct
                        && !claim.figures.is_empty()
                        && likely.iter().all(|table| table.evidence.id != claim.figures[0].evidence)
                        && !matches!(fault.cause, Cause::WrongWords)
                })
                .ok_or(fault)
        })
    }
}

/// Verifies one claim against the evidence that it cites, or if it cites none against all.
pub fn claim(proposed: &Proposed, ledger: &Ledger) -> Result<Claim, Rejected> {
    let mut statement =
        prose(&proposed.text, std::slice::from_ref(proposed), ledger).map_err(|mut all| all.swap_remove(0))?;
    let mut end = 0;
    let mut figures = Vec::new();
    for part in &mut statement.claims {
        let start = end + proposed.text[end..].find(&part.text).unwrap_or(0);
        end = start + part.text.len();
        figures.extend(part.figures.drain(..).map(|figure| Figure { start: start + figure.start, ..figure }));
    }
    // A sentence in doubt counts for more than one that is correct, and that for more than one with nothing to check.
    let is_doubted = |part: &Claim| part.reason.as_deref().is_some_and(|reason| reason != UNCONFIRMED);
    let deciding = statement.claims.into_iter().max_by_key(|part| (is_doubted(part), part.verdict));
    let (verdict, reason) = deciding.map_or((Verdict::Uncertain, None), |part| (part.verdict, part.reason));
    Ok(Claim { text: proposed.text.clone(), verdict, reason, figures })
}

/// Verifies every sentence of a text, listed as a claim or not, and every listed claim.
pub fn prose(text: &str, claims: &[Proposed], ledger: &Ledger) -> Result<Statement, Vec<Rejected>> {
    let tables = Tables::new(ledger);
    let bare = |text: &'_ str| text.trim().trim_end_matches('.').to_owned();
    let all_cited: Vec<&String> = claims.iter().flat_map(|claim| &claim.evidence).collect();
    let mut context = Context::new();
    let mut check = |sentence: &str| {
        let own = claims.iter().filter(|claim| {
            claim.text.contains(&bare(sentence))
                || (sentence.contains(&bare(&claim.text)) && !bare(&claim.text).is_empty())
        });
        let cited: Vec<&String> = own.flat_map(|claim| &claim.evidence).collect();
        let verdict = match cited.is_empty() {
            true => tables.search(sentence, &all_cited, &mut context),
            false => tables.cited(&cited).and_then(|tables| verify(sentence, &tables, &mut context)),
        };
        verdict.map_err(|Fault { reason, .. }| Rejected { text: sentence.into(), reason })
    };
    let (verified, mut rejected): (Vec<Claim>, Vec<Rejected>) =
        sentences(text).into_iter().map(&mut check).partition_result();
    let unshown =
        claims.iter().flat_map(|claim| sentences(&claim.text)).filter(|sentence| !text.contains(&bare(sentence)));
    rejected.extend(unshown.filter_map(|sentence| check(sentence).err()));
    if rejected.is_empty() { Ok(Statement { text: text.into(), claims: verified }) } else { Err(rejected) }
}

/// Rules on a sentence of someone else's. It is incorrect only where the evidence says otherwise, and uncertain where
/// the evidence is about something else.
pub fn ruling(text: &str, evidence: &[String], ledger: &Ledger) -> Ruling {
    let tables = Tables::new(ledger);
    let verified =
        tables.cited(&evidence.iter().collect_vec()).and_then(|cited| verify(text, &cited, &mut Context::new()));
    let (verdict, reason, figures, right) = match verified {
        Ok(claim) => (claim.verdict, claim.reason, claim.figures, None),
        Err(Fault { reason, cause: Cause::WrongFigure(right) }) => {
            (Verdict::Incorrect, Some(reason), Vec::new(), right)
        }
        Err(Fault { reason, cause: Cause::WrongWords }) => (Verdict::Incorrect, Some(reason), Vec::new(), None),
        Err(Fault { cause: Cause::Unclear, .. }) => {
            (Verdict::Uncertain, Some("The query for it does not give all of its figures.".into()), Vec::new(), None)
        }
    };
    let correction = right.and_then(|sentence| Statement::verify(&[sentence], ledger).ok());
    Ruling { text: text.into(), verdict, reason, figures, correction }
}

/// A sentence with `[?]` for the digits of each figure. A bound that picks rows, as in "orders over $50", is kept.
pub fn blanked(sentence: &str) -> String {
    if sentence.len() > LONGEST_SENTENCE {
        return BLANK.into();
    }
    let reading = Reading::new(sentence, &[]);
    let (tokens, mut text) = (&reading.tokens[..], sentence.to_owned());
    for figure in reading.figures.iter().rev() {
        let follows_noun =
            figure.start.checked_sub(1).map(|at| &tokens[at]).is_some_and(|noun| {
                (noun.is_content() && !noun.word.ends_with("ed")) || Words("of with").has(&noun.word)
            });
        let has_another =
            reading.figures.iter().any(|other| matches!(other.hedge, Hedge::None | Hedge::About | Hedge::Nearly));
        if !(matches!(figure.hedge, Hedge::Over | Hedge::Under) && follows_noun && has_another) {
            let unit = if figure.is_share() { "%" } else { "" };
            text.replace_range(figure.bytes(tokens), &format!("{}{BLANK}{unit}", figure.symbol(tokens)));
        }
    }
    text
}

/// Where a text gives numbers that are no labels, in bytes. A name, a date or a query's threshold is a label.
pub fn unbound_figures(text: &str, ledger: &Ledger) -> Vec<Range<usize>> {
    let tables = Tables::new(ledger);
    let tables = tables.all().collect_vec();
    let in_sentence = |sentence: &str| {
        let offset = sentence.as_ptr().addr() - text.as_ptr().addr();
        if sentence.len() > LONGEST_SENTENCE {
            return Vec::from_iter(Some(offset..offset + sentence.len()));
        }
        let reading = Reading::new(sentence, &tables);
        let spans = reading.figures.iter().map(|figure| figure.bytes(&reading.tokens));
        spans.map(|span| offset + span.start..offset + span.end).collect()
    };
    sentences(text).into_iter().flat_map(in_sentence).collect()
}

fn verify(text: &str, tables: &[&Table], context: &mut Context) -> Result<Claim, Fault> {
    if text.len() > LONGEST_SENTENCE {
        return Err(Fault::new(format!("a sentence may have {LONGEST_SENTENCE} characters at most; split it")));
    }
    let reading = Reading::new(text, tables);
    let bindings = reading.bind_all(context)?;
    if let Some(fault) = &reading.fault {
        return Err(fault.clone());
    }
    let is_guess = bindings.is_empty() && reading.has_modal(reading.all());
    let cells: Vec<Option<Cell>> = bindings.iter().map(Binding::any_cell).collect();
    let directions = if is_guess { Directions::default() } else { reading.check_directions(&cells)? };
    let loose = reading.loose_end(&bindings, &directions);

    let figures = reading.figures.iter().zip(&bindings).filter_map(|(amount, binding)| {
        let (table, cell) = match *binding {
            Binding::Cell(Cell { place: (table, measure), row, .. }, _) => {
                (table, Some((row, tables[table].title(measure))))
            }
            Binding::RowCount(table) => (table, None),
            Binding::Bound(_) | Binding::Unchecked(_) => return None,
        };
        let bytes = amount.bytes(&reading.tokens);
        Some(Figure::new(&text[bytes.clone()], bytes.start, tables[table].evidence, cell))
    });
    let figures = figures.collect();
    for mention in &reading.mentions {
        let id = &tables[mention.table].evidence.id;
        context.extend(mention.keys.iter().map(|key| (id.clone(), mention.dimension, *key)));
    }
    let quotes_result = reading.mentions.iter().any(|mention| {
        let table = tables[mention.table];
        table.rows().len() == 1 && table.dimensions[mention.dimension].column.is_some() && !mention.keys.is_empty()
    });
    let is_backed = !bindings.is_empty()
        || ((!directions.confirmed.is_empty() || (quotes_result && !is_guess))
            && !reading.tokens.holds(reading.all(), GUESSES));
    let of_figure = |binding| match binding {
        Binding::Cell(_, doubt) => doubt,
        Binding::Unchecked(doubt) => Some(doubt),
        _ => None,
    };
    let doubt =
        bindings.into_iter().find_map(of_figure).or(loose.filter(|_| is_backed || !directions.disputed.is_empty()));
    let reason = doubt.or((!is_backed).then(|| UNCONFIRMED.to_owned()));
    Ok(Claim {
        text: text.into(),
        verdict: if reason.is_none() { Verdict::Correct } else { Verdict::Uncertain },
        reason,
        figures,
    })
}
