//! Builds a study from a table's rows.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use vouch_query::names::{self, WordList};
use vouch_query::plan::{Comparison, Grain, Part};
use vouch_query::{Catalog, ColumnRef, Expr, Frame, MISSING, Role, Table, roles};

use super::columns::{Reader, Reading};
use super::evaluate::{SECONDS_IN_A_DAY, evaluate};
use super::levels::coded_numbers;
use super::likeness::neighbours;
use super::{
    ABSENT, Cluster, Dimension, Focus, Measure, Order, Scale, Study, Variable, VariableId, derived, ledger, rows, time,
};
use crate::words;

const MOST_CLUSTERS: usize = 6;
/// Enough pairs of rows to measure a likeness of a few hundredths, which matters in large clusters.
const PAIRS_COMPARED: usize = 8_000;
/// A panel may lack this share of its rows, as members join and leave.
const GAPS_IN_A_PANEL: f64 = 0.4;
const AS_A_SCALE: f64 = 0.8;
/// How much the other splits are worth when the user has named some.
const BESIDE_NAMED_GROUPS: f64 = 0.6;

impl Study {
    /// Understands the table that `frame` was read from. None when the catalog lacks it, or a filter cannot be
    /// computed from the frame's columns.
    pub fn new(catalog: &Catalog, frame: Arc<Frame>, focus: &Focus) -> Option<Self> {
        let table = catalog.table(&frame.table)?;
        let (focus, mut left_out) = narrowed(table, focus);
        let frame = if focus.filters.is_empty() {
            frame
        } else {
            let passes = evaluate(&Expr::All(focus.filters.clone()), &frame)?;
            Arc::new(rows::select(&frame, &(0..frame.rows).filter(|&row| passes[row] == 1.0).collect::<Vec<_>>()))
        };
        let weight = table.with_role(Role::Weight).next().map(|column| Expr::column(&table.name, &column.name));
        let cases = rows::shuffled(&frame, weight.as_ref().and_then(|weight| evaluate(weight, &frame)).as_deref());
        let reader = Reader::new(catalog, table, &cases, &focus.targets);
        let (mut readings, axis): (Vec<Reading>, _) = rayon::join(
            || cases.columns.par_iter().flat_map_iter(|column| reader.read(column)).collect(),
            || time::axis(&reader, focus.time.as_ref()),
        );
        keep_one_hour(&mut readings);
        let ledger = ledger::split(&mut readings);
        left_out.extend(ledger.clone());
        let (mut times, mut moments) = (Vec::new(), Vec::new());
        if let Some((reading, mut axis, distinct)) = axis {
            let is_year = |it: &Reading| it.dimension.as_ref().is_some_and(|it| it.part == Some(Part::Year));
            // A weekday's number names no day, and the dates do.
            let has_days = axis.scale == Scale::Calendar(Grain::Day);
            let is_numbered_day = |at: &ColumnRef| {
                let column = catalog.column(at).filter(|column| column.role == Role::TimePart);
                has_days && matches!(column.and_then(roles::time_part), Some(Part::Weekday | Part::DayOfYear))
            };
            readings.retain(|it| {
                let source = &it.variable.sources[0];
                let is_axis = axis.sources.contains(source)
                    && (is_year(it)
                        || catalog.column(source).is_some_and(|it| it.role == Role::Time || !it.ty.is_number()));
                !is_axis && !is_numbered_day(source)
            });
            if matches!(axis.expr, Expr::Case(..)) {
                left_out.push(format!("Each {} goes by the first year in its label.", axis.name));
            }
            readings.extend(time::calendar_parts(&reader, &axis, &distinct, &readings));
            axis.variable.id = VariableId(readings.len());
            readings.push(reading);
            (times, moments) = (vec![axis], distinct);
        }
        for duration in derived::durations(&reader, times.first()) {
            derived::add_unless_known(duration, &mut readings);
        }
        readings.extend(derived::presences(&reader));
        readings.extend(derived::line_total(&reader, &readings));
        let ratios = derived::ratios(&mut readings);
        readings.extend(ratios);

        // With nothing measured, a row for each day is a log of events.
        let has_numbers = readings.iter().flat_map(|it| &it.measures).any(|it| !it.is_flag());
        // Among several tables, a row must say which it is of.
        let is_vague =
            table.row_noun == "row" && catalog.tables.len() > 1 + usize::from(table.name.ends_with(names::BY_YEAR));
        // A table of infections with one row for an admission is no table of admissions.
        let is_a_parents =
            catalog.parents(&table.name, &[]).keys().any(|parent| catalog.noun(parent) == table.row_noun);
        let has_an_id = table.with_role(Role::Identifier).any(|it| it.name.eq_ignore_ascii_case("id"));
        let row_noun = match () {
            () if (is_a_parents || is_vague) && has_an_id || (is_a_parents && names::is_plural(&table.name)) => {
                catalog.noun(&table.name)
            }
            () if is_vague || is_a_parents => format!("{} row", catalog.noun(&table.name)),
            () => table.row_noun.clone(),
        };
        let mut study = Self {
            table: Table { row_noun, ..table.clone() },
            focus: focus.clone(),
            frame,
            rows: cases.rows,
            weight,
            variables: Vec::new(),
            measures: Vec::new(),
            dimensions: Vec::new(),
            is_series: has_numbers && !times.is_empty() && time::is_series(cases.rows, &moments),
            times,
            clusters: Vec::new(),
            panel: None,
            cross: None,
            count_importance: 1.0,
            prominence: 0.0,
            left_out,
            targets: 0,
            definitions: Default::default(),
            twins: Vec::new(),
            comparisons: Default::default(),
            cases,
            contrasts: Default::default(),
        };
        readings.into_iter().for_each(|reading| study.add(reading));
        study.share_variables();
        study.leave_out_unsettled();
        study.find_design();
        study.name_means_of_cells();
        study.pass_over_line_numbers();
        study.weigh_running_totals(ledger.is_some());
        study.measure_likeness();
        study.share_variables();
        study.weigh_measures();
        study.link_variables();
        study.share_variables();
        study.choose_targets();
        study.weigh_dimensions();
        study.set_aside_unreal_values();
        study.sharpen_edges();
        Some(study)
    }

