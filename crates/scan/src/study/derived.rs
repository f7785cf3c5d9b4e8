//! The measures that an analyst would add: durations, ages, line totals and ratios.

use itertools::Itertools;
use vouch_query::names::{self, Event, WordList};
use vouch_query::roles::hints;
use vouch_query::{Column, ColumnRef, Role, Type, Unit};

use super::columns::{Reader, Reading};
use super::evaluate::evaluate;
use super::levels::Levels;
use super::{Measure, Nature, Order, TimeAxis};
use crate::stats;

/// Two dates belong together when this share of rows has them in order. The rest are errors of entry.
const IN_ORDER: f64 = 0.85;
/// What usually lasts more days than this is a membership or a contract.
pub(crate) const LIFE: f64 = 45.0;
const MOST_DURATIONS: usize = 3;
const MOST_RATES: usize = 4;
const MOST_COUNTS: usize = 12;
/// The importance of an event that only a code records.
const CODED_EVENT: f64 = 0.55;
/// The first rows are a fair sample, and this many show whether two columns belong together.
const ROWS_COMPARED: usize = 2_000;

const BOOKKEEPING: WordList = WordList("updated update modified edited loaded synced exported extracted period");
const PROMISED: WordList = WordList("promised due expected scheduled estimated planned required deadline commit eta");
/// What a row may well do without.
const OPTIONAL: WordList = WordList(
    "coupon promo promotion voucher discount offer campaign referral referrer affiliate partner agent broker company \
     po contract warranty loyalty membership sponsor guarantor attachment receipt assignee owner",
);
pub(super) const BIRTH: WordList = WordList("birth born dob birthday");
const MOMENT: WordList = WordList("date of at on time timestamp datetime ts utc");
/// The step that a later date records, and the verb for the time that it takes.
const STEPS: [(&str, &str); 10] = [
    ("closed close", "close"),
    ("resolved resolution", "resolve"),
    ("ship shipped shipping dispatched", "ship"),
    ("delivered delivery", "deliver"),
    ("processed", "process"),
    ("paid payment", "pay"),
    ("completed completion finished", "complete"),
    ("approved approval", "approve"),
    ("response responded reply", "respond"),
    ("received", "receive"),
];

pub(super) fn durations(reader: &Reader, axis: Option<&TimeAxis>) -> Vec<Reading> {
    let is_date =
        |at: &ColumnRef| reader.catalog.column(at).is_some_and(|it| it.role == Role::Time && it.ty.is_moment());
    let is_named = |at: &ColumnRef, words: WordList| words.has_any(&names::terms(&at.column));
    let dates = reader.frame.columns.iter().map(|it| &it.source).filter(|at| is_date(at) && !is_named(at, BOOKKEEPING));
    let (births, mut dates): (Vec<_>, Vec<_>) =
        dates.filter(|at| at.table == reader.table.name).partition(|at| is_named(at, BIRTH));
    let promised: Vec<_> = dates.extract_if(.., |at| is_named(at, PROMISED)).collect();
    // Each date is measured from the main one where it can be.
    dates.sort_by_key(|at| axis.is_none_or(|axis| !axis.sources.contains(at)));
    dates.truncate(2 * MOST_DURATIONS);
    let pairs = dates.iter().copied().array_combinations();
    let spans = pairs.filter_map(|[a, b]| duration(reader, a, b).or_else(|| duration(reader, b, a)));
    let age = births.first().zip(dates.first()).and_then(|(birth, date)| {
        let years = birth.expr().days_until(date.expr()) / 365.25;
        let values = evaluate(&years, reader.frame)?;
        let reading = Reading::new(format!("age at {}", reader.name_of(date)), vec![(*birth).clone()]);
        Some(reading.measuring(years, Nature::Level, Unit::Named("years".into()), 0.0, values))
    });
    let lateness = promised
        .first()
        .zip(dates.get(1..).and_then(<[_]>::last))
        .and_then(|(promised, done)| lateness(reader, promised, done));
    spans.take(MOST_DURATIONS).chain(lateness).chain(age).collect()
}

