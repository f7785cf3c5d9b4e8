//! What the text of a query says about its result: each column's formula, its bounds, its order and its limit.

use std::cmp::Ordering;

use chrono::{Datelike, NaiveDate};
use vouch_query::Value;

use super::amount::amounts;
use super::period::{Field, Period, YEARS};
use super::text::{self, Around, Token, Words};
use crate::{Evidence, Method};

/// No more days than these are looked through to see whether a query covers a date.
const LONGEST_SPAN: usize = 40_000;

pub struct Source {
    tokens: Vec<Token>,
    /// The numbers in the query and in the names of its columns and tables.
    pub constants: Vec<f64>,
    dates: Vec<NaiveDate>,
    /// The words of its quoted values.
    values: Vec<String>,
}

/// Is this the 100 that makes a percentage? An asterisk is no token, so it is the 100 that does nothing else.
pub fn is_hundredfold(tokens: &[Token], at: usize) -> bool {
    let is_factor = tokens.get(at + 1).is_some_and(|next| next.word == "(" || next.is_content());
    tokens[at].number() == Some(100.0)
        && !Words("/ < > = between and limit").has(tokens.before(at, 1))
        && (is_factor || !Words(", + - (").has(tokens.before(at, 1)))
}

impl Source {
    pub fn of(evidence: &Evidence) -> Self {
        let (Method::Sql { sql: written } | Method::Python { code: written, .. }) = &evidence.method;
        let tokens = text::tokens(written);
        let literals = &evidence.analysis.literals;
        let names = evidence
            .columns
            .iter()
            .chain(&evidence.analysis.tables)
            .flat_map(|name| name.split(|c: char| !c.is_ascii_digit()));
        let mut constants: Vec<f64> = literals.iter().filter_map(Value::as_f64).collect();
        constants.extend(names.filter_map(|digits| digits.parse::<f64>().ok()));
        // The parts of a quoted date are no constants.
        let unquoted = written.split('\'').step_by(2).flat_map(text::tokens);
        constants.extend(unquoted.filter_map(|token| token.number()));
        let quoted = written.split('\'').skip(1).step_by(2);
        // A value such as `'>50K'` holds a bound.
        let in_values =
            quoted.clone().filter(|value| value.starts_with(['<', '>']) || value.ends_with('+')).map(text::tokens);
        constants
            .extend(in_values.flat_map(|value| amounts(&value, &vec![false; value.len()])).map(|amount| amount.size));
        let values = quoted.clone().flat_map(text::tokens).map(|token| token.word).collect();
        let dates = quoted.filter_map(|text| text.get(..10)?.parse().ok()).collect();
        Self { tokens, constants, dates, values }
    }

    pub fn has_stem(&self, stem: &str) -> bool {
        self.tokens.iter().any(|token| token.stem == stem)
    }

    pub fn quotes(&self, word: &str) -> bool {
        self.values.iter().any(|value| value == word)
    }

    pub fn has_dates(&self) -> bool {
        !self.dates.is_empty()
    }

    /// The expression that a column is the alias of, or nothing.
    pub fn formula(&self, column: &str) -> &[Token] {
        let name = text::tokens(column);
        let tokens = &self.tokens[..];
        let is_alias = |at: usize| {
            let after = tokens.word(at + 1 + name.len());
            tokens.word(at) == "as"
                && (after.is_empty() || Words(", from )").has(after))
                && name.iter().enumerate().all(|(place, part)| part.word == tokens.word(at + 1 + place))
        };
        let Some(end) = (0..tokens.len()).rfind(|&at| is_alias(at)) else { return &[] };
        let mut depth = 0;
        let start = (0..end).rev().find(|&at| {
            depth += i32::from(tokens.word(at) == ")") - i32::from(tokens.word(at) == "(");
            depth < 0 || (depth == 0 && Words(", select").has(tokens.word(at)))
        });
        &tokens[start.map_or(0, |at| at + 1)..end]
    }

    /// Does the query set a value against this number? One that only rounds or sorts, as in `GROUP BY 1`, is no bound.
    pub fn is_bound(&self, is_constant: impl Fn(f64) -> bool) -> bool {
        let tokens = &self.tokens[..];
        let is_setting = |at: usize| {
            let list =
                (0..at).rev().find(|&at| tokens[at].number().is_none() && !Words(", asc desc").has(tokens.word(at)));
            let is_last_argument = tokens.before(at, 1) == "," && tokens.word(at + 1) == ")";
            list.is_some_and(|at| tokens.word(at) == "by")
                || Words("then else").has(tokens.before(at, 1))
                || (is_last_argument && list.is_none_or(|at| tokens.word(at) != "("))
                || (tokens.before(at, 1) == "-" && tokens.word(at) == "1")
                || is_hundredfold(tokens, at)
        };
        let mut uses = (0..tokens.len()).filter(|&at| tokens[at].number().is_some_and(&is_constant)).peekable();
        // A constant that is not in the text is in a column's name.
        uses.peek().is_none() || !uses.all(is_setting)
    }

