//! The columns of a study, encoded for the search.

use std::ops::{Deref, Range};

use vouch_query::names::{self, WordList};
use vouch_query::plan::{Grain, Part};
use vouch_query::roles::hints;
use vouch_query::{ColumnRef, Expr, Unit, Value};

use super::levels::Levels;

/// The code of a row that has no level.
pub const ABSENT: u16 = u16::MAX;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(pub usize);

/// A column, or something derived from columns. One variable may be both a measure and a dimension.
#[derive(Clone, Debug)]
pub struct Variable {
    pub id: VariableId,
    /// As a person says it inside a sentence.
    pub name: String,
    /// The source columns that it counts as.
    pub columns: Vec<String>,
    pub sources: Vec<ColumnRef>,
    pub(super) terms: Vec<String>,
    /// It is how many rows of another table each row has, or whether it has any.
    pub counts_children: bool,
    /// Near copies share a family, which is named by the one that speaks for all.
    pub family: VariableId,
    /// For each cluster of the study, how alike its rows are in this, from 0 to 1.
    pub likeness: Vec<f64>,
    /// In a series, the correlation of each value with the one before. Elsewhere it is zero.
    pub persistence: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Nature {
    /// 1 where `event` happened and 0 where it did not. Its mean is a rate.
    Flag { event: Value },
    /// Adds up, across groups and across time.
    Amount,
    /// Adds up across the members of a panel, and never across time: a population, a stock level.
    Stock,
    /// Is never summed.
    Level,
    /// The time between two dates of a row. `correlated` says that the later date follows from the earlier, without
    /// which a trend in it is an artefact of where the data ends.
    Duration { correlated: bool },
    /// One amount for each unit of another.
    Ratio { of: Expr, per: Expr },
}

#[derive(Clone, Debug)]
pub struct Measure {
    pub variable: Variable,
    /// Its value in one row.
    pub expr: Expr,
    /// What its mean is called: `return rate`, `average price`.
    pub label: String,
    pub nature: Nature,
    /// Of its mean. A flag's is a share.
    pub unit: Unit,
    /// From 0 to 1, and 1 for the main target.
    pub importance: f64,
    /// Is more of it good? None where its name does not say.
    pub more_is_better: Option<bool>,
    /// NaN is missing.
    pub values: Vec<f64>,
    /// What tests use: mid-ranks, or 0 and 1 where `is_binary`. NaN is missing.
    pub scores: Vec<f64>,
    /// A flag, or a measure that is mostly one value.
    pub is_binary: bool,
    /// The skewness of `scores`, which ties give them.
    pub skew: f64,
    /// It has no value in rows whose outcome is still open.
    pub is_of_settled_rows: bool,
    /// It is a count to date, or a rate of one.
    pub is_cumulative: bool,
    /// The rows whose values cannot be right, and would set any average that they were in.
    pub unreal: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    None,
    /// Named groups in their natural order: grades, sizes, months.
    Ranked,
    /// The values of a number, or bins of them, from low to high.
    Numeric,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    /// What `Dimension::expr` gives. Of a bin, its lowest value.
    pub value: Value,
    /// As the data spells it. Weekdays and months go by their English names.
    pub label: String,
    pub rows: usize,
}

#[derive(Clone, Debug)]
pub struct Dimension {
    pub variable: Variable,
    pub expr: Expr,
    pub order: Order,
    /// Of a number. Of an hour, its time zone.
    pub unit: Unit,
    /// Each level is a range, up to the next level's value.
    pub is_binned: bool,
    /// The part of the calendar or the clock that this is.
    pub part: Option<Part>,
    /// How much a split by this is worth to a reader, from 0 to 1.
    pub interest: f64,
    pub levels: Vec<Level>,
    /// A place in `levels` for each row, or [`ABSENT`].
    pub codes: Vec<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// `expr` is a date or a timestamp, no finer than this, and `values` are seconds since 1970.
    Calendar(Grain),
    /// `expr` and `values` are years.
    Year,
    /// `expr` and `values` count periods: a week number, days since the start.
    Index,
}

#[derive(Clone, Debug)]
pub struct TimeAxis {
    pub variable: Variable,
    pub expr: Expr,
    pub scale: Scale,
    /// NaN is missing.
    pub values: Vec<f64>,
}

/// Rows that belong together, and so are not independent evidence.
#[derive(Clone, Debug)]
pub struct Cluster {
    pub variable: VariableId,
    pub expr: Expr,
    /// An order or a customer, as opposed to a day.
    pub is_entity: bool,
    /// From 0 up to `count` for each row. A row with no id is a cluster of its own.
    pub codes: Vec<u32>,
    pub count: usize,
    /// The size of the cluster that the average row is in.
    pub size: f64,
}

impl Variable {
    /// Its id and its links to others are filled in once all variables are known.
    pub(super) fn new(name: String, sources: Vec<ColumnRef>) -> Self {
        let (id, columns) = (VariableId::default(), sources.iter().map(|at| at.column.clone()).collect());
        Self {
            id,
            terms: names::words(&name),
            name,
            columns,
            sources,
            counts_children: false,
            family: id,
            likeness: Vec::new(),
            persistence: 0.0,
        }
    }

