//! The queries that prove a contrast over all rows.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use vouch_evidence::{Chart, ChartKind, Evidence, Querier, QueryFailed, Sentence};
use vouch_query::{Expr, Plan, Unit};

use crate::study::{Dimension, Measure, Nature, Order, Study};
use crate::words::{self, Phrase};

/// More bars than this do not fit under a finding.
const MOST_BARS: usize = 10;
const BANDS: usize = 5;

/// Further columns of [`by_band`]. The second is there when the target has a total.
pub(crate) const SHARE_OF_ROWS: &str = "share_of_rows";
pub(crate) const SHARE_OF_TOTAL: &str = "share_of_total";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Inside,
    Outside,
}

/// The columns of a contrast's evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cell {
    Count,
    ShareOfCount,
    Average,
    Total,
    ShareOfTotal,
    /// How far the side's total is from what it would be at the other side's average.
    Excess,
    /// The further aggregate that was asked for.
    Extra,
    /// The average of both sides together.
    Overall,
    /// How far the side's average is above that.
    Miss,
    /// The side's average over the other side's.
    Times,
}

/// A group and the rest, with a row of evidence each.
pub(crate) struct Sides {
    pub evidence: Arc<Evidence>,
    names: Names,
}

struct Names {
    key: String,
    cells: [String; 10],
}

impl Names {
    fn new(study: &Study, by: &str, target: Option<&Measure>, extra: &str) -> Self {
        let (nouns, label) = (study.nouns(), target.map_or("", |target| &target.label));
        let total = target.map_or_else(String::new, |target| study.total_name(study.summed(target)));
        let cells = [
            nouns.clone(),
            format!("share of {nouns}"),
            label.into(),
            total.clone(),
            format!("share of {total}"),
            "excess".into(),
            extra.into(),
            format!("overall {label}"),
            "above overall".into(),
            "times the others".into(),
        ];
        let mut taken = Vec::new();
        let mut unique = |name: &str| {
            let mut name = words::column(name);
            while taken.contains(&name) {
                name += "_";
            }
            taken.push(name.clone());
            name
        };
        Self { cells: cells.map(|name| unique(&name)), key: unique(by) }
    }

    fn of(&self, cell: Cell) -> &str {
        &self.cells[cell as usize]
    }
}

impl Sides {
    /// Splits the rows by `condition`. Those for which it is unknown are on neither side.
    pub fn query(
        study: &Study,
        querier: &mut dyn Querier,
        question: &str,
        target: Option<&Measure>,
        (condition, phrase): (Expr, &Phrase),
        extra: Option<(&str, Expr, Unit)>,
    ) -> Result<Option<Self>, QueryFailed> {
        let names = Names::new(study, &phrase.by, target, extra.as_ref().map_or("", |(name, ..)| name));
        let field = |cell: Cell| Expr::field(names.of(cell));
        let mut sums = study.plan().group(&names.key, phrase.key(condition)).output(
            names.of(Cell::Count),
            study.count(),
            Unit::Count,
        );
        let mut outputs = vec![
            (Cell::Count, field(Cell::Count), Unit::Count),
            (Cell::ShareOfCount, field(Cell::Count).share_of_total(), Unit::Share),
        ];
        if let Some(target) = target {
            let (total, base) = match &target.nature {
                Nature::Ratio { of, per } => (of.clone().sum(), Some(per.clone().sum())),
                _ => (study.total(target.expr.clone()), None),
            };
            sums = sums.filter(target.known()).output(names.of(Cell::Total), total, Unit::Plain);
            let base = match base {
                Some(base) => {
                    sums = sums.output("base", base, Unit::Plain);
                    Expr::field("base")
                }
                None => field(Cell::Count),
            };
            let average = field(Cell::Total) / base.clone();
            let overall = field(Cell::Total).grand_total() / base.clone().grand_total();
            let (miss, unit) = (average.clone() - overall.clone(), target.unit.of_a_difference());
            outputs.push((Cell::Average, average.clone(), target.unit.clone()));
            outputs.extend([(Cell::Overall, overall, target.unit.clone()), (Cell::Miss, miss, unit)]);
            if study.summed(target).adds_up() {
                let others = |sum: Expr| sum.clone().grand_total() - sum;
                let of_others = others(field(Cell::Total)) / others(base.clone());
                let excess = field(Cell::Total) - base * of_others.clone();
                outputs.push((Cell::Times, average / of_others, Unit::Times));
                let unit = if target.is_flag() { Unit::Count } else { study.summed(target).unit.clone() };
                outputs.push((Cell::Total, field(Cell::Total), unit.clone()));
                outputs.push((Cell::ShareOfTotal, field(Cell::Total).share_of_total(), Unit::Share));
                outputs.push((Cell::Excess, excess, unit));
            }
        }
        if let Some((_, aggregate, unit)) = extra {
            sums = sums.output(names.of(Cell::Extra), aggregate, Unit::Plain);
            outputs.push((Cell::Extra, field(Cell::Extra), unit));
        }
        let key = Expr::field(&names.key);
        let plan = sums.then().filter(key.clone().present()).output(&names.key, key.clone(), Unit::Label);
        let plan = outputs.into_iter().fold(plan, |plan, (cell, expr, unit)| plan.output(names.of(cell), expr, unit));
        let evidence = querier.query(question, &plan.ascending(key.equals(phrase.label.as_str()).choose(0, 1)))?;
        Ok((evidence.rows.len() == 2).then_some(Self { evidence, names }))
    }