/// Where the table has a column with the same length of time, that column is the duration.
pub(super) fn add_unless_known(duration: Reading, readings: &mut Vec<Reading>) {
    let Some(derived) = duration.measures.first().filter(|it| it.is_duration()) else {
        return readings.push(duration);
    };
    let rows = derived.values.len().min(ROWS_COMPARED);
    let known = |it: &Measure| it.values.iter().filter(|value| !value.is_nan()).count();
    let is_same = |it: &&mut Measure| {
        it.sources.len() == 1
            && it.importance > 0.0
            && known(it) == known(derived)
            && stats::correlation(&it.values[..rows], &derived.values[..rows]) > 0.9995
    };
    match readings.iter_mut().flat_map(|it| &mut it.measures).find(is_same) {
        Some(own) => {
            (own.nature, own.importance) = (derived.nature.clone(), own.importance.max(derived.importance + 0.01));
            own.more_is_better = own.more_is_better.or(derived.more_is_better);
        }
        None => readings.push(duration),
    }
}

/// The days by which a promised date was missed, which are negative where it was beaten.
fn lateness(reader: &Reader, promised: &ColumnRef, done: &ColumnRef) -> Option<Reading> {
    let days = promised.expr().days_until(done.expr());
    let values = evaluate(&days, reader.frame)?;
    let [first, last] = [promised, done].map(|at| evaluate(&at.expr(), reader.frame));
    if stats::correlation(&first?, &last?) < 0.9 {
        return None;
    }
    let reading =
        Reading::new(format!("delay past the {}", reader.name_of(promised)), vec![promised.clone(), done.clone()]);
    let mut reading =
        reading.measuring(days, Nature::Duration { correlated: true }, Unit::Named("days".into()), 0.66, values);
    reading.measures.first_mut()?.more_is_better = Some(false);
    Some(reading)
}

fn duration(reader: &Reader, start: &ColumnRef, end: &ColumnRef) -> Option<Reading> {
    let days = start.expr().days_until(end.expr());
    let values = evaluate(&days, reader.frame)?;
    let sample = stats::sorted(values.iter().copied().filter(|days| !days.is_nan()).take(ROWS_COMPARED));
    let in_order = sample.iter().filter(|days| **days >= 0.0).count();
    if sample.len() < 10 || (in_order as f64) < IN_ORDER * sample.len() as f64 || stats::quantile(&sample, 0.9) <= 0.0 {
        return None;
    }
    let (scale, unit) = match stats::quantile(&sample, 0.75) {
        days if days > 0.0 && days < 0.1 => (1_440, "minutes"),
        days if days > 0.0 && days < 2.0 && days.fract() != 0.0 => (24, "hours"),
        _ => (1, "days"),
    };
    let [first, last] = [start, end].map(|at| evaluate(&at.expr(), reader.frame));
    // Where most rows have not ended, those that started late can only show the quick ones.
    let have_ended = 2 * values.iter().filter(|days| !days.is_nan()).count() > values.len();
    let correlated = have_ended && stats::correlation(&first?, &last?) > 0.6;
    let step = |at: &ColumnRef| names::terms(&at.column).into_iter().filter(|term| !MOMENT.has(term)).join(" ");
    let (from, to) = (step(start), step(end));
    // `Date` and `Date UTC` are one moment.
    if from == to && names::terms(&start.column) != names::terms(&end.column) && stats::quantile(&sample, 0.99) <= 1.0 {
        return None;
    }
    let verb = STEPS.iter().find(|(forms, _)| WordList(forms).has(&to)).map(|(_, verb)| verb);
    let follows_a_step = STEPS.iter().any(|(forms, _)| WordList(forms).has(&from));
    let name = match verb {
        Some(verb) if !follows_a_step => format!("time to {verb}"),
        _ if from.starts_with("start") && ["end", "ended", "stop"].contains(&to.as_str()) => "duration".into(),
        _ if from.is_empty() || to.is_empty() => {
            format!("time from {} to {}", reader.name_of(start), reader.name_of(end))
        }
        _ => format!("time from {from} to {to}"),
    };
    let expr = if scale == 1 { days } else { days * scale };
    let values = values.into_iter().map(|days| days * f64::from(scale)).collect();
    let is_asked = reader.targets.contains(end);
    let importance = match () {
        () if is_asked => 0.65,
        // Of lives that mostly go on, those that have ended are the short ones, and the newer the shorter.
        () if !have_ended && stats::quantile(&sample, 0.5) > LIFE => 0.0,
        // The days between any two dates are seldom what a table is about.
        () if verb.is_none() && scale == 1 => 0.45,
        () if correlated || in_order == sample.len() => 0.65,
        () => 0.4,
    };
    let reading = Reading::new(name, vec![start.clone(), end.clone()]);
    let mut reading =
        reading.measuring(expr, Nature::Duration { correlated }, Unit::Named(unit.into()), importance, values);
    reading.measures.first_mut()?.more_is_better = verb.map(|_| false);
    Some(reading)
}