    fn add(&mut self, reading: Reading) {
        let Reading { mut variable, mut measures, mut dimension, entity } = reading;
        let id = VariableId(self.variables.len());
        (variable.id, variable.family) = (id, id);
        measures.iter_mut().for_each(|measure| measure.variable.id = id);
        dimension.iter_mut().for_each(|dimension| dimension.variable.id = id);
        self.variables.push(variable);
        self.measures.extend(measures);
        self.dimensions.extend(dimension);
        self.clusters.extend(entity.and_then(|(expr, codes, count)| Cluster::new(id, expr, true, codes, count)));
    }

    /// Copies what is known of each variable to its views.
    fn share_variables(&mut self) {
        let measures = self.measures.iter_mut().map(|it| &mut it.variable);
        let dimensions = self.dimensions.iter_mut().map(|it| &mut it.variable);
        for view in measures.chain(dimensions).chain(self.times.iter_mut().map(|it| &mut it.variable)) {
            *view = self.variables[view.id.0].clone();
        }
    }

    /// Finds a panel, and the rows that share a day.
    fn find_design(&mut self) {
        self.clusters.sort_by_key(|cluster| cluster.count);
        self.clusters.dedup_by(|a, b| a.count == b.count && a.size == b.size);
        self.clusters.truncate(MOST_CLUSTERS);
        let Some(axis) = self.times.first() else {
            self.cross = self.weight.is_none().then(|| self.find_cross(&[], 1)).flatten();
            return;
        };
        let (moments, distinct) = coded_numbers(&axis.values);
        let is_member = |by: &Dimension| {
            let cells = by.levels.len() * distinct.len();
            if by.order == Order::Numeric
                || by.part.is_some()
                || self.is_series
                || (self.rows as f64) < (1.0 - GAPS_IN_A_PANEL) * cells as f64
            {
                return false;
            }
            let mut seen = vec![false; cells];
            let known = by
                .codes
                .iter()
                .zip(&moments)
                .filter(|&(&code, &moment)| code != ABSENT && (moment as usize) < distinct.len());
            let filled = known.filter(|&(&code, &moment)| {
                !std::mem::replace(&mut seen[usize::from(code) * distinct.len() + moment as usize], true)
            });
            filled.count() as f64 >= 0.98 * self.rows as f64
        };
        self.panel = self.dimensions.iter().position(is_member);
        self.cross = (!self.is_regular()).then(|| self.find_cross(&moments, distinct.len())).flatten();
        let mut rows_at = vec![0_usize; distinct.len()];
        moments.iter().filter(|&&moment| moment != MISSING).for_each(|&moment| rows_at[moment as usize] += 1);
        let is_balanced =
            rows_at[0] > 1 && rows_at.iter().filter(|&&rows| rows == rows_at[0]).count() * 10 >= 9 * rows_at.len();
        let is_regular = self.is_regular() || is_balanced;
        // How many of a table's people were born in a year only shows their ages.
        if is_regular || (axis.is_named(derived::BIRTH) && self.table.row_noun != "birth") {
            self.count_importance = 0.0;
        }
        if let Some(member) = self.panel.map(|at| &self.dimensions[at]) {
            self.clusters.retain(|cluster| cluster.variable != member.id);
            let codes = member.codes.iter().map(|&code| code.into()).collect();
            self.clusters.extend(Cluster::new(member.id, member.expr.clone(), true, codes, member.levels.len()));
        }
        // Rows of one day share its weather and its events.
        let day = match axis.scale {
            Scale::Calendar(Grain::Day) => Some((SECONDS_IN_A_DAY, axis.expr.clone().period(Grain::Day))),
            Scale::Index if axis.is_named(WordList("day")) => Some((1.0, axis.expr.clone())),
            _ => None,
        };
        if let Some((length, day)) = day {
            let (codes, days) = coded_numbers(&axis.values.iter().map(|it| (it / length).floor()).collect_vec());
            self.clusters.extend(Cluster::new(axis.id, day, false, codes, days.len()).filter(|it| it.count >= 30));
        }
        self.mark_stocks(is_regular);
    }