    pub(crate) fn is_population(&self) -> bool {
        let whose = WordList("total resident state county city town country national district estimated");
        self.name.strip_suffix("population").is_some_and(|start| start.is_empty() || whose.has(start.trim_end()))
    }

    /// Is its name another's with a number or a few letters stuck on: `cost_1`, `logcost`, `costsq`?
    pub(super) fn is_named_after(&self, other: &Self) -> bool {
        let ([own], [theirs]) = (&self.columns[..], &other.columns[..]) else { return false };
        let is_stuck_on = self.terms.iter().filter(|term| term.parse::<u8>().is_err()).count() <= other.terms.len()
            || !own.contains(['_', ' ', '.']) && !own.chars().skip(1).any(char::is_uppercase);
        let longer = own.len().saturating_sub(theirs.len());
        let fits = |part: Option<&str>| part.is_some_and(|part| part.eq_ignore_ascii_case(theirs));
        theirs.len() >= 3
            && (1..=6).contains(&longer)
            && is_stuck_on
            && (fits(own.get(longer..)) || fits(own.get(..theirs.len())))
    }

    pub(crate) fn shares_a_word_with(&self, other: &Self) -> bool {
        self.terms.iter().any(|term| other.terms.contains(term))
    }

    /// Does its name hold one of these words?
    pub fn is_named(&self, words: WordList) -> bool {
        words.has_any(&self.terms)
    }
}

impl Measure {
    pub fn is_flag(&self) -> bool {
        matches!(self.nature, Nature::Flag { .. })
    }

    pub fn is_duration(&self) -> bool {
        matches!(self.nature, Nature::Duration { .. })
    }

    /// Is it how long something took, whether the table gives that or two dates do?
    pub(crate) fn is_time_taken(&self) -> bool {
        let is_short = matches!(&self.unit, Unit::Named(unit) if WordList("ms seconds minutes min").has(unit));
        self.is_duration() || is_short || self.is_named(WordList("seconds")) || self.name.starts_with("days to ")
    }

    /// The share of one value of a plain category, which is no outcome.
    pub fn is_mix(&self) -> bool {
        self.is_flag() && self.more_is_better.is_none() && self.importance < 1.0
    }

    /// Does it run over orders of magnitude, as the sizes of firms and towns do?
    pub(crate) fn is_a_size(&self) -> bool {
        let first = crate::stats::sorted(self.values.iter().copied().take(300));
        let [least, small, large] = [0.0, 0.1, 0.9].map(|share| crate::stats::quantile(&first, share));
        !self.is_binary && least >= 0.0 && small > 0.0 && large > 6.0 * small
    }

    /// Do the two have about the same mean and spread, and rise together, as scores in two subjects do?
    pub(crate) fn is_peer_of(&self, other: &Self) -> bool {
        if self.is_binary || other.is_binary {
            return false;
        }
        self.beside(other).correlation() > 0.3 && self.is_on_a_scale_with(other, 1.25)
    }

    /// Are the two means, and the two spreads, within this many times each other?
    pub(crate) fn is_on_a_scale_with(&self, other: &Self, times: f64) -> bool {
        let (sums, is_near) = (self.beside(other), |x: f64, y: f64| (1.0 / times..times).contains(&(x / y)));
        is_near(sums.mean_x, sums.mean_y) && is_near(sums.xx.sqrt(), sums.yy.sqrt())
    }

    pub(super) fn beside(&self, other: &Self) -> crate::stats::Moments {
        crate::stats::Moments::of(
            self.values.iter().copied().zip(other.values.iter().copied()).take(super::ROWS_COMPARED),
        )
    }

    /// Is it the table's own rate of that count: `death rate` of `deaths`?
    pub(crate) fn is_rate_of(&self, count: &Self) -> bool {
        let is_shared = |term: &String| {
            !hints::COUNTED.has(term)
                && term.len() > 3
                && self.terms.iter().any(|it| names::singular(it) == names::singular(term))
        };
        self.nature == Nature::Level
            && self.is_named(WordList("rate per"))
            && matches!(count.nature, Nature::Amount | Nature::Stock)
            && !hints::is_money(&count.terms)
            && count.terms.iter().any(is_shared)
    }

