//! Rows that hold the total of other rows, as statistical tables have under a group named `Total` or after the country.

use std::cell::LazyCell;
use std::collections::HashMap;

use itertools::Itertools;

use super::hints::is_money;
use super::total_names::{names_a_subtotal, names_the_whole};
use crate::{Cells, Frame, FrameColumn, Role, Table, Totals, Value, names};

/// Rounding, and parts that are too small to list, leave a total this far from the sum.
const SLACK: f64 = 0.02;
/// A group with an ordinary name must come this close to the sum of the others in one place, or that close in many.
const EXACT: f64 = 2e-4;
const CLOSE: f64 = 0.005;
/// With some of its parts missing, it is still this close.
const ROUGH: f64 = 0.15;
const MANY: usize = 20;
/// That it is never less than the others says nothing in fewer places than this.
const FEWEST_PLACES: usize = 6;
/// In a single place it takes this many parts.
const FEWEST_PARTS: usize = 8;
const FEW_LEVELS: usize = 4;
/// Subtotals are not looked for among more values than this.
const MOST_MEMBERS: usize = 5_000;
/// Groups of countries overlap, so that all rows together are up to this many times the whole.
const MOST_TIMES: f64 = 15.0;

pub(super) fn mark(table: &mut Table, frame: &Frame) {
    let own = || frame.columns.iter().filter(|it| it.source.table == table.name);
    let role = |column: &FrameColumn| table.column(&column.source.column).map(|it| it.role);
    // Among a few numbers, one whose name says nothing may add up as well.
    let are_few = own().filter(|it| role(it) == Some(Role::Level)).count() <= FEW_LEVELS;
    let amounts = own().filter(|it| {
        matches!(role(it), Some(Role::Amount | Role::Weight)) || (are_few && role(it) == Some(Role::Level))
    });
    let amounts = amounts.filter_map(|it| match &it.cells {
        Cells::Numbers(values) => {
            Some(Amounts { values, top: largest(values)?, add_up: role(it) != Some(Role::Level) })
        }
        Cells::Labels { .. } => None,
    });
    let is_a_key = |it: &&FrameColumn| {
        !matches!(role(it), Some(Role::Amount | Role::Weight | Role::Level | Role::Text | Role::Identifier))
    };
    let keys = own().filter(is_a_key).map(|it| &it.cells).collect();
    let search = Search { amounts: amounts.collect(), keys, is_sample: frame.is_sample() };
    let found = own().filter_map(|column| {
        let Cells::Labels { codes, labels } = &column.cells else { return None };
        let Found { whole, subtotals, add_up } =
            search.by_sums(codes, labels).or_else(|| search.by_names(codes, labels))?;
        let rows = codes.iter().positions(|&code| code as usize == whole).collect_vec();
        let marks_them = |it: &&FrameColumn| {
            let alike = (0..frame.rows).filter(|&row| it.cells.key(row) == it.cells.key(rows[0]));
            it.source != column.source && matches!(it.cells, Cells::Labels { .. }) && alike.eq(rows.iter().copied())
        };
        let gives_it =
            |it: &&FrameColumn| role(it) == Some(Role::Constant) || (is_a_key(it) && varies(&it.cells, &rows));
        let totals = Totals {
            whole: labels[whole].clone(),
            subtotals: subtotals.iter().map(|&at| labels[at].clone()).sorted_by_key(Value::to_string).collect(),
            add_up,
            twins: own().filter(marks_them).map(|it| it.source.column.clone()).collect(),
            given_by: own().filter(gives_it).map(|it| it.source.column.clone()).collect(),
        };
        Some((rows, (&column.source.column, totals)))
    });
    // Of the columns that mark the same rows, the name speaks for the code.
    let telling = |(name, it): &(&String, Totals)| (it.subtotals.len(), it.whole.to_string().len(), (*name).clone());
    for (name, totals) in found.into_group_map().into_values().filter_map(|alike| alike.into_iter().max_by_key(telling))
    {
        if let Some(column) = table.columns.iter_mut().find(|it| it.name == *name) {
            column.totals = Some(totals);
        }
    }
}

struct Search<'a> {
    amounts: Vec<Amounts<'a>>,
    keys: Vec<&'a Cells>,
    is_sample: bool,
}

