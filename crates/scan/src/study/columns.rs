//! Reads each column as a measure, a dimension or both.

use vouch_query::names::{self, Event, WordList};
use vouch_query::plan::{Function, Part};
use vouch_query::roles::{self, hints};
use vouch_query::{Catalog, Column, ColumnRef, Expr, Frame, FrameColumn, Role, Table, Type, Unit, Value, calendar};

use super::evaluate::evaluate;
use super::levels::{self, Levels};
use super::{ABSENT, Dimension, Measure, Nature, Order, Variable};
use crate::stats;

/// With more values than this, a column is no way to split the rows.
const MOST_LEVELS: usize = 2_000;
/// A measure with this share of its rows at one value is tested as a flag: is it that value or not?
const MOSTLY: f64 = 0.9;
/// With fewer rows than this on one side, and those a sliver of all, a flag has nothing to explain.
const FEWEST_EVENTS: f64 = 10.0;
/// How much a plain category matters as a target, in a table with measures and in one that only counts cases.
const CATEGORY_AS_TARGET: f64 = 0.15;
const CATEGORY_AMONG_CATEGORIES: f64 = 0.6;

const LENGTHS: WordList = WordList("duration elapsed length average total handle handling talk wait hold spent taken");
const ENDS: WordList = WordList("end ended stop finish close out");
const WHEREABOUTS: WordList = WordList("country state region city county province borough island continent");
const GENERAL: WordList = WordList("amount cost price score rating value");
const LENGTH_OF_TIME: f64 = 0.6;

/// One variable with its views, before the variables are compared with each other.
#[derive(Debug)]
pub(super) struct Reading {
    pub variable: Variable,
    pub measures: Vec<Measure>,
    pub dimension: Option<Dimension>,
    /// For an id that repeats: its expression, a code for each row, and how many codes there are.
    pub entity: Option<(Expr, Vec<u32>, usize)>,
}

impl Reading {
    pub fn new(name: String, sources: Vec<ColumnRef>) -> Self {
        Self { variable: Variable::new(name, sources), measures: Vec::new(), dimension: None, entity: None }
    }

    pub fn split_by(mut self, expr: Expr, order: Order, interest: f64, levels: Levels) -> Self {
        let Levels { levels, codes, is_binned } = levels;
        let (variable, unit) = (self.variable.clone(), Unit::Label);
        let dimension = Dimension { variable, expr, order, unit, is_binned, part: None, interest, levels, codes };
        self.dimension = Some(dimension).filter(|it| (2..=MOST_LEVELS).contains(&it.levels.len()));
        self
    }

    /// Makes it a measure, and a dimension by its bins.
    pub fn measuring(mut self, expr: Expr, nature: Nature, unit: Unit, importance: f64, values: Vec<f64>) -> Self {
        let levels = Levels::of_measure(&values);
        // A number with a handful of values is more often a setting than a result.
        let is_setting = !levels.is_binned && levels.levels.len() <= 6 && importance < 0.5;
        self = self.split_by(expr.clone(), Order::Numeric, 1.0, levels);
        let Some(dimension) = &mut self.dimension else { return self };
        dimension.unit = unit.clone();
        let name = &self.variable.name;
        let is_averaged =
            matches!(nature, Nature::Ratio { .. }) || name.starts_with("average") || name.starts_with("mean ");
        let label = if is_averaged { name.clone() } else { format!("average {name}") };
        let importance = if is_setting { importance * 0.7 } else { importance };
        let more_is_better = if matches!(nature, Nature::Duration { .. }) { None } else { roles::more_is_better(name) };
        let measure = Measure::new(&self.variable, expr, label, nature, importance, values);
        self.measures.push(Measure { unit, more_is_better, ..measure });
        self
    }

    /// Adds the share of rows that have one of these levels.
    pub fn with_rate(&mut self, levels: &[usize], label: String, more_is_better: Option<bool>, importance: f64) {
        let Some(dimension) = &self.dimension else { return };
        let value = |&code: &u16| if code == ABSENT { f64::NAN } else { levels.contains(&usize::from(code)).into() };
        let values = dimension.codes.iter().map(value).collect();
        let nature = Nature::Flag { event: dimension.levels[levels[0]].value.clone() };
        let measure =
            Measure::new(&self.variable, dimension.condition(levels).indicator(), label, nature, importance, values);
        self.measures.push(Measure { unit: Unit::Share, more_is_better, ..measure });
    }
}