/// Whether a cell is filled, where an empty one means that there is none: a coupon, a purchase order.
pub(super) fn presences(reader: &Reader) -> Vec<Reading> {
    let is_optional = |column: &&Column| {
        let empty = column.stats.as_ref().map_or(0.0, |stats| stats.missing as f64 / stats.rows as f64);
        let is_label = matches!(column.role, Role::Category | Role::Entity | Role::Identifier | Role::Constant);
        // A box is ticked with an `x`, or left empty.
        let is_a_tick = column.role == Role::Constant
            && column
                .stats
                .as_ref()
                .is_some_and(|it| names::is_yes(&it.min) || it.min.to_string().eq_ignore_ascii_case("x"));
        let is_optional = (0.05..0.95).contains(&empty) && (is_a_tick || OPTIONAL.has_any(&names::terms(&column.name)));
        is_label && (is_optional || ((0.5..0.995).contains(&empty) && coded_event(column).is_some()))
    };
    let read = |column: &Column| {
        let at = ColumnRef::new(&reader.table.name, &column.name);
        let expr = at.expr().present().indicator();
        let levels = Levels::of_numbers(&evaluate(&expr, reader.frame)?, Type::Integer);
        let mut reading =
            Reading::new(format!("has {}", reader.name_of(&at)), vec![at]).split_by(expr, Order::None, 1.0, levels);
        if let Some(event) = coded_event(column) {
            reading.with_rate(&[1], format!("{} rate", event.noun), Some(false), CODED_EVENT);
        }
        Some(reading)
    };
    reader.table.columns.iter().filter(is_optional).filter_map(read).filter(|it| it.dimension.is_some()).collect()
}

/// What went wrong, in a column such as `fault code` that is filled only when something did.
fn coded_event(column: &Column) -> Option<Event> {
    let [what, how] = &names::terms(&column.name)[..] else { return None };
    let event = Event::named(what).map(|(_, event)| event);
    event.filter(|event| !event.is_good && WordList("code reason type").has(how))
}

/// Quantity times price, in a table that has both and no total.
pub(super) fn line_total(reader: &Reader, readings: &[Reading]) -> Option<Reading> {
    let measures = || readings.iter().flat_map(|reading| &reading.measures);
    let is_total = |it: &&Measure| {
        it.nature == Nature::Amount && it.is_named(WordList("revenue sales total amount value subtotal"))
    };
    let is_quantity = |it: &&Column| {
        it.ty.is_number() && matches!(&names::terms(&it.name)[..], [only] if only == "quantity" || only == "units")
    };
    let quantity = ColumnRef::new(&reader.table.name, &reader.table.columns.iter().find(is_quantity)?.name);
    let price =
        measures().find(|it| it.nature == Nature::Level && it.importance > 0.0 && it.is_named(WordList("price")))?;
    let expr = quantity.expr() * price.expr.clone();
    let values = evaluate(&expr, reader.frame).filter(|_| !measures().any(|it| is_total(&it)))?;
    let reading = Reading::new(
        format!("{} value", reader.table.row_noun).replace("row ", "line "),
        [&price.sources[..], &[quantity]].concat(),
    );
    Some(reading.measuring(expr, Nature::Amount, price.unit.clone(), 0.8, values))
}

const TRIALS: WordList = WordList("total n trials size tested exposed");
const EVENTS: WordList = WordList("events cases successes incidence correct positive responses resp dead y r d x");
/// What other things are counted against.
const TRAFFIC: WordList = WordList("users sessions visitors views impressions");

/// What is divided, what it is divided by, and what the result is called if not after those two.
const KNOWN_RATIOS: [(WordList, WordList, &str); 5] = [
    (WordList("actual actuals spent spend"), WordList("budget budgeted planned"), ""),
    (WordList("actual actuals sales revenue bookings"), WordList("target quota"), "attainment of target"),
    (WordList("profit"), WordList("sales revenue turnover"), "profit margin"),
    (WordList("tip"), WordList("bill fare"), "tip as a share of the bill"),
    (WordList("revenue sales"), WordList("spend spent"), "return on spend"),
];