    pub fn number(&self, side: Side, cell: Cell) -> Option<f64> {
        self.evidence.number(side as usize, self.names.of(cell))
    }

    pub fn figure(&self, side: Side, cell: Cell) -> Sentence {
        self.evidence.figure_among(side as usize, self.names.of(cell))
    }

    /// Without its sign. A count is rounded to a whole number.
    pub fn magnitude(&self, side: Side, cell: Cell) -> Sentence {
        let (row, column) = (side as usize, self.names.of(cell));
        match self.number(side, cell).filter(|number| *self.evidence.unit(column) == Unit::Count && number.abs() < 1e3)
        {
            Some(count) => self.evidence.figure_as(row, column, format!("{:.0}", count.abs())),
            None => self.evidence.magnitude(row, column),
        }
    }

    /// Is the inside higher? None where the two would be written alike.
    pub fn is_higher(&self, cell: Cell) -> Option<bool> {
        let differ = self.figure(Side::Inside, cell).to_string() != self.figure(Side::Outside, cell).to_string();
        Some(self.number(Side::Inside, cell)? > self.number(Side::Outside, cell)?).filter(|_| differ)
    }

    pub fn chart(&self, title: String, cell: Cell) -> Chart {
        let highlight = vec![self.evidence.value(0, &self.names.key).to_string()];
        Chart {
            highlight,
            ..Chart::new(ChartKind::Bar, &self.evidence.id, title, &self.names.key, self.names.of(cell))
        }
    }
}

/// A figure for each of several groups.
pub(crate) struct Bars {
    pub evidence: Arc<Evidence>,
    pub key: String,
    pub value: String,
    pub count: String,
}

impl Bars {
    fn query(
        study: &Study,
        querier: &mut dyn Querier,
        by: &Dimension,
        (name, value, unit): (&str, Expr, Unit),
        arrange: impl FnOnce(&str, &str) -> Plan,
    ) -> Result<Self, QueryFailed> {
        let (key, value_name, count) = (words::column(&by.name), words::column(name), words::column(&study.nouns()));
        let key = if key == value_name || key == count { key + "_group" } else { key };
        let mut plan = arrange(&key, &value_name).output(&value_name, value, unit);
        plan.outputs.rotate_right(1);
        if count != value_name {
            plan = plan.output(&count, study.count(), Unit::Count);
        }
        let verb = if vouch_query::names::is_plural(name) { "do" } else { "does" };
        let evidence = querier.query(&format!("How {verb} the {name} vary with {}?", by.name), &plan)?;
        Ok(Self { evidence, key, value: value_name, count })
    }

    pub fn values(&self) -> Vec<f64> {
        (0..self.evidence.rows.len()).map(|row| self.evidence.number(row, &self.value).unwrap_or(f64::NAN)).collect()
    }

    pub fn figure(&self, row: usize) -> Sentence {
        self.evidence.figure_among(row, &self.value)
    }