impl Measure {
    fn new(variable: &Variable, expr: Expr, label: String, nature: Nature, importance: f64, values: Vec<f64>) -> Self {
        let known = || values.iter().copied().filter(|value| !value.is_nan());
        let (rows, least) = (known().count() as f64, known().fold(f64::INFINITY, f64::min));
        let is_binary = matches!(nature, Nature::Flag { .. })
            || known().filter(|value| *value == least).count() as f64 >= MOSTLY * rows;
        let scores: Vec<f64> = if is_binary {
            values.iter().map(|&value| if value.is_nan() { value } else { (value > least).into() }).collect()
        } else {
            stats::ranks(&values)
        };
        // A measure matters less when most rows lack it, or when hardly any differ from the rest.
        let events = known().filter(|value| *value > least).count() as f64;
        let is_all_but_empty = !matches!(nature, Nature::Flag { .. }) && events < 0.01 * rows;
        let variety = match () {
            () if is_binary && events.min(rows - events) < FEWEST_EVENTS.min(0.02 * rows) => 0.2,
            () if is_all_but_empty => 0.5,
            () => 1.0,
        };
        let importance = importance * (rows / values.len().max(1) as f64 + 0.3).min(1.0) * variety;
        let (variable, skew, unit) = (variable.clone(), stats::skewness(&scores), Unit::Plain);
        Self {
            variable,
            expr,
            label,
            nature,
            unit,
            importance,
            more_is_better: None,
            values,
            scores,
            is_binary,
            skew,
            is_of_settled_rows: false,
            is_cumulative: false,
            unreal: None,
        }
    }
}

pub(super) struct Reader<'a> {
    pub catalog: &'a Catalog,
    pub table: &'a Table,
    pub frame: &'a Frame,
    /// Columns that are to be explained, whatever their role.
    pub targets: &'a [ColumnRef],
    /// Words that start every column's name, and so say nothing: `tx ` in `tx amount`.
    prefix: String,
    /// The importance of a flag whose name says nothing.
    open_flag: f64,
}

impl<'a> Reader<'a> {
    pub fn new(catalog: &'a Catalog, table: &'a Table, frame: &'a Frame, targets: &'a [ColumnRef]) -> Self {
        Self { catalog, table, frame, targets, prefix: shared_prefix(table), open_flag: open_flag(table) }
    }

    pub fn read(&self, cells: &FrameColumn) -> Vec<Reading> {
        let at = &cells.source;
        let Some(column) = self.catalog.column(at) else { return Vec::new() };
        let holds = |table: &String, column: &String| *table == at.table && *column == at.column;
        let is_key =
            self.catalog.joins.iter().any(|join| {
                join.on.iter().any(|(child, parent)| holds(&join.child, child) || holds(&join.parent, parent))
            });
        match column.role {
            _ if let Some(children) = &column.children => Vec::from_iter(self.children(at, column, children)),
            Role::Amount | Role::Level if is_key => {
                Vec::from_iter(self.label(cells, &Column { role: Role::Entity, ..column.clone() }))
            }
            Role::Amount | Role::Level if column.ty.is_number() => self.numbers(at, column),
            _ => Vec::from_iter(self.label(cells, column)),
        }
    }

    /// A column that says which or when, and not how much.
    fn label(&self, cells: &FrameColumn, column: &Column) -> Option<Reading> {
        let at = &cells.source;
        let (is_own, reading) = (at.table == self.table.name, Reading::new(self.name_of(at), vec![at.clone()]));
        let reading = match column.role {
            // A count of periods that is not the main axis, such as the day of each year's season, is a scale.
            Role::Time if column.ty.is_number() && is_own => {
                let values = evaluate(&at.expr(), self.frame)?;
                reading.measuring(at.expr(), Nature::Level, Unit::Plain, 0.0, values)
            }
            Role::TimePart => self.time_part(reading, at, column)?,
            Role::Identifier if is_own || column.ty != Type::Text => return None,
            Role::Category | Role::OrderedCategory | Role::Outcome | Role::Entity | Role::Identifier => {
                self.category(reading, cells, column)
            }
            _ => return None,
        };
        (reading.dimension.is_some() || reading.entity.is_some()).then_some(reading)
    }

