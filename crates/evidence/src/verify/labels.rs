//! Numbers that describe the question and measure nothing: a bound, a place in an order, a length of time.

use std::cmp::Ordering;

use itertools::Itertools;

use super::Fault;
use super::amount::{self, Amount, Form, Hedge, past_hyphen};
use super::columns::Place;
use super::lean::{self, Lean};
use super::period;
use super::reading::Reading;
use super::table::{Dimension, Key, Table};
use super::text::{Around, Token, Words};

const PICKS: Words = Words("top bottom first last next past latest final previous prior best worst largest biggest");
const POINTS_AT: Words = Words("the these those other remaining its their");
pub const TIME_UNITS: Words = Words("year quarter month week day hour");

impl Reading<'_> {
    /// "12 months", of a table that has twelve.
    pub fn counts_keys(&self, amount: &Amount, dimension: &Dimension) -> bool {
        let Some(noun) = self.tokens.get(past_hyphen(&self.tokens, amount.tokens.end)) else { return false };
        let is_its_name = dimension.stems.contains(&noun.stem) && noun.word.ends_with('s');
        is_its_name && amount.is_whole() && amount.size == dimension.keys.len() as f64
    }

    /// A length of time along a table's rows: "five years later", "for 3 straight months".
    fn is_stretch(&self, amount: &Amount) -> bool {
        let (tokens, end) = (&self.tokens[..], past_hyphen(&self.tokens, amount.tokens.end));
        let is_streak = period::streak(tokens, amount.tokens.start).is_some();
        let Some(unit) = tokens.get(end).filter(|unit| TIME_UNITS.has(&unit.stem) || is_streak) else { return false };
        let is_measured = self.measured().map(|place| self.measure(place)).any(|measure| {
            measure.is_called(&unit.stem) || (measure.is_duration && Words("day hour week").has(&unit.stem))
        });
        let is_timed = self.dimensions().any(|(_, _, key)| key.field.is_some()) || self.has_changes();
        let is_span = Words("period span window stretch horizon").has(tokens.word(end + 1)) && !is_measured;
        let rows = self.tables.iter().map(|table| table.rows().len()).max().unwrap_or(0);
        let is_short = amount.is_spelled
            || (amount.size <= rows as f64
                && (end > amount.tokens.end || Words("later earlier before after ago").has(tokens.word(end + 1))));
        amount.is_whole() && (is_span || is_timed && (is_streak || (is_short && !is_measured)))
    }

    /// "Half arrive within 5 days" gives the median, and "95% within 9" a percentile.
    fn names_quantile(&self, amount: &Amount) -> bool {
        let share = if amount.form == Form::Percent { amount.size / 100.0 } else { amount.size };

        let is_middle = self.tokens.before(amount.start, 1) == "middle";
        let tokens = &self.tokens[..];
        // The percentile's value comes next, and is not named as one: "half survived, at a median age of 28" is no such
        // case.
        let end = (amount.tokens.end..tokens.len()).find(|&at| Words(", ; median percentile").has(tokens.word(at)));
        let words = if is_middle { self.all() } else { amount.tokens.end..end.unwrap_or(tokens.len()) };
        let others = amount::amounts(tokens, &self.taken)
            .into_iter()
            .filter(|other| {
                words.contains(&other.start)
                    && self.dimensions().all(|(_, _, key)| !self.is_beside_name(other.span(), key))
            })
            .collect_vec();
        let is_its_quantile = |(table, at): Place| {
            let (table, measure) = (self.tables[table], self.measure((table, at)));
            let mut cells = table.rows().filter_map(|row| table.number(row, at));
            let is_asked = |quantile: f64, other: &Amount| {
                let parts = [(quantile, Ordering::Less), (1.0 - quantile, Ordering::Greater)];
                parts.iter().any(|(part, side)| {
                    (part - share).abs() < 1e-9 && side_of(tokens, other).is_none_or(|said| said == *side)
                })
            };
            let is_its = |other: &Amount, cell| {
                measure.quantile().is_some_and(|it| is_middle || is_asked(it, other)) && measure.shows(other, cell)
            };
            cells.any(|cell| others.iter().any(|other| is_its(other, cell)))
        };
        amount.is_share() && self.measured().any(is_its_quantile)
    }

    /// "Grade 4", of a column `grade4_score`.
    fn is_in_title(&self, amount: &Amount) -> bool {
        let name = format!("{}{}", self.tokens.before(amount.start, 1), self.tokens.word(amount.start));
        let is_worded = name.starts_with(char::is_alphabetic) && amount.span().len() == 1 && !amount.is_spelled;
        is_worded
            && self.measured().any(|place| {
                self.measure(place).name.windows(2).any(|pair| pair.concat() == name)
                    || self.measure(place).name.contains(&name)
            })
    }

    /// Does the amount describe the question, and not measure the answer?
    pub fn is_label(&mut self, amount: &Amount) -> bool {
        let tokens = &self.tokens[..];
        if is_idiom(tokens, amount) {
            return true;
        }
        let (before, end) = (tokens.lead_in(amount.start, Words("-")), amount.tokens.end);
        let noun = tokens.get(past_hyphen(tokens, end));
        let is_constant = self.tables.iter().any(|table| {
            let is_result = (0..table.measures.len()).any(|at| {
                table.unsound(at).is_some()
                    && table.rows().any(|row| table.number(row, at).is_some_and(|n| amount.equals(n)))
            });
            !is_result && table.source.constants.iter().any(|constant| amount.equals(*constant))
        });
        let is_ranked =
            tokens.word(end).ends_with("est") || Words("most least best worst leading top").has(tokens.word(end));
        let picks = PICKS.has(before) || (POINTS_AT.has(before) && (is_ranked || amount.is_spelled));
        let longest = self
            .tables
            .iter()
            .map(|table| table.evidence.row_count.max(table.measures.len() as u64))
            .max()
            .unwrap_or(u64::MAX);
        let is_few = amount.form == Form::Plain && amount.is_whole() && amount.size <= longest as f64;
        let is_named = self.dimensions().any(|(table, at, dimension)| {
            let is_listed = amount.is_spelled && self.mentions_of(table, at).len() as f64 == amount.size;
            (is_listed
                && amount.form == Form::Plain
                && noun.is_some_and(|noun| dimension.stems.contains(&noun.stem) || noun.word == "of"))
                || (self.counts_keys(amount, dimension)
                    && dimension.keys.len() as u64 != self.tables[table].evidence.row_count)
        });
        let is_horizon = noun.is_some_and(|noun| TIME_UNITS.has(&noun.stem))
            && (self.has_modal(self.all()) || before == "next")
            && amount.is_spelled;
        let is_all = before == "all"
            && self.tables.iter().any(|table| {
                amount.equals(table.rows().len() as f64)
                    || (amount.is_spelled && amount.equals(table.measures.len() as f64))
                    || table.keys().any(|(_, key)| amount.equals(key.keys.len() as f64))
            });
        // "The Fortune 500" of a table that is so named, "the Xbox 360" of a key `X360`.
        let has_digits =
            |name: &String| name.split(|c: char| !c.is_ascii_digit()).any(|digits| digits == tokens.word(amount.start));
        let is_in_key = || {
            let names = self.dimensions().flat_map(|(_, _, key)| &key.keys).flat_map(Key::tokens);
            names.filter(|name| name.is_content()).any(|name| has_digits(&name.word))
        };
        let ends_a_name = amount.start > 1
            && tokens[amount.start - 1].is_capitalised
            && (self.tables.iter().flat_map(|table| &table.evidence.analysis.tables).any(has_digits)
                || (!self.taken[amount.start - 1] && is_in_key()));
        // "Each extra 100 mg".
        let is_step = Words("each every additional extra per").has(before) && is_constant && !amount.is_share();
        if is_step
            || (picks && (is_constant || is_few))
            || (is_all && amount.is_spelled)
            || is_named
            || is_horizon
            || ends_a_name
            || self.is_in_title(amount)
            || self.is_stretch(amount)
            || self.names_quantile(amount)
        {
            return true;
        }
        // "Just over 30" is a measurement, whatever the query's bounds.
        if amount.hedge != Hedge::None && Words("just slightly barely").has(before) {
            return false;
        }
        let is_bound = self.tables.iter().any(|table| table.source.is_bound(|number| amount.equals(number)));
        let side = side_of(tokens, amount);
        let is_constant_at = |at: usize| {
            let number = tokens.get(at).and_then(Token::number);
            self.tables.iter().any(|table| number.is_some_and(|number| table.source.constants.contains(&number)))
        };
        let is_range = Words("between within").has(before)
            || (Words("to -").has(tokens.word(end)) && is_constant_at(end + 1))
            || (amount.start > 1
                && Words("to -").has(tokens.before(amount.start, 1))
                && is_constant_at(amount.start - 2))
            || (before == "and" && tokens.holds(amount.start.saturating_sub(5)..amount.start, Words("between")));
        let is_compound = tokens.word(end) == "-" && tokens.is_joined(end);
        let is_title = self
            .tables
            .iter()
            .flat_map(|table| &table.measures)
            .any(|measure| measure.name.iter().any(|word| word.parse().is_ok_and(|number| amount.equals(number))))
            && noun.is_some_and(Token::is_content);
        if !is_constant || !(is_bound && (side.is_some() || is_range) || is_compound || is_title) {
            return false;
        }
        // A key such as `amount > 100` has both sides among its rows.
        let is_one_sided = |table: &&&Table| {
            table.keys().all(|(_, d)| {
                !d.is_flag()
                    && !table.source.formula(&d.title).iter().any(|t| t.number().is_some_and(|n| amount.equals(n)))
            })
        };
        let kept: Vec<_> =
            self.tables.iter().filter(is_one_sided).filter_map(|t| t.source.side_of(|n| amount.equals(n))).collect();
        let is_denied = tokens.holds(self.all(), Words("not no never none"));
        if side.is_some_and(|side| !kept.is_empty() && !kept.contains(&side)) && !is_denied {
            self.fault =
                Some(Fault::new(format!("the query keeps the other side of {}", self.words(amount.tokens.clone()))));
        }
        true
    }
}