/// A count that grows with the size of its row is compared for each unit of that size: claims for each policy holder.
pub(super) fn ratios(readings: &mut [Reading]) -> Vec<Reading> {
    let amounts: Vec<&Measure> =
        readings.iter().flat_map(|it| &it.measures).filter(|it| it.nature == Nature::Amount).collect();
    let known = KNOWN_RATIOS.iter().filter_map(|(of, per, name)| {
        let named = |words: WordList| amounts.iter().filter(|it| it.is_named(words)).min_by_key(|it| it.name.len());
        // Actual days are no share of a budget in dollars.
        let (of, per) = (named(*of)?, named(*per)?);
        if per.is_named(hints::SECONDARY) && !(0.1..10.0).contains(&(of.total() / per.total())) {
            return None;
        }
        let (unit, importance) = match *name {
            "return on spend" => (Unit::Times, 0.9),
            _ if per.is_named(hints::SECONDARY) => (Unit::Share, 0.95),
            _ => (Unit::Share, of.importance * 0.75),
        };
        let name = if name.is_empty() { format!("{} as a share of {}", of.name, per.name) } else { (*name).into() };
        (of.sources != per.sources).then(|| ratio(of, per, name, unit, importance))
    });
    let mut ratios: Vec<Reading> = known.collect();
    let mut outgrown = Vec::new();
    if let Some((events, trials)) = events_of_trials(readings) {
        let name = format!("{} as a share of {}", events.name, trials.name);
        ratios.push(ratio(events, trials, name, Unit::Share, 1.3 * events.importance.max(trials.importance)));
        outgrown.extend([events.sources.clone(), trials.sources.clone()]);
    }
    let population = amounts.iter().any(|it| it.is_population());
    let counts = readings
        .iter()
        .flat_map(|it| &it.measures)
        .filter(|it| !it.is_flag() && it.importance > 0.0 && !it.name.starts_with("pop") && !it.is_population());
    let counts = counts.filter(|it| {
        let is_whole = it.values.iter().take(ROWS_COMPARED).all(|it| it.is_nan() || it.fract() == 0.0);
        is_whole
            && (population || (it.nature == Nature::Amount && it.is_named(hints::RESULTS) && !it.is_named(TRAFFIC)))
    });
    for of in counts
        .sorted_by(|a, b| b.importance.total_cmp(&a.importance).then(a.name.len().cmp(&b.name.len())))
        .take(MOST_COUNTS)
    {
        // Infant deaths are no share of adult deaths.
        let is_a_sibling = |per: &Measure| {
            let noun = format!(" {}", names::plural(&unit_of(per)));
            let state = per.name.rsplit(' ').next().filter(|last| last.ends_with("ed") && of.name.ends_with(last));
            (of.name.contains(&noun) && per.name.contains(&noun) && !per.is_named(WordList("total all")))
                || (state.is_some() && per.more_is_better == Some(false))
        };
        let is_base = |per: &&&Measure| if population { per.is_population() } else { !is_a_sibling(per) };
        let fits = amounts.iter().filter(is_base).filter_map(|per| Some((exposure(of, per)?, per)));
        if let Some((_, per)) = fits.max_by(|a, b| a.0.total_cmp(&b.0)) {
            ratios.extend((outgrown.len() < 2 * MOST_RATES).then(|| rate(of, per)));
            outgrown.extend([of.sources.clone(), per.sources.clone()]);
        }
    }
    for size in readings.iter_mut().filter(|reading| outgrown.contains(&reading.variable.sources)) {
        size.measures.iter_mut().for_each(|measure| measure.importance *= 0.5);
        size.dimension.iter_mut().for_each(|dimension| dimension.interest *= 0.6);
    }
    // Two rules may divide the same two columns.
    ratios.into_iter().unique_by(|it| it.variable.sources.clone()).collect()
}