    /// A parent's `name` is called after the parent. Two columns that would sound alike keep their own spelling.
    pub fn name_of(&self, at: &ColumnRef) -> String {
        let spoken = names::spoken(&at.column);
        if let Some(table) = self.catalog.table(&at.table).filter(|table| table.name != self.table.name) {
            let parent = self.catalog.noun(&at.table);
            if let Some(role) = self.role_of(&table.name).filter(|role| *role != parent) {
                return format!("{role} {}", spoken.strip_prefix(&format!("{parent} ")).unwrap_or(&spoken));
            }
            let spoken = spoken.strip_prefix(&shared_prefix(table)).unwrap_or(&spoken).to_owned();
            return match spoken.as_str() {
                "name" | "title" => parent,
                _ if spoken.contains(&parent) => spoken,
                _ => format!("{parent} {spoken}"),
            };
        }
        // A survey's question is a sentence, and would run into the one around it.
        let words = names::words(&at.column);
        if at.column.split(' ').count() >= 4
            && !words.is_empty()
            && (words[0] == "i" || WordList("i my me you your is are do does").has_any(&words[1..]))
        {
            return format!("“{}”", at.column.trim());
        }
        let is_indicator = |it: &&Column| roles::UnitColumn::of(it) == Some(roles::UnitColumn::Indicator);
        if spoken == "value"
            && let Some(column) = self.table.with_role(Role::Constant).find(is_indicator)
            && let Some(indicator) = column.stats.as_ref().and_then(|stats| stats.min.as_str())
        {
            return names::spoken(indicator);
        }
        // An order has a total of its own, where a state or a team has one of something.
        let is_listed = |noun: &String| self.table.columns.iter().any(|it| it.name.eq_ignore_ascii_case(noun));
        if spoken == "total" && self.table.row_noun != "row" && !is_listed(&self.table.row_noun) {
            return format!("{} total", self.table.row_noun);
        }
        // Among several tables, an amount must say what it is of.
        if self.catalog.joins.iter().any(|join| join.child == self.table.name) && GENERAL.has(&spoken) {
            return format!("{} {spoken}", self.catalog.noun(&self.table.name));
        }
        let has_twin = |other: &Column| other.name != at.column && names::spoken(&other.name) == spoken;
        let is_ambiguous = (names::unit_in(&at.column).is_some() || at.column.ends_with([')', ']']))
            && self.table.columns.iter().any(has_twin);
        if is_ambiguous {
            at.column.replace('_', " ")
        } else {
            spoken.strip_prefix(&self.prefix).unwrap_or(&spoken).to_owned()
        }
    }

    /// `origin`, where that is the key that was followed to a parent which another key leads to as well.
    fn role_of(&self, parent: &str) -> Option<String> {
        let join = *self.catalog.parents(&self.table.name, &[]).get(parent)?.last()?;
        let has_rival = self.catalog.joins.iter().any(|it| it != join && it.child == join.child && it.parent == parent);
        let words = names::terms(&join.on.first()?.0).into_iter().filter(|word| !hints::ID.has(word));
        has_rival.then(|| words.collect::<Vec<_>>().join(" "))
    }

    pub fn importance(&self, at: &ColumnRef, column: &Column) -> f64 {
        // A parent's measure is repeated on each child, so it describes the child and is never a result.
        let own = if at.table == self.table.name { roles::prominence(self.table, column) } else { 0.0 };
        let own = if column.event.is_some() && own >= roles::GENERIC_FLAG { own.max(self.open_flag) } else { own };
        // A list of goods is studied for how they sell, and not for their sizes and prices.
        let is_a_list = || {
            self.table.with_role(Role::Time).next().is_none()
                && self.table.columns.iter().flat_map(|it| &it.children).any(|it| it.are_events && !it.are_unwanted)
        };
        if self.targets.contains(at) {
            own.max(0.5)
        } else if column.children.is_none() && column.role != Role::Outcome && is_a_list() {
            0.0
        } else if column.name.len() <= 2 {
            own * 0.7
        } else {
            own
        }
    }