struct Amounts<'a> {
    values: &'a [f64],
    /// The row of the largest, which is where a total is.
    top: usize,
    /// Their name says so.
    add_up: bool,
}

/// By their places among a column's labels.
struct Found {
    whole: usize,
    subtotals: Vec<usize>,
    add_up: bool,
}

impl Search<'_> {
    fn by_sums(&self, codes: &[u32], labels: &[Value]) -> Option<Found> {
        let is_named = |at: &usize| labels[*at].as_str().is_some_and(names_the_whole);
        let (named, subtotals) =
            (LazyCell::new(|| (0..labels.len()).find(is_named)), LazyCell::new(|| subtotals(labels)));
        let mut candidates = self.amounts.iter().flat_map(|amounts| {
            let top = Some(codes[amounts.top] as usize).filter(|at| *at < labels.len());
            top.into_iter().chain(*named).dedup().map(move |whole| (amounts, whole))
        });
        candidates.find_map(|(amounts, whole)| {
            let beside = |subtotals: Vec<usize>| {
                let group = Group { codes, whole, subtotals: &subtotals, amounts: amounts.values };
                let is_total = match () {
                    () if is_named(&whole) && amounts.add_up => {
                        group.holds_the_rest() || (!self.is_sample && group.covers_the_rest(&self.keys))
                    }
                    // Revenue is the sum of the costs and the profit, and is a figure in its own right.
                    () if is_money(&names::terms(&labels[whole].to_string())) => false,
                    () => !self.is_sample && group.sums_the_rest(labels.len(), &self.keys),
                };
                let add_up = is_total.then(|| (group.overall().times() - 1.0).abs() <= CLOSE)?;
                Some(Found { whole, subtotals, add_up })
            };
            let times = Group { codes, whole, subtotals: &[], amounts: amounts.values }.overall().times();
            let between = (1.0 + SLACK..MOST_TIMES).contains(&times).then(|| other_than(&subtotals, whole));
            between.filter(|it| it.len() >= 2).and_then(beside).or_else(|| beside(Vec::new()))
        })
    }

    /// Sums show nothing in a sample or in a table of rates. There `World` is known by the continents and the many
    /// countries beside it, each with one row in a period.
    fn by_names(&self, codes: &[u32], labels: &[Value]) -> Option<Found> {
        let whole = labels.iter().position(|it| it.as_str().is_some_and(|it| it.eq_ignore_ascii_case("world")))?;
        let subtotals = other_than(&subtotals(labels), whole);
        let members = labels.len() - subtotals.len();
        let group = Group { codes, whole, subtotals: &subtotals, amounts: &vec![1.0; codes.len()] };
        let filled = group.places(&self.keys).iter().filter(|it| it.rows[0] < members).count();
        let is_a_panel = members > MANY && 2 * filled > group.overall().rows[1];
        (subtotals.len() >= 3 && is_a_panel).then_some(Found { whole, subtotals, add_up: false })
    }
}

/// The labels that may be subtotals, in order.
fn subtotals(labels: &[Value]) -> Vec<usize> {
    let is_one = |label: &Value| labels.len() <= MOST_MEMBERS && label.as_str().is_some_and(names_a_subtotal);
    labels.iter().positions(is_one).collect()
}

fn other_than(labels: &[usize], whole: usize) -> Vec<usize> {
    labels.iter().copied().filter(|at| *at != whole).collect()
}

fn varies(cells: &Cells, rows: &[usize]) -> bool {
    !rows.iter().map(|&row| cells.key(row)).all_equal()
}

fn largest(amounts: &[f64]) -> Option<usize> {
    amounts.iter().enumerate().filter(|(_, it)| **it > 0.0).max_by(|a, b| a.1.total_cmp(b.1)).map(|(row, _)| row)
}

/// One value of a column, which may stand for all of the others.
struct Group<'a> {
    codes: &'a [u32],
    whole: usize,
    /// These are passed over.
    subtotals: &'a [usize],
    amounts: &'a [f64],
}

/// The rows that differ in nothing but the group's column, such as those of one year and one cause of death.
#[derive(Default)]
struct Place {
    /// Of the others, and of the group.
    sums: [f64; 2],
    rows: [usize; 2],
}

