//! Plans that split a change into parts that add up to it.
//!
//! A mean is the sum over the groups of weight times rate. Its change is then a mix part, the change of each weight
//! times how far that group's rate lies from the usual, and a rate part, the change of each rate times its weight. Both
//! are taken midway between the two periods, which leaves no remainder. A total is a number of rows times a mean.

use vouch_query::plan::{Aggregate, Function, Operator};
use vouch_query::{Expr, Plan, Unit, Value};

use crate::series::contrast::Breakdown;
use crate::series::track::{DIFFERENCE, Pair, Split, Track};

pub const VOLUME: &str = "from volume";
pub const MIX: &str = "from mix";
pub const RATE: &str = "from rate";
pub const PART: &str = "part of the change";
pub const SHARE: &str = "share of the change";
pub const WHOLE: &str = "sum of the parts";
pub const OTHERS: &str = "all others";

/// More groups than this make a waterfall hard to read.
const MOST_SHOWN: usize = 8;

/// What a mean is taken over, or what a sum is a sum over. None for any other measure.
pub fn base(track: &Track) -> Option<Expr> {
    match &track.measure.expr {
        Expr::Aggregate { function: Aggregate::Mean | Aggregate::Sum, argument, filter } => {
            Some(Expr::Aggregate { function: Aggregate::Count, argument: argument.clone(), filter: filter.clone() })
        }
        Expr::Arithmetic(_, Operator::Divide, base) if !track.has_parts() && base.is_aggregate() => {
            Some((**base).clone())
        }
        _ => None,
    }
}

/// The split as text, with the groups that moved least taken together.
pub fn shortened(breakdown: &Breakdown, has_parts: bool) -> Split {
    let (by, evidence) = (&breakdown.by, &breakdown.groups.evidence);
    let size = |row: usize| {
        let group = breakdown.groups.at(row);
        if has_parts { group.difference().unwrap_or(0.0).abs() } else { Breakdown::share_of_rows(&group) }
    };
    let mut rows: Vec<usize> = (0..evidence.rows.len()).filter(|&row| !evidence.rows[row][0].is_null()).collect();
    let text = by.expr.clone().call(Function::ToText);
    let expr = if rows.len() > MOST_SHOWN {
        rows.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
        let kept: Vec<Value> = rows[..MOST_SHOWN - 1].iter().map(|&row| evidence.rows[row][0].clone()).collect();
        by.expr.clone().one_of(kept).choose(text, OTHERS)
    } else if rows.len() < evidence.rows.len() {
        text.or_else("(missing)")
    } else {
        by.expr.clone()
    };
    Split { name: by.name.clone(), expr }
}

fn field(name: &str) -> Expr {
    Expr::field(name)
}

/// For each group its two values, its cases in each period, and its parts of the change in the mean.
fn mix_and_rate(track: &Track, pair: &Pair, by: &Split, base: Expr) -> Plan {
    let mut cells = Track { cases: base, ..track.clone() }.pivot(pair, Some(by));
    for (side, stretch) in [("earlier", &pair.earlier), ("later", &pair.later)] {
        let (value, cases) = (stretch.value(), stretch.cases());
        let mean = if track.is_total() { value.clone() / cases.clone() } else { value };
        cells =
            cells.output(format!("{side} mean"), mean, Unit::Plain).output(format!("{side} cases"), cases, Unit::Plain);
    }
    // A group that is there in only one period changes the mix, and no rate.
    let rates =
        [field("earlier mean").or_else(field("later mean")), field("later mean").or_else(field("earlier mean"))];
    let [before, after] = [field("earlier cases"), field("later cases")];
    let overall =
        |cases: &Expr, rate: &Expr| (cases.clone() * rate.clone()).grand_total() / cases.clone().grand_total();
    let usual = (overall(&before, &rates[0]) + overall(&after, &rates[1])) / 2;
    let (weights, [r0, r1]) = ([before.clone().share_of_total(), after.clone().share_of_total()], rates);
    let [w0, w1] = weights;
    let kept = [by.name.as_str(), "earlier mean", "later mean", "earlier cases", "later cases"];
    (kept.into_iter().fold(cells.then(), |plan, name| plan.output(name, field(name), Unit::Plain)))
        .output("usual", usual.clone(), Unit::Plain)
        .output(MIX, (w1.clone() - w0.clone()) * ((r0.clone() + r1.clone()) / 2 - usual), Unit::Plain)
        .output(RATE, (w0 + w1) / 2 * (r1 - r0), Unit::Plain)
}

/// One row for each group with its [`PART`], its [`SHARE`] and any [`WHOLE`], those that did most to move it first.
pub fn by_group(track: &Track, pair: &Pair, by: &Split, rose: bool) -> Plan {
    let (unit, of_part) = (&track.measure.unit, track.measure.unit.of_a_difference());
    let (plan, part) =
        match base(track).filter(|_| !track.has_parts()) {
            Some(base) => {
                let plan = (mix_and_rate(track, pair, by, base).then().output(&by.name, field(&by.name), Unit::Label))
                    .output(&pair.earlier.label, field("earlier mean"), unit.clone())
                    .output(&pair.later.label, field("later mean"), unit.clone())
                    .output(MIX, field(MIX), of_part.clone())
                    .output(RATE, field(RATE), of_part.clone());
                (plan, (field(MIX) + field(RATE)).or_else(0))
            }
            None => {
                let [earlier, later] = [&pair.earlier, &pair.later].map(|stretch| {
                    if track.has_parts() && !track.is_total() { stretch.value().or_else(0) } else { stretch.value() }
                });
                let plan = (track.pivot(pair, Some(by)).output(&pair.earlier.label, earlier.clone(), unit.clone()))
                    .output(&pair.later.label, later.clone(), unit.clone());
                (plan, later - earlier)
            }
        };
    let mut plan =
        (plan.output(PART, part.clone(), of_part.clone())).output(SHARE, part.clone().share_of_total(), Unit::Share);
    if track.has_parts() || base(track).is_some() {
        plan = plan.output(WHOLE, part.grand_total(), of_part);
    }
    if matches!(by.expr, Expr::Case(..)) {
        plan = plan.ascending(field(&by.name).equals(OTHERS).choose(1, 0));
    }
    if rose { plan.descending(field(PART)) } else { plan.ascending(field(PART)) }
}

/// One row with the [`MIX`] and the [`RATE`] parts, of a total the [`VOLUME`] part too, and their sum.
pub fn by_cause(track: &Track, pair: &Pair, by: &Split) -> Option<Plan> {
    let (plan, unit) = (mix_and_rate(track, pair, by, base(track)?).then(), track.measure.unit.of_a_difference());
    let [before, after] = ["earlier cases", "later cases"].map(|name| field(name).sum());
    let mut parts = [MIX, RATE].map(|name| (name, field(name).sum())).to_vec();
    if track.is_total() {
        let cases = (before.clone() + after.clone()) / 2;
        parts = parts.into_iter().map(|(name, part)| (name, part * cases.clone())).collect();
        parts.insert(0, (VOLUME, (after - before) * field("usual").max()));
    }
    let sum = parts.iter().map(|(_, part)| part.clone()).reduce(|sum, part| sum + part)?;
    Some(
        parts
            .into_iter()
            .chain([(DIFFERENCE, sum)])
            .fold(plan, |plan, (name, part)| plan.output(name, part, unit.clone())),
    )
}