/// In a table of groups, the one count of events that is out of a plain `total` or `n`.
fn events_of_trials(readings: &[Reading]) -> Option<(&Measure, &Measure)> {
    let is_a_count = |it: &&Measure| it.values.iter().all(|it| it.is_nan() || (it.fract() == 0.0 && *it >= 0.0));
    let measures = || readings.iter().flat_map(|it| &it.measures).filter(|it| !it.is_flag());
    let trials = measures().filter(|it| TRIALS.has(&it.name)).filter(is_a_count).exactly_one().ok()?;
    let is_out_of_them = |it: &&Measure| {
        (EVENTS.has(&it.name) || (it.is_named(hints::RESULTS) && it.more_is_better == Some(false)))
            && !it.values.iter().zip(&trials.values).any(|(events, trials)| events > trials)
            // A total that dwarfs them is more likely a sum of money.
            && it.total() >= 0.01 * trials.total()
    };
    Some((measures().filter(is_out_of_them).filter(is_a_count).exactly_one().ok()?, trials))
}

/// A count for so many of its chances that it is a number which people would say: `defects per 100 units`.
fn rate(of: &Measure, per: &Measure) -> Reading {
    let (units, importance) = (names::plural(&unit_of(per)), 1.3 * of.importance);
    if of.name.split(' ').any(|word| word == units) {
        return ratio(of, per, format!("{} as a share of {}", of.name, per.name), Unit::Share, importance);
    }
    let (scale, base) = match of.total() / per.total() {
        share if share < if per.is_population() { 0.02 } else { 0.001 } => (100_000, format!("100,000 {units}")),
        ..0.3 => (100, format!("100 {units}")),
        _ => return ratio(of, per, format!("{} per {}", of.name, unit_of(per)), Unit::Plain, importance),
    };
    let values = per.values.iter().map(|value| value / f64::from(scale)).collect();
    let per = Measure { expr: per.expr.clone() / scale, values, ..per.clone() };
    ratio(of, &per, format!("{} per {base}", of.name), Unit::Plain, importance)
}

/// `unit` for `units produced`.
fn unit_of(count: &Measure) -> String {
    match count.name.split(' ').find(|word| names::is_plural(word)) {
        Some(things) => names::singular(things),
        None if count.is_named(WordList("population")) => "person".into(),
        None => "unit".into(),
    }
}

/// How closely `of` follows `per`, if `per` is a count of the chances for it to happen.
fn exposure(of: &Measure, per: &Measure) -> Option<f64> {
    let pairs = || of.values.iter().zip(&per.values).take(ROWS_COMPARED).filter(|(a, b)| !a.is_nan() && !b.is_nan());
    let is_money = per.is_named(hints::MONEY) || per.is_named(hints::EARNINGS);
    // A click can lead to a sale. It is no chance to unsubscribe.
    let is_unrelated = per.is_named(WordList("clicks")) && of.more_is_better == Some(false);
    let is_count = !is_money
        && !per.is_named(WordList("days hours minutes seconds opens bounces points yards wins goals runs"))
        && !is_unrelated
        && (per.name.split(' ').any(names::is_plural) || per.is_named(WordList("population exposure quantity")));
    let are_of_one_thing = unit_of(of) == unit_of(per) && of.name.starts_with("number of");
    let fits = is_count
        && !are_of_one_thing
        && of.sources != per.sources
        && pairs().all(|(a, b)| *a >= 0.0 && a.fract() == 0.0 && a <= b);
    let rows = of.scores.len().min(ROWS_COMPARED);
    fits.then(|| stats::correlation(&of.scores[..rows], &per.scores[..rows]))
        .filter(|r| *r > if of.is_named(hints::RESULTS) { 0.3 } else { 0.75 })
}

fn ratio(of: &Measure, per: &Measure, name: String, unit: Unit, importance: f64) -> Reading {
    let values = of.values.iter().zip(&per.values).map(|(a, b)| if *b == 0.0 { f64::NAN } else { a / b }).collect();
    let nature = Nature::Ratio { of: of.expr.clone(), per: per.expr.clone() };
    let reading = Reading::new(name, [&of.sources[..], &per.sources].concat());
    let mut reading = reading.measuring(of.expr.clone() / per.expr.clone(), nature, unit, importance, values);
    reading.measures.iter_mut().for_each(|measure| measure.more_is_better = of.more_is_better);
    reading.dimension.iter_mut().for_each(|dimension| dimension.interest = 0.0);
    reading
}