    fn time_part(&self, reading: Reading, at: &ColumnRef, column: &Column) -> Option<Reading> {
        let terms = names::terms(&column.name);
        let (part, expr, interest) = match roles::time_part(column) {
            // A time such as 00:05:47 under such a name is a length of time.
            _ if column.ty == Type::Time && (LENGTHS.has_any(&terms) || is_a_stopwatch(column)) => {
                let minutes = at.expr().call(Function::Seconds) / 60;
                let values = evaluate(&minutes, self.frame)?;
                return Some(reading.measuring(
                    minutes,
                    Nature::Level,
                    Unit::Named("minutes".into()),
                    LENGTH_OF_TIME,
                    values,
                ));
            }
            // Whatever takes long ends late.
            _ if column.ty == Type::Time => {
                (Part::Hour, at.expr().part(Part::Hour), if ENDS.has_any(&terms) { 0.8 } else { 1.0 })
            }
            Some(part) => (part, at.expr(), if part == Part::Day { 0.0 } else { 1.0 }),
            // A clock time written as 1430. One that was planned is not itself a result.
            None if terms.contains(&"time".into()) => {
                let interest = if hints::SECONDARY.has_any(&terms) { 0.9 } else { 0.7 };
                (Part::Hour, (at.expr() / 100).call(Function::Floor), interest)
            }
            None => return None,
        };
        reading.calendar_part(part, expr, interest, self.frame)
    }

    fn category(&self, mut reading: Reading, cells: &FrameColumn, column: &Column) -> Reading {
        let (at, (mut codes, values)) = (&cells.source, levels::coded(cells));
        if !column.spellings.is_empty() {
            let usual = |value: &Value| column.spellings.iter().find(|it| it.0 == *value).map(|it| it.1.clone());
            let place = |value: &Value| usual(value).and_then(|usual| values.iter().position(|it| *it == usual));
            let places: Vec<Option<usize>> = values.iter().map(place).collect();
            for code in &mut codes {
                *code = places.get(*code as usize).copied().flatten().map_or(*code, |usual| usual as u32);
            }
        }
        let is_entity = column.role == Role::Entity || (column.role == Role::Identifier && values.len() > 60);
        if values.len() <= MOST_LEVELS && 2 * values.len() <= codes.len() + 2 {
            let labels: Vec<String> = values.iter().map(Value::to_string).collect();
            let order = roles::natural_order(&column.name, &labels).filter(|_| !is_entity && column.ty == Type::Text);
            let place =
                |level: usize| order.as_ref().map_or(values[level].as_f64().unwrap_or(0.0), |order| order[level]);
            let levels = Levels::of_values(&codes, &values, place);
            let is_id = names::terms(&column.name)
                .last()
                .is_some_and(|last| hints::ID.has(last) || hints::PLACE_CODE.has(last));
            let interest = match (is_entity, is_id || column.ty.is_number()) {
                _ if roles::is_a_detection_flag(self.table, column) => 0.0,
                _ if hints::APPARATUS.has(&names::spoken(&column.name)) => 0.2,
                _ if column.name.eq_ignore_ascii_case("id") => 0.35,
                // What people wrote only restates how they rated it.
                _ if values.len() > 6 && hints::PROSE.has_any(&names::words(&column.name)) => 0.35,
                (true, true) => 0.35,
                (true, false) => 0.55,
                (false, _) => {
                    if is_id {
                        0.85
                    } else {
                        1.0
                    }
                }
            };
            reading = reading.split_by(
                column.spelt_alike(at),
                if order.is_some() { Order::Ranked } else { Order::None },
                interest,
                levels,
            );
            reading.name_calendar_levels();
        }
        if is_entity {
            reading.entity = Some((at.expr(), codes, values.len()));
        } else if reading.dimension.as_ref().is_some_and(|it| it.interest == 1.0) {
            self.add_rates(&mut reading, at, column);
        }
        reading
    }