    pub fn chart(&self, title: String, highlight: Vec<String>) -> Chart {
        Chart { highlight, ..Chart::new(ChartKind::Bar, &self.evidence.id, title, &self.key, &self.value) }
    }
}

/// An aggregate for the `named` levels of a category, and for the largest others.
pub(crate) fn by_level(
    study: &Study,
    querier: &mut dyn Querier,
    by: &Dimension,
    named: &[usize],
    aggregate: (&str, Expr, Unit),
) -> Result<Bars, QueryFailed> {
    let largest = (0..by.levels.len()).sorted_by_key(|&level| usize::MAX - by.levels[level].rows);
    // A group of a row or two would draw the eye and mean nothing.
    let largest = largest.filter(|&level| by.levels[level].rows >= 5.min(study.rows / 20));
    let shown = named.iter().copied().chain(largest).unique().take(MOST_BARS).sorted().collect_vec();
    let rows = if shown.len() == by.levels.len() { by.expr.clone().present() } else { by.condition(&shown) };
    Bars::query(study, querier, by, aggregate, |key, value| {
        let plan = study.plan().filter(rows).group(key, by.expr.clone());
        let places = shown.iter().map(|&level| (by.condition(&[level]), Expr::from(level as i64)));
        if by.order == Order::Ranked {
            plan.ascending(Expr::Case(places.collect(), None).min())
        } else {
            plan.descending(Expr::field(value))
        }
    })
}

/// Runs of neighbouring levels, from low to high.
pub(crate) type Bands = Vec<Range<usize>>;

/// A target's average in a few bands of an ordered dimension, which break at `edges`. The bands come with it.
pub(crate) fn by_band(
    study: &Study,
    querier: &mut dyn Querier,
    target: &Measure,
    by: &Dimension,
    edges: &[usize],
) -> Result<Option<(Bars, Bands)>, QueryFailed> {
    let bands = bands(by, edges);
    let condition = |band: &Range<usize>| by.condition(&band.clone().collect_vec());
    let places = bands.iter().map(|band| (condition(band), Expr::from(band.start as i64)));
    let place = if by.order == Order::Numeric { by.expr.clone() } else { Expr::Case(places.collect(), None) };
    let bars =
        Bars::query(study, querier, by, (&target.label, study.average(target), target.unit.clone()), |key, _| {
            let is_banded =
                if by.order == Order::Numeric { by.expr.clone().present() } else { place.clone().present() };
            let plan = study.plan().filter(is_banded).filter(target.known()).group(key, by.banded(&bands));
            let plan = plan.output(SHARE_OF_ROWS, study.count().share_of_total(), Unit::Share).ascending(place.min());
            match study.summed(target) {
                summed if summed.adds_up() => {
                    plan.output(SHARE_OF_TOTAL, study.total(summed.expr.clone()).share_of_total(), Unit::Share)
                }
                _ => plan,
            }
        })?;
    let is_shown =
        |band: &Range<usize>| bars.evidence.row_where(&bars.key, &words::range(by, band.clone()).into()).is_some();
    let bands: Vec<_> = bands.into_iter().filter(is_shown).collect();
    Ok((bands.len() >= 2 && bands.len() == bars.evidence.rows.len()).then_some((bars, bands)))
}

/// Neighbouring levels, joined until each band has its share of the rows. A few exact values stay apart.
pub(crate) fn bands(by: &Dimension, edges: &[usize]) -> Bands {
    let rows = |levels: Range<usize>| by.levels[levels].iter().map(|level| level.rows).sum::<usize>();
    let all = rows(0..by.levels.len());
    let wanted = if !by.is_binned && by.levels.len() <= MOST_BARS {
        (all / 80).max(8)
    } else {
        (all * 9 / 10 / BANDS).max(8.min(all / 3))
    };
    let bounds = [0].into_iter().chain(edges.iter().copied()).chain([by.levels.len()]).dedup();
    let mut bands = Vec::new();
    for (mut start, end) in bounds.tuple_windows() {
        for cut in start + 1..end {
            if rows(start..cut) >= wanted && 3 * rows(cut..end) >= 2 * wanted {
                bands.push(start..cut);
                start = cut;
            }
        }
        bands.push(start..end);
    }
    bands
}