    /// A line's place in its order or journal entry says nothing about it.
    fn pass_over_line_numbers(&mut self) {
        let is_place = |by: &Dimension| {
            let is_once_in = |it: &Cluster| it.is_entity && it.codes.iter().zip(&by.codes).all_unique();
            by.is_named(WordList("line seq"))
                && by.levels[0].value.as_f64().is_some()
                && self.clusters.iter().any(is_once_in)
        };
        let places = self.dimensions.iter().filter(|by| is_place(by)).map(|by| by.id).collect_vec();
        self.dimensions.iter_mut().filter(|by| places.contains(&by.id)).for_each(|by| by.interest = 0.0);
        self.measures.retain(|it| !places.contains(&it.id));
    }

    fn measure_likeness(&mut self) {
        let within = |it: &Cluster| neighbours(it.codes.iter().map(|&code| code as usize), it.count, PAIRS_COMPARED);
        let within: Vec<_> = self.clusters.iter().map(within).collect();
        let in_time = if self.is_series { self.successive_rows() } else { Vec::new() };
        let measure = |id: usize| {
            let likeness = |pairs: &Vec<_>| self.encoded(VariableId(id)).map_or(0.0, |it| it.likeness(pairs));
            (within.iter().map(likeness).collect(), likeness(&in_time))
        };
        let measured: Vec<(Vec<f64>, f64)> = (0..self.variables.len()).into_par_iter().map(measure).collect();
        for (variable, measured) in self.variables.iter_mut().zip(measured) {
            (variable.likeness, variable.persistence) = measured;
        }
    }

