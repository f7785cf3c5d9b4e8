//! Verifies vouch's own sentences, whose figures come pinned to their cells.

use vouch_query::{Unit, Value};

use super::amount::{self, Amount, Form};
use super::labels::is_idiom;
use super::text::{self, Token};
use super::{Claim, Figure, Rejected, Verdict};
use crate::{Evidence, Ledger, Piece, Sentence, numbers};

/// Verifies a sentence in vouch's own words: each figure rounds to its own sound cell, and no other number is in it.
pub fn sentence(sentence: &Sentence, ledger: &Ledger) -> Result<Claim, Rejected> {
    let reject = |reason| Rejected { text: sentence.to_string(), reason };
    let (mut text, mut figures) = (String::new(), Vec::new());
    for piece in &sentence.0 {
        match piece {
            Piece::Label(_) => {}
            Piece::Words(words) => {
                if let Some(number) = loose_number(words) {
                    return Err(reject(format!("{number} comes from no cell")));
                }
            }
            Piece::Figure { shown, evidence, row, column } => {
                let cited = ledger.get(evidence).ok_or_else(|| reject(format!("there is no evidence {evidence}")))?;
                let figure = Figure::new(shown, text.len(), cited, row.map(|row| (row, column.as_str())));
                check(&figure, cited).map_err(reject)?;
                figures.push(figure);
            }
        }
        text += piece.text();
    }
    let verdict = if figures.is_empty() { Verdict::Uncertain } else { Verdict::Correct };
    Ok(Claim { text, verdict, reason: None, figures })
}

fn amounts_in(words: &str) -> (Vec<Token>, Vec<Amount>) {
    let tokens = text::tokens(words);
    let amounts = amount::amounts(&tokens, &vec![false; tokens.len()]);
    (tokens, amounts)
}

/// Only digits count here, as a template says "the two" and "the second half" freely.
fn loose_number(words: &str) -> Option<&str> {
    if !words.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (tokens, amounts) = amounts_in(words);
    let loose = amounts.iter().find(|amount| !amount.is_spelled && !is_idiom(&tokens, amount))?;
    Some(&words[loose.bytes(&tokens)])
}

fn check(figure: &Figure, evidence: &Evidence) -> Result<(), String> {
    let (shown, id, column) = (&figure.shown, &evidence.id, figure.column.as_deref().unwrap_or_default());
    let lineage = evidence.column(column).and_then(|at| evidence.analysis.outputs.get(at));
    if let Some(why) = lineage.and_then(|lineage| lineage.unsound.as_ref()) {
        return Err(format!("{column} of {id} cannot back a claim: {why}"));
    }
    if figure.value.is_null() || figure.value.as_f64().is_some_and(|number| !number.is_finite()) {
        return Err(format!("{id} has no value for {column} in that row"));
    }
    match is_shown_as(&figure.value, evidence.unit(column), shown) {
        true => Ok(()),
        false => Err(format!("{column} of {id} is {}, which does not round to {shown}", figure.value)),
    }
}

/// Does a cell in this unit round to the words?
fn is_shown_as(value: &Value, unit: &Unit, shown: &str) -> bool {
    let Some(number) = value.as_f64() else { return true };
    if shown == numbers::cell_in_prose(value, unit) || shown == numbers::in_prose(number.abs(), unit) {
        return true;
    }
    let whole = if *unit == Unit::Percent { 100.0 } else { 1.0 };
    let shows = |amount: &Amount| {
        let size = match amount.form {
            Form::Percent => number.abs() / whole * 100.0,
            Form::Points if matches!(unit, Unit::Share | Unit::Points) => number.abs() * 100.0,
            Form::Fraction => number.abs() / whole,
            _ => number.abs(),
        };
        amount.fits(size) && amount.sign.is_none_or(|sign| sign * number >= 0.0)
    };
    let (_, amounts) = amounts_in(shown);
    // A cell may be given in a word that is no number, such as "all" or "none".
    amounts.iter().any(shows) || (amounts.is_empty() && !shown.is_empty())
}