/// The side of a bound that the words keep: "over 60", "60 or older", "up to 5".
pub fn side_of(tokens: &[Token], amount: &Amount) -> Option<Ordering> {
    let (start, end) = (amount.start, amount.tokens.end);
    let before = match (tokens.before(start, 2), tokens.before(start, 1)) {
        ("up", "to") | ("sub", "-") => "under",
        (word, "than" | "age") | (_, word) => word,
    };
    let compared =
        start.checked_sub(2).filter(|_| tokens.before(start, 1) == "than").and_then(|at| lean::comparative(tokens, at));
    let link = (end..end + 3).find(|&at| Words("or and").has(tokens.word(at)));
    let after = link.map_or("", |at| tokens.word(at + 1));
    let more =
        Words("more over above older higher longer greater larger better later up beyond past after reach reaches");
    let less = Words("less under below younger lower shorter fewer smaller worse earlier within before");
    match amount.hedge {
        Hedge::Over => Some(Ordering::Greater),
        Hedge::Under => Some(Ordering::Less),
        _ if let Some((lean @ (Lean::More | Lean::Less), _)) = compared => {
            Some(if lean == Lean::More { Ordering::Greater } else { Ordering::Less })
        }
        _ if more.has(after) || (more.has(before) && before != "up") => Some(Ordering::Greater),
        _ if less.has(after) || less.has(before) => Some(Ordering::Less),
        _ => None,
    }
}