    fn add_rates(&self, reading: &mut Reading, at: &ColumnRef, column: &Column) {
        let Some(dimension) = reading.dimension.as_ref().filter(|it| it.part.is_none()) else { return };
        let levels: Vec<(Value, usize)> = dimension.levels.iter().map(|it| (it.value.clone(), it.rows)).collect();
        let is_flag = dimension.is_yes_or_no();
        let is_yes = |event: &Value| names::is_yes(event) && (is_flag || event.as_f64().is_none());
        let (importance, is_ranked) = (self.importance(at, column), dimension.order == Order::Ranked);
        let mut add = |level: usize, importance: f64| {
            let event = &levels[level].0;
            let more_is_better =
                Event::of(&column.name, event).map(|event| event.is_good).filter(|_| column.role == Role::Outcome);
            let label = match more_is_better {
                None if !is_yes(event)
                    && (event.to_string().len() <= 3
                        || !crate::words::is_telling(&event.to_string())
                        || !crate::words::names_a_sort(&reading.variable.name)
                        || crate::words::is_blank(&event.to_string())) =>
                {
                    crate::words::share_with(&reading.variable.name, &event.to_string())
                }
                None if !is_yes(event) => format!("{} share", crate::words::unnumbered(&event.to_string())),
                None if reading.variable.name.starts_with('“') || reading.variable.name.ends_with("status") => {
                    crate::words::share_with(&reading.variable.name, &event.to_string())
                }
                None => flag_name(column, event),
                Some(_) => names::rate_name(&column.name, event),
            };
            reading.with_rate(&[level], label, more_is_better, importance);
        };
        let event = levels.iter().position(|(value, _)| Some(value) == column.event.as_ref());
        let none = levels.iter().position(|(value, _)| names::is_no(value));
        match (event, none, Event::named(&column.name)) {
            (Some(event), ..) => {
                add(event, importance);
                // A status with a good end and a bad one has two rates worth knowing.
                let is_good = |level: usize| Event::of(&column.name, &levels[level].0).map(|event| event.is_good);
                let opposite =
                    (0..levels.len()).find(|&other| is_good(other).is_some_and(|it| Some(!it) == is_good(event)));
                // So has one that can go wrong in two ways.
                let second = || (0..levels.len()).find(|&other| other != event && is_good(other) == Some(false));
                let other = opposite.or_else(second).filter(|_| levels.len() > 2);
                other.into_iter().for_each(|level| add(level, importance * 0.9));
            }
            (None, Some(none), Some((_, named))) if column.role == Role::Outcome => {
                let others: Vec<usize> = (0..levels.len()).filter(|&level| level != none).collect();
                reading.with_rate(&others, format!("{} rate", named.noun), Some(named.is_good), importance * 0.85);
            }
            _ if at.table == self.table.name
                && (levels.len() <= 6 || importance > 0.0 || self.targets.contains(at)) =>
            {
                let mut largest: Vec<usize> = (0..levels.len()).collect();
                largest.sort_by_key(|&level| usize::MAX - levels[level].1);
                // Of a scale, the ends tell the most.
                if is_ranked {
                    largest = vec![levels.len() - 1, 0];
                }
                // `>50K` is what `<=50K` is the lack of.
                largest.sort_by_key(|&level| levels.len() > 2 || !levels[level].0.to_string().starts_with('>'));
                let shown = if levels.len() == 2 { 1 } else { 4 };
                let least =
                    if has_only_categories(self.table) { CATEGORY_AMONG_CATEGORIES } else { CATEGORY_AS_TARGET };
                // The larger groups come first, and the simpler columns.
                let terms = names::terms(&column.name);
                let is_trait = hints::DESCRIPTIVE.has_any(&terms) || (!is_ranked && hints::TRAITS.has_any(&terms));
                let least = if is_trait { 0.7 * least } else { least };
                // Nothing in a table brings about where a row is from.
                let least = if terms.last().is_some_and(|last| WHEREABOUTS.has(last)) { 0.4 * least } else { least };
                let worth = |place: usize| importance.max(least) * 0.99_f64.powi((place + levels.len() - 2) as i32);
                largest.into_iter().take(shown).enumerate().for_each(|(place, level)| add(level, worth(place)));
            }
            _ => {}
        }
    }
}

/// Hardly anything happens only between midnight and six, and many things take that long.
fn is_a_stopwatch(column: &Column) -> bool {
    column.stats.as_ref().is_some_and(|stats| stats.distinct >= 20 && stats.max.to_string().as_str() < "06:00")
}