impl Place {
    fn add(&mut self, is_whole: bool, amount: f64) {
        self.sums[usize::from(is_whole)] += amount;
        self.rows[usize::from(is_whole)] += 1;
    }

    /// The others' sum as a multiple of the group's.
    fn times(&self) -> f64 {
        self.sums[0] / self.sums[1]
    }
}

impl Group<'_> {
    fn known(&self) -> impl Iterator<Item = (usize, bool, f64)> {
        let rows = self.codes.iter().zip(self.amounts).enumerate().filter(|(_, (_, amount))| !amount.is_nan());
        let rows = rows.map(|(row, (code, amount))| (row, *code as usize, *amount));
        let rows = rows.filter(|(_, code, _)| self.subtotals.binary_search(code).is_err());
        rows.map(|(row, code, amount)| (row, code == self.whole, amount))
    }

    fn overall(&self) -> Place {
        let mut all = Place::default();
        self.known().for_each(|(_, is_whole, amount)| all.add(is_whole, amount));
        all
    }

    /// Does its sum match that of the others? They count more than once where subtotals go by ordinary names.
    fn holds_the_rest(&self) -> bool {
        let all = self.overall();
        let times = all.times();
        // A group like any other holds about its share of the rows.
        let is_larger = times < 0.75 * all.rows[0] as f64 / all.rows[1] as f64;
        is_larger && (1.0..=4.0).contains(&times.round()) && (times / times.round() - 1.0).abs() < SLACK
    }

    /// Is it never less than the others together, as `All causes` is beside the ten leading ones?
    fn covers_the_rest(&self, keys: &[&Cells]) -> bool {
        let places = self.places(keys);
        places.len() >= FEWEST_PLACES && places.iter().all(|place| place.times() < 1.0 + SLACK)
    }

    /// Is it the sum of the others, place by place? No large member is that by chance.
    fn sums_the_rest(&self, groups: usize, keys: &[&Cells]) -> bool {
        let all = self.overall();
        let is_near = |place: &Place, slack: f64| (place.times() - 1.0).abs() < slack;
        let parts = all.rows[0] / all.rows[1].max(1);
        if !is_near(&all, ROUGH) || !(2..groups).contains(&parts) || parts * all.rows[1] < FEWEST_PARTS {
            return false;
        }
        let places = self.places(keys);
        let step = [1_000.0, 100.0, 10.0].into_iter().find(|step| self.known().all(|row| row.2 % step == 0.0));
        // A match counts as far as chance would seldom come so close.
        let matches = |chance: f64| {
            let (step, gap) = (step.unwrap_or(1.0), |it: &Place| (it.sums[0] - it.sums[1]).abs());
            let is_rounding = |it: &&Place| gap(it) <= step * parts as f64;
            places.iter().filter(is_rounding).filter(|it| gap(it) + step / 2.0 <= chance * it.sums[1]).count()
        };
        let is_rounded = places.len() >= FEWEST_PLACES && 4 * matches(CLOSE) >= 3 * places.len();
        // With some parts missing it is a little more than their sum, wherever that is large or small.
        let (least, most) = places.iter().map(|it| it.sums[1]).minmax().into_option().unwrap_or_default();
        let keeps_above = parts.min(places.len()) >= MANY
            && most > 10.0 * least
            && places.iter().all(|it| (1.0 - ROUGH..=1.0).contains(&it.times()));
        4 * places.iter().filter(|it| is_near(it, ROUGH)).count() >= 3 * all.rows[1]
            && (2 * matches(EXACT) > all.rows[1] || is_rounded || keeps_above)
    }

    /// Those where the group has one row, and the others several.
    fn places(&self, keys: &[&Cells]) -> Vec<Place> {
        // What is the same in all of the group's rows, such as its code, is no way to line them up with the others.
        let own = self.known().filter(|row| row.1).map(|row| row.0).collect_vec();
        let keys = keys.iter().filter(|cells| varies(cells, &own)).collect_vec();
        let mut places: HashMap<Vec<Option<u64>>, Place> = HashMap::new();
        for (row, is_whole, amount) in self.known() {
            places.entry(keys.iter().map(|cells| cells.key(row)).collect()).or_default().add(is_whole, amount);
        }
        places.into_values().filter(|it| it.rows[1] == 1 && it.rows[0] >= 2 && it.sums[1] > 0.0).collect()
    }
}
