//! Holds a verified claim against its evidence as that is now.

use itertools::Itertools;
use vouch_query::Value;

use super::amount::{Amount, Form, amounts};
use super::bind::Cell;
use super::reading::Reading;
use super::table::{Table, split_columns};
use super::text::{self, Token};
use super::{Claim, Figure, Verdict};
use crate::{Change, Evidence, Ledger, Replayed, numbers};

/// One figure of the claim, then and now.
struct Pair<'a> {
    then: &'a Figure,
    now: Figure,
    amount: Option<&'a Amount>,
    holds: bool,
}

/// Says whether a claim still holds. Both ledgers give the same query the same id, and the second has all that the
/// claim cites.
pub fn again(claim: &Claim, then: &Ledger, now: &Ledger) -> Replayed {
    let outcome = |change, reason: Option<String>, moved| Replayed { text: claim.text.clone(), change, reason, moved };
    // A claim with no figure, such as "March led", does not say which evidence it rests on.
    let is_cited = |id: &String| claim.figures.is_empty() || claim.figures.iter().any(|figure| figure.evidence == *id);
    let both = then
        .iter()
        .filter(|old| is_cited(&old.id))
        .filter_map(|old| Some((Table::new(old), Table::new(now.get(&old.id)?))));
    let (old, new): (Vec<Table>, Vec<Table>) = both.unzip();
    let tokens = text::tokens(&claim.text);
    let amounts = amounts(&tokens, &vec![false; tokens.len()]);

    let mut pairs = Vec::new();
    for figure in &claim.figures {
        let Some(at) = old.iter().position(|table| table.evidence.id == figure.evidence) else {
            return outcome(Change::Unavailable, Some(format!("{} did not run.", figure.evidence)), Vec::new());
        };
        let amount = amounts.iter().find(|amount| overlaps(figure, amount, &tokens));
        match follow(claim, figure, amount, &tokens, &old[at], &new[at]) {
            Ok(pair) => pairs.push(pair),
            Err((change, reason)) => return outcome(change, Some(reason), Vec::new()),
        }
    }
    let moved =
        pairs.iter().filter(|pair| !pair.holds).map(|pair| (pair.then.shown.clone(), pair.now.clone())).collect_vec();
    let figures_now = pairs.iter().map(|pair| pair.now.clone()).collect_vec();
    let in_words = contradiction(&claim.text, &figures_now, &new)
        .filter(|_| claim.verdict == Verdict::Correct && contradiction(&claim.text, &claim.figures, &old).is_none());
    let reversal =
        in_words.map(|reason| format!("Now {reason}.")).or_else(|| turned(&pairs, &old).filter(|_| !moved.is_empty()));
    match reversal {
        Some(reason) => outcome(Change::Reversed, Some(reason), moved),
        None => outcome(if moved.is_empty() { Change::Holds } else { Change::Moved }, None, moved),
    }
}

fn overlaps(figure: &Figure, amount: &Amount, tokens: &[Token]) -> bool {
    let bytes = amount.bytes(tokens);
    bytes.start < figure.start + figure.shown.len() && figure.start < bytes.end
}

fn follow<'a>(
    claim: &Claim,
    figure: &'a Figure,
    amount: Option<&'a Amount>,
    tokens: &[Token],
    old: &Table,
    new: &Table,
) -> Result<Pair<'a>, (Change, String)> {
    let (id, column) = (&figure.evidence, figure.column.as_deref().unwrap_or_default());
    if figure.row.is_some() && new.evidence.column(column).is_none() {
        return Err((Change::Unavailable, format!("{id} no longer has the column {column}.")));
    }
    let row = figure.row.map(|row| same_row(claim, row, old, new)).transpose()?;
    let mut now = Figure::new("", figure.start, new.evidence, row.map(|row| (row, column)));
    if now.value.is_null() {
        return Err((Change::Unavailable, format!("{id} now has no value for {column}.")));
    }
    let measure = old.measure_titled(column).map(|at| &old.measures[at]);
    let unit = old.evidence.unit(column);
    let is_own_spelling =
        numbers::cell_in_prose(&figure.value, unit).trim_start_matches('-') == figure.shown.trim_start_matches('-');
    now.shown = match (measure, amount, now.value.as_f64()) {
        (Some(measure), Some(amount), Some(cell)) if !is_own_spelling => {
            measure.written_like(amount, amount.symbol(tokens), cell)
        }
        _ => numbers::cell_in_prose(&now.value, unit),
    };
    // In "down 5%" the words give the sign, then as now.
    if figure.value.as_f64().is_some_and(|was| was < 0.0) && amount.is_some_and(|amount| amount.sign.is_none()) {
        now.shown = now.shown.trim_start_matches('-').into();
    }
    let still_rounds = figure.value.as_f64().zip(now.value.as_f64()).zip(amount).is_some_and(|((was, is), amount)| {
        was * is >= 0.0 && measure.map_or(amount.fits(is), |measure| measure.shows(amount, is))
    });
    Ok(Pair { then: figure, holds: figure.value == now.value || still_rounds, now, amount })
}