    /// Is it money that is due for something, by a tariff or a price list?
    pub(crate) fn is_a_charge(&self) -> bool {
        !self.is_flag()
            && !self.name.contains(" per ")
            && self.is_named(WordList("cost charge bill billed billable fare fee fine penalty paid"))
    }

    pub(super) fn total(&self) -> f64 {
        self.values.iter().filter(|value| !value.is_nan()).sum()
    }

    /// Does its total over any rows mean something?
    pub fn adds_up(&self) -> bool {
        matches!(self.nature, Nature::Flag { .. } | Nature::Amount)
    }

    /// The rows that make up its total. An amount that would swamp an average may still be real.
    pub fn counted(&self) -> Expr {
        if self.nature == Nature::Amount { self.expr.clone().present() } else { self.known() }
    }

    /// The rows in which it has a value that can be right.
    pub fn known(&self) -> Expr {
        let is_plain_flag = self.is_flag() && !self.is_of_settled_rows && !self.name.starts_with("has ");
        match &self.unreal {
            Some(unreal) => !unreal.clone(),
            None if is_plain_flag => self.sources[0].expr().present(),
            None => self.expr.clone().present(),
        }
    }
}

impl Dimension {
    /// Is it the arm of an experiment, or a policy that some rows had?
    pub(crate) fn is_treatment(&self) -> bool {
        // The fuel of a policy is called `policy fuel`, and is no policy.
        let is_its_own = |column: &String| hints::TREATMENT.has_any(&names::terms(column));
        self.levels.len() <= 6 && self.is_named(hints::TREATMENT) && self.columns.iter().any(is_its_own)
    }

    /// The code of each row, and the number of codes.
    pub(crate) fn groups(&self) -> (&[u16], usize) {
        (&self.codes, self.levels.len())
    }

    /// A `sex` of 0 or 1 is a code, and says neither.
    pub(crate) fn is_yes_or_no(&self) -> bool {
        let says_one = |it: &Level| names::is_yes(&it.value) || names::is_no(&it.value);
        self.levels.len() == 2 && !self.is_named(hints::CODED) && self.levels.iter().all(says_one)
    }

    /// The start of one of its hours: `09:00`, `14:00 UTC`.
    pub(crate) fn hour(&self, level: usize) -> String {
        let zone = if let Unit::Named(zone) = &self.unit { format!(" {zone}") } else { String::new() };
        format!("{:0>2}:00{zone}", self.levels[level].label)
    }

    /// Makes it the bins of another number.
    pub(crate) fn cut_anew(&mut self, expr: Expr, values: &[f64]) {
        let Levels { levels, codes, is_binned } = Levels::of_measure(values);
        (self.expr, self.levels, self.codes, self.is_binned) = (expr, levels, codes, is_binned);
    }

    /// The name of the band that a row is in.
    pub(crate) fn banded(&self, bands: &[Range<usize>]) -> Expr {
        let band = |band: &Range<usize>| {
            (self.condition(&band.clone().collect::<Vec<_>>()), crate::words::range(self, band.clone()).into())
        };
        Expr::Case(bands.iter().map(band).collect(), None)
    }

    /// The rows of these levels. Bins must be neighbours.
    pub fn condition(&self, levels: &[usize]) -> Expr {
        let value = |level: usize| self.levels[level].value.clone();
        let (first, last) = (levels.iter().min(), levels.iter().max());
        match (first, last) {
            (Some(&first), Some(&last))
                if self.is_binned
                    || (self.order == Order::Numeric && last - first + 1 == levels.len() && levels.len() > 1) =>
            {
                let expr = self.expr.clone();
                match (first > 0, last + 1 < self.levels.len()) {
                    (true, true) => expr.within(value(first), value(last + 1)),
                    (true, false) => expr.at_least(value(first)),
                    (false, true) => expr.below(value(last + 1)),
                    (false, false) => expr.present(),
                }
            }
            _ => self.expr.clone().one_of(levels.iter().map(|&level| value(level))),
        }
    }
}

macro_rules! views_of_a_variable {
    ($($view:ty),*) => {$(
        impl Deref for $view {
            type Target = Variable;

            fn deref(&self) -> &Variable {
                &self.variable
            }
        }
    )*};
}

views_of_a_variable!(Measure, Dimension, TimeAxis);