/// What the share of rows with a plain flag is called: `switch rate`, `share released`, `share with insurance`.
fn flag_name(column: &Column, event: &Value) -> String {
    let name = names::rate_name(&column.name, event);
    match name.strip_suffix(" share") {
        Some(word) if crate::words::is_adjective(word) => format!("share {word}"),
        Some(word) if word.len() == 1 || WordList("target label class").has(word) => format!("rate of {word}"),
        Some(word) if hints::ACTIONS.has(word) => format!("{word} rate"),
        Some(thing) if crate::words::is_possession(thing) => format!("share with {thing}"),
        _ => name,
    }
}

/// Where no name says what a table is about, one of a few flags is likelier to be its point than any number. Many flags
/// are a list of features.
fn open_flag(table: &Table) -> f64 {
    let prominences = table.columns.iter().map(|column| (column.event.is_some(), roles::prominence(table, column)));
    let open: Vec<(bool, f64)> = prominences.filter(|(_, it)| *it >= roles::GENERIC_FLAG).collect();
    let has_named = open.iter().any(|(_, prominence)| *prominence >= 0.55);
    match (open.iter().filter(|(is_flag, _)| *is_flag).count(), has_named) {
        (1..=4, false) if has_only_categories(table) => CATEGORY_AMONG_CATEGORIES,
        (1, false) => 0.44,
        (2..=4, false) => 0.32,
        (1, true) => 0.35,
        _ => 0.0,
    }
}

fn has_only_categories(table: &Table) -> bool {
    !table.columns.iter().any(|it| matches!(it.role, Role::Amount | Role::Level | Role::Time))
}

fn shared_prefix(table: &Table) -> String {
    let names: Vec<String> = table.columns.iter().map(|column| names::spoken(&column.name)).collect();
    let Some(first) = names.first().filter(|_| names.len() >= 4) else { return String::new() };
    let is_shared = |prefix: &&str| {
        names.iter().all(|name| name.strip_prefix(*prefix).is_some_and(|rest| rest.starts_with(char::is_alphabetic)))
    };
    first.rmatch_indices(' ').map(|(at, _)| &first[..=at]).find(is_shared).unwrap_or_default().to_owned()
}

impl Reading {
    pub fn calendar_part(self, part: Part, expr: Expr, interest: f64, frame: &Frame) -> Option<Self> {
        let levels = Levels::of_numbers(&evaluate(&expr, frame)?, Type::Integer);
        let is_cycle = matches!(part, Part::Month | Part::Weekday | Part::Quarter) && !levels.is_binned;
        // Which day a weekday's number stands for differs from one source to the next, unless it is computed here.
        let names = match part {
            Part::Month if is_cycle => &calendar::MONTHS[..],
            Part::Weekday if is_cycle && matches!(expr, Expr::Part(..)) => &calendar::WEEKDAYS[..],
            _ => &[],
        };
        let mut reading = self.split_by(expr, if is_cycle { Order::Ranked } else { Order::Numeric }, interest, levels);
        let dimension = reading.dimension.as_mut()?;
        dimension.part = Some(part).filter(|_| !names.is_empty() || !matches!(part, Part::Month | Part::Weekday));
        for level in &mut dimension.levels {
            if let Some(name) = level.value.as_f64().and_then(|number| names.get((number as usize).wrapping_sub(1))) {
                level.label = (*name).into();
            }
        }
        Some(reading)
    }

    /// Marks a column of the names of months or weekdays as that part of the calendar.
    fn name_calendar_levels(&mut self) {
        let Some(dimension) = &mut self.dimension else { return };
        let labels: Vec<String> = dimension.levels.iter().map(|level| level.label.clone()).collect();
        let Some((part, places)) = roles::calendar_names(&labels).filter(|_| dimension.order == Order::Ranked) else {
            return;
        };
        let names = if part == Part::Month { &calendar::MONTHS[..] } else { &calendar::WEEKDAYS[..] };
        dimension.levels.iter_mut().zip(places).for_each(|(level, place)| level.label = names[place].into());
        dimension.part = Some(part);
    }
}