/// The row that has the same keys, wherever it now is.
fn same_row(claim: &Claim, row: usize, old: &Table, new: &Table) -> Result<usize, (Change, String)> {
    let (was, is) = (old.evidence, new.evidence);
    let is_figure = |name: &&String| claim.figures.iter().any(|figure| figure.column.as_ref() == Some(name));
    let mut names =
        split_columns(was).0.into_iter().map(|at| &was.columns[at]).filter(|name| !is_figure(name)).collect_vec();
    let is_single = was.rows.len() == 1 && is.rows.len() == 1;
    // In a lone row, a label that the claim does not repeat, such as the last date, may change freely.
    names.retain(|name| {
        !is_single || claim.text.to_lowercase().contains(&was.value(row, name).to_string().to_lowercase())
    });
    let rows_like = |evidence: &Evidence, names: &[&String]| {
        let is_same = |other: &usize| names.iter().all(|name| evidence.value(*other, name) == was.value(row, name));
        (0..evidence.rows.len()).filter(is_same).collect_vec()
    };
    // The fewest leading keys that tell the row apart, as later ones only describe it.
    let enough = (1..names.len()).find(|&count| {
        !is_single
            && rows_like(was, &names[..count]).len() == 1
            && rows_like(is, &names[..count]).len() == 1
            && (0..was.rows.len())
                .map(|other| names[..count].iter().map(|name| was.value(other, name).to_string()).collect_vec())
                .all_unique()
    });
    let names = &names[..enough.unwrap_or(names.len())];
    let nth = rows_like(was, names).iter().position(|&other| other == row).unwrap_or(0);
    rows_like(is, names).get(nth).copied().ok_or_else(|| match is_single {
        true => (Change::Reversed, format!("The result is now{}.", new.name_of(0))),
        false => (
            Change::Unavailable,
            format!("{} no longer has a row{}.", was.id, old.name_of(row.min(was.rows.len().saturating_sub(1)))),
        ),
    })
}

/// What the tables say against the words of direction in a text whose figures are already bound.
fn contradiction(text: &str, figures: &[Figure], tables: &[Table]) -> Option<String> {
    let tables = tables.iter().collect_vec();
    let reading = Reading::new(text, &tables);
    let cell_of = |amount: &Amount| {
        let figure = figures.iter().find(|figure| overlaps(figure, amount, &reading.tokens))?;
        let table = tables.iter().position(|table| table.evidence.id == figure.evidence)?;
        let measure = tables[table].measure_titled(figure.column.as_ref()?)?;
        let row = figure.row?;
        tables[table].rows().contains(&row).then_some(Cell {
            place: (table, measure),
            row,
            value: figure.value.as_f64()?,
        })
    };
    reading.check_directions(&reading.figures.iter().map(cell_of).collect_vec()).err().map(|fault| fault.reason)
}

/// A figure that has changed sides, or two like figures that have changed places.
fn turned(pairs: &[Pair], old: &[Table]) -> Option<String> {
    let values = |pair: &Pair| Option::zip(Value::as_f64(&pair.then.value), pair.now.value.as_f64());
    let crosses = |pair: &&Pair| {
        let middle = if pair.amount.is_some_and(|amount| amount.form == Form::Times) { 1.0 } else { 0.0 };
        values(pair).is_some_and(|(was, is)| (was - middle) * (is - middle) < 0.0)
    };
    if let Some(pair) = pairs.iter().find(crosses) {
        return Some(format!("{} now points the other way.", pair.then.shown));
    }
    let measure = |figure: &Figure| {
        let table = old.iter().find(|table| table.evidence.id == figure.evidence)?;
        table.measure_titled(figure.column.as_ref()?).map(|at| &table.measures[at])
    };
    let are_alike = |a: &Pair, b: &Pair| {
        let is_pivot = a.then.row == b.then.row
            && a.amount.map(|amount| amount.form) == b.amount.map(|amount| amount.form)
            && measure(a.then).zip(measure(b.then)).is_some_and(|(a, b)| {
                a.shares_subject(b) && a.is_count == b.is_count && !a.is_difference && !b.is_difference
            });
        a.then.evidence == b.then.evidence && (a.then.column == b.then.column || is_pivot)
    };
    let swaps = |(a, b): &(&Pair, &Pair)| {
        are_alike(a, b) && values(a).zip(values(b)).is_some_and(|(a, b)| (a.0 - b.0) * (a.1 - b.1) < 0.0)
    };
    let (a, b) =
        pairs.iter().enumerate().flat_map(|(at, a)| pairs[at + 1..].iter().map(move |b| (a, b))).find(swaps)?;
    Some(format!("What were {} and {} have changed places.", a.then.shown, b.then.shown))
}
