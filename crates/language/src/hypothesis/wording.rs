//! What a hypothesis's measure and sets are called.

use vouch_query::plan::Comparison;
use vouch_query::roles::hints::EARNINGS;
use vouch_query::{Supposed, names};

use super::sides::Sides;
use crate::question::{Bound, Cases, Kind, Quantity, Statistic, Test};
use crate::scope::Scope;

pub fn measure(scope: &Scope, quantity: &Quantity) -> String {
    let is_vague = scope.cases().noun == "row" && scope.catalog.tables.len() > 1;
    let cases = if is_vague { Cases { noun: scope.noun(), ..scope.cases() } } else { scope.cases() };
    match quantity {
        Quantity::Of(Statistic::Mean, field) if scope.counts_children(field) => {
            format!("{} per {}", field.name, scope.noun())
        }
        Quantity::Share(_, event)
            if !quantity.name(&cases).ends_with(" rate")
                && let Some(having) = having(event) =>
        {
            format!("share of {} {having}", cases.plural())
        }
        Quantity::Of(Statistic::Mean, field)
            if field.kind == Kind::Amount && EARNINGS.has_any(&names::words(&field.name)) && cases.noun != "row" =>
        {
            format!("{} per {}", quantity.name(&cases), cases.noun)
        }
        _ => quantity.name(&cases),
    }
}

/// The names of two sets. The second is `the rest` where it has no better name.
pub fn sets(scope: &Scope, first: &Test, second: &Test) -> [String; 2] {
    let name = |test: &Test| match having(test) {
        Some(having) if !test.is_event() => format!("those {having}"),
        _ => test.label(),
    };
    let other = || {
        let Test::Is(field, own) = first else { return None };
        let values = &scope.stats(field).filter(|stats| stats.distinct == 2)?.common;
        values.iter().find(|(value, _)| !own.contains(value)).map(|(value, _)| field.label(value))
    };
    let is_the_rest = *second == first.clone().negated() && !second.is_event();
    [name(first), if is_the_rest { other().unwrap_or_else(|| "the rest".into()) } else { name(second) }]
}

pub fn sides(scope: &Scope, sides: &Sides, supposed: Supposed) -> String {
    let end = if supposed == Supposed::Lower { "lowest" } else { "highest" };
    match sides {
        Sides::Named(first, second) => sets(scope, first, second).join(" against "),
        Sides::AgainstNext(own, key) => format!("{} against the {end} other {}", own.label(), key.name),
        Sides::Ends(key) => format!("the highest {} against the lowest", key.name),
    }
}

/// `with no orders`, `with a review`.
fn having(test: &Test) -> Option<String> {
    let field = test.field()?;
    if let Some(thing) = field.name.strip_prefix("has ") {
        let has_one = test.set_flag().is_some();
        return Some(format!("with {}", if has_one { names::with_article(thing) } else { format!("no {thing}") }));
    }
    let things = Some(field.name.trim_start_matches("number of ")).filter(|things| names::is_plural(things))?;
    let some = Test::Compare(field.clone(), Comparison::Greater, Bound::Number(0.0));
    let has_some = *test == some || *test == some.clone().negated().negated();
    (has_some || *test == some.negated()).then(|| format!("with {}{things}", if has_some { "" } else { "no " }))
}