    /// The side of a constant that the query keeps, if it only ever keeps one.
    pub fn side_of(&self, is_constant: impl Fn(f64) -> bool) -> Option<Ordering> {
        let tokens = &self.tokens[..];
        let uses = (0..tokens.len()).filter(|&at| tokens[at].number().is_some_and(&is_constant));
        let mut sides = uses.filter_map(|at| match (tokens.before(at, 2), tokens.before(at, 1)) {
            ("<", ">") => None,
            (_, ">") | (">", "=") => Some(Ordering::Greater),
            (_, "<") | ("<", "=") => Some(Ordering::Less),
            _ => None,
        });
        let first = sides.next()?;
        sides.all(|side| side == first).then_some(first)
    }

    /// Where a limit cut the result short: the column that it is sorted by, and the end that was kept.
    pub fn kept_end(&self, evidence: &Evidence) -> Option<(usize, Ordering)> {
        let tokens = &self.tokens[..];
        let limit = (0..tokens.len()).rfind(|&at| tokens.word(at) == "limit" && at + 2 == tokens.len());
        let is_cut = limit.is_some_and(|at| tokens[at + 1].number() == Some(evidence.row_count as f64));
        self.order(evidence).filter(|_| is_cut || evidence.is_truncated())
    }

    /// The column that the result is sorted by, and the end that comes first.
    pub fn order(&self, evidence: &Evidence) -> Option<(usize, Ordering)> {
        let tokens = &self.tokens[..];
        let start = (1..tokens.len()).rfind(|&at| tokens.before(at, 1) == "order" && tokens.word(at) == "by")? + 1;
        let mut depth = 0;
        let end = (start..=tokens.len()).find(|&at| {
            depth += i32::from(tokens.word(at) == "(") - i32::from(tokens.word(at) == ")");
            at == tokens.len() || (depth == 0 && Words(", asc desc nulls limit").has(tokens.word(at)))
        })?;
        let is_key = |other: &[Token]| other.iter().map(|t| &t.word).eq(tokens[start..end].iter().map(|t| &t.word));
        let column = evidence.columns.iter().enumerate().position(|(at, name)| {
            is_key(&text::tokens(name)) || is_key(self.formula(name)) || is_key(&text::tokens(&(at + 1).to_string()))
        })?;
        Some((column, if tokens.word(end) == "desc" { Ordering::Greater } else { Ordering::Less }))
    }

    /// Does the query's choice of dates take in this period? None where it makes no such choice.
    pub fn covers(&self, period: Period) -> Option<bool> {
        if let (Some(&first), Some(&last)) = (self.dates.iter().min(), self.dates.iter().max()) {
            let is_open = first == last && self.tokens.holds(0..self.tokens.len(), Words("< >"));
            if is_open {
                return period.agrees_with(Period::of(first.into())).then_some(true);
            }
            // A period is half-open: one that ends on the first of a month does not take in that month.
            let is_excluded =
                |day: NaiveDate| day == last && day.day() == 1 && first < last && !self.has_stem("between");
            let mut days = first.iter_days().take(LONGEST_SPAN).take_while(|day| *day <= last && !is_excluded(*day));
            let on_any_hour =
                |day: NaiveDate| Period::of(day.into()).with(Field::Hour, period.get(Field::Hour).unwrap_or(0));
            return Some(days.any(|day| period.agrees_with(on_any_hour(day))));
        }
        let years = || self.tokens.iter().filter_map(Token::number).chain(self.constants.iter().copied());
        let years: Vec<i32> = years().map(|number| number as i32).filter(|year| YEARS.contains(year)).collect();
        let chosen =
            [(Field::Year, years), (Field::Quarter, self.compared("quarter")), (Field::Month, self.compared("month"))];
        let is_open = self.side_of(|number| YEARS.contains(&(number as i32))).is_some();
        let verdicts = chosen.iter().filter_map(|(field, values)| {
            let is_within = (values.iter().min()?..=values.iter().max()?).contains(&&period.get(*field)?);
            (is_within || !is_open).then_some(is_within)
        });
        verdicts.reduce(|all, this| all && this)
    }

    /// The numbers that a part of a date is set equal to, as in `month(day) = 3`.
    fn compared(&self, part: &str) -> Vec<i32> {
        let tokens = &self.tokens[..];
        let uses = (0..tokens.len()).filter(|&at| tokens.word(at) == part);
        let signs = uses.filter_map(|at| {
            (at + 1..at + 8)
                .take_while(|&at| !Words(", as and where").has(tokens.word(at)))
                .find(|&at| tokens.word(at) == "=")
        });
        signs.filter_map(|at| tokens.get(at + 1)?.number()).map(|number| number as i32).collect()
    }
}