    fn weigh_dimensions(&mut self) {
        let is_named = |it: &Dimension| self.is_asked_for(it);
        let has_named = self.dimensions.iter().any(is_named);
        let restates = |it: &Dimension, other: &Variable| {
            it.is_named_after(other) && (it.family == other.id || self.association(it.id, other.id) > 0.999)
        };
        // A fee explains nothing that the distance behind it does not explain better.
        let is_charge = |id: VariableId| self.measure_of(id).is_some_and(Measure::is_a_charge);
        let speaks_for_its_copies = |it: &Dimension| match is_charge(it.family) {
            true if self.dimensions.iter().any(|other| other.family == it.family && !is_charge(other.id)) => {
                !is_charge(it.id)
            }
            _ => it.family == it.id,
        };
        // A name says which one it is, and an id does not.
        let is_a_code = |it: &Dimension| {
            it.order == Order::None && it.levels.iter().take(20).all(|it| !words::is_telling(&it.label))
                || it.terms.last().is_some_and(|last| last == "code")
        };
        let has_names = |code: &Dimension| {
            let names_them = |it: &Dimension| {
                it.order == Order::None && !is_a_code(it) && 10 * it.levels.len() >= 9 * code.levels.len()
            };
            is_a_code(code)
                && code.levels.len() > 2
                && self.dimensions.iter().any(|it| it.family == code.family && names_them(it))
        };
        let is_a_named_key = |key: &Dimension| {
            let Some(thing) = key.name.strip_suffix(" ID").filter(|_| !self.is_from_parent(key)) else { return false };
            let is_its_name =
                |it: &Dimension| it.name.trim_end_matches(" name") == thing && it.levels.len() == key.levels.len();
            self.dimensions.iter().any(is_its_name)
        };
        let weigh = |it: &Dimension| match () {
            () if self.is_time(it.id) => AS_A_SCALE * f64::from(self.is_a_scale(it)),
            () if is_a_named_key(it) || (has_names(it) && !is_named(it)) => 0.0,
            () if is_named(it) && it.sources.len() == 1 => 1.0,
            // `logcost` says what `cost` does, and less plainly.
            () if it.order == Order::Numeric && self.variables.iter().any(|other| restates(it, other)) => 0.0,
            () if self.is_time(it.family) || (has_named && self.focus.is_exclusive) => 0.0,
            () => {
                it.interest
                    * if speaks_for_its_copies(it) { 1.0 } else { 0.85 }
                    * if has_named { BESIDE_NAMED_GROUPS } else { 1.0 }
            }
        };
        let interests: Vec<f64> = self.dimensions.iter().map(weigh).collect();
        self.dimensions.iter_mut().zip(interests).for_each(|(dimension, interest)| dimension.interest = interest);
    }
}

/// The focus without rows of totals, and a note on each set of rows that some figure leaves out.
fn narrowed(table: &Table, focus: &Focus) -> (Focus, Vec<String>) {
    let (mut focus, mut left_out) = (focus.clone(), Vec::new());
    for (column, totals) in table.columns.iter().filter_map(|it| Some((&it.name, it.totals.as_ref()?))) {
        let is_its =
            |at: ColumnRef| at.table == table.name && (at.column == *column || totals.twins.contains(&at.column));
        let picked = focus.groups.iter().filter(|_| focus.picks_groups).cloned();
        if !focus.filters.iter().flat_map(picked_by).chain(picked).any(is_its) {
            left_out.push(format!("Left out the rows where {column} is {totals}, as they include the others."));
            let value = Expr::column(&table.name, column);
            focus.filters.push(Expr::Any(vec![value.clone().missing(), !value.one_of(totals.values())]));
        }
    }
    for units in table.columns.iter().filter_map(|it| it.unit_from.as_ref()).sorted().dedup() {
        left_out.push(match table.column(units).and_then(roles::UnitColumn::of) {
            Some(roles::UnitColumn::Currency) if roles::has_converted(table) => {
                format!("Passed over the amounts that are in each row's own {units}.")
            }
            _ => format!("No figure is taken across the values of {units}, and the rarer ones are left out."),
        });
    }
    (focus, left_out)
}

/// The columns of which a filter keeps only values that it names. One that leaves a value out keeps the totals too.
fn picked_by(filter: &Expr) -> Vec<ColumnRef> {
    match filter {
        Expr::In(value, _) | Expr::Compare(value, Comparison::Equal, _) => value.source_columns(),
        Expr::All(parts) | Expr::Any(parts) => parts.iter().flat_map(picked_by).collect(),
        _ => Vec::new(),
    }
}

/// Several clock times in a row are one journey, so the best of them stands for the time of day.
fn keep_one_hour(readings: &mut Vec<Reading>) {
    let interest = |it: &Reading| it.dimension.as_ref().filter(|it| it.part == Some(Part::Hour)).map(|it| it.interest);
    let best = readings.iter().filter_map(interest).fold(0.0, f64::max);
    let mut is_taken = false;
    readings
        .retain(|it| interest(it).is_none_or(|interest| interest == best && !std::mem::replace(&mut is_taken, true)));
}

impl Cluster {
    /// None where nearly every row is alone. A code from `count` up is a missing one.
    fn new(variable: VariableId, expr: Expr, is_entity: bool, mut codes: Vec<u32>, count: usize) -> Option<Self> {
        let mut rows = vec![0.0_f64; count];
        for code in &mut codes {
            if *code as usize >= count {
                *code = rows.len() as u32;
                rows.push(0.0);
            }
            rows[*code as usize] += 1.0;
        }
        let size = rows.iter().map(|rows| rows * rows).sum::<f64>() / codes.len() as f64;
        (size > 1.05).then_some(Self { variable, expr, is_entity, codes, count: rows.len(), size })
    }
}