/// Numbers that belong to a phrase: "per 1,000", "95% confidence", "4.2 out of 5", "No. 1", "401(k)".
pub fn is_idiom(tokens: &[Token], amount: &Amount) -> bool {
    let (start, end) = (amount.start, amount.tokens.end);
    let is_power = amount.size.log10().fract() == 0.0;
    let is_scale = [5.0, 10.0].contains(&amount.size)
        && !tokens.get(end).is_some_and(|next| next.is_content() && next.word != "stars");
    let is_section = tokens.word(end) == "("
        && tokens.is_joined(end)
        && tokens.word(end + 2) == ")"
        && matches!(tokens.word(end + 1).as_bytes(), [b'a'..=b'z']);
    is_section
        || (amount.is_spelled && Words("figures figure digits digit").has(tokens.word(past_hyphen(tokens, end))))
        || tokens.word(end) == "scale" && amount.form == Form::Points
        || (Words("per every").has(tokens.before(start, 1)) && is_power)
        || (amount.form == Form::Percent && Words("confidence ci interval significance").has(tokens.word(end)))
        || (is_scale
            && (tokens.before(start, 1) == "/" || (tokens.before(start, 2), tokens.before(start, 1)) == ("out", "of")))
        || (amount.size == 1.0
            && amount.form == Form::Plain
            && Words("# no number").has(tokens.lead_in(start, Words("."))))
}
