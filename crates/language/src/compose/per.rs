//! "Per" names groups, divides by a measure, or takes a total for each thing before the statistic.

use std::rc::Rc;

use vouch_query::plan::{Grain, Part};
use vouch_query::roles::hints;
use vouch_query::{Type, names};

use super::{Composed, Draft, Key, Keyed, Measured, misfit, unclear};
use crate::question::{Facts, Field, Kind, Quantity, Statistic};

/// With more values than this, "revenue per order" asks for an average and not for a list.
const MOST_LISTED: u64 = 200;

impl Measured {
    /// The statistic that is said first, unless it is a total.
    fn outer(&self) -> Option<Statistic> {
        self.term.statistics.first().copied().filter(|statistic| *statistic != Statistic::Sum)
    }

    /// "Average number of orders" and "average total sales" need something to be taken over.
    fn is_nested(&self) -> bool {
        self.outer().is_some() && (self.quantity.is_count() || self.term.statistics.len() > 1)
    }
}

impl Draft<'_> {
    pub(super) fn take_per(&mut self) -> Composed {
        let is_nested = self.measures.iter().any(Measured::is_nested);
        // "How many orders does each customer place on average?"
        let is_unit =
            |key: &Key| is_nested && self.keys.len() == 1 && key.how == Keyed::By && key.field.kind == Kind::Thing;
        let is_ranked = self.question.rank.is_some() && !self.has_subject();
        let pers: Vec<Key> =
            self.keys.iter().filter(|key| !is_ranked && (key.how == Keyed::Per || is_unit(key))).cloned().collect();
        for key in pers {
            self.check_per(&key, is_nested)?;
            let unit = if is_nested { self.whole_date(&key.field)? } else { key.field.clone() };
            let quantities: Vec<Option<Quantity>> =
                self.measures.iter().map(|measured| self.per(measured, &unit, key.place)).collect();
            if quantities.iter().any(Option::is_some) {
                self.keys.retain(|other| other.field != key.field);
            }
            for (measured, quantity) in self.measures.iter_mut().zip(quantities) {
                if let Some(quantity) = quantity {
                    (measured.quantity, measured.is_implied) = (quantity, false);
                    measured.term.statistics.clear();
                }
            }
        }
        match self.measures.iter().filter(|measured| measured.is_nested()).find_map(Measured::outer) {
            Some(outer) => misfit(format!("Say what the {} is taken over, as in “per month”.", outer.name())),
            None => Ok(()),
        }
    }

    /// Stops at a "per" that may divide as well as group, or that would divide by the wrong thing.
    fn check_per(&self, Key { field: key, place, .. }: &Key, is_nested: bool) -> Composed {
        let name = &key.name;
        let is_undated_day = key.ty.is_number() && name == "day" && key.clock.is_none();
        if if is_nested { key.kind == Kind::Part(Part::Weekday) } else { is_undated_day } {
            return unclear(format!("“{name}” does not tell one date from another. Ask “by {name}”."));
        }
        for measured in &self.measures {
            let Some(field) = measured.quantity.field() else { continue };
            let is_coarse =
                self.scope.clock.as_ref().is_some_and(|clock| clock.finest > Grain::Day) && !self.scope.is_series();
            let is_of_periods = matches!(key.kind, Kind::Period(_)) && is_coarse && *place > measured.term.end;
            let is_averaged = measured.term.statistics == [Statistic::Mean] && field.kind == Kind::Amount;
            let is_priced = field.is_money() && key.kind == Kind::Level && !key.is_continuous() && key.counts_things();
            let is_of_groups = measured.term.count && key.kind == Kind::Category && self.keys.len() == 1;
            if ((is_of_periods || is_of_groups) && is_averaged) || is_priced {
                return unclear(format!(
                    "That could be one figure, or one for each value of {name}. For the second, ask “by {name}”."
                ));
            }
            if name == "population" && field.kind == Kind::Level && field.is_money() {
                return misfit(format!("“{}” is no total, so vouch does not divide it by the population.", field.name));
            }
        }
        Ok(())
    }

    /// What a measure becomes per this key. None where the key just names groups.
    fn per(&self, measured: &Measured, key: &Field, place: usize) -> Option<Quantity> {
        let total = |field: &Field| Box::new(Quantity::Of(Statistic::Sum, field.clone()));
        // Where each row is a day, "the average per month" is that of its days; "the average monthly total" is not.
        let is_summed_period =
            matches!(key.kind, Kind::Period(_)) && (place < measured.term.end || !self.scope.is_series());
        let has_other_groups = self.keys.len() > 1 || !self.question.sides.is_empty();
        match (&measured.quantity, measured.outer()) {
            (Quantity::Of(statistic, field), outer) if key.is_continuous() || key.kind == Kind::Amount => {
                let name = format!("{} per {}", field.name, names::singular(&key.name));
                let each = Facts::derived(name, Kind::Level, field.expr.clone() / key.expr.clone(), Type::Decimal);
                let each = Rc::new(Facts { unit: field.unit.clone(), is_inherited: field.is_inherited, ..each });
                // "Average claims per holder" is over all holders, and not over the rows that count them.
                let is_of_things = *statistic == Statistic::Mean
                    && field.kind == Kind::Amount
                    && key.kind == Kind::Amount
                    && hints::RESULTS.has(&field.name);
                let is_of_totals =
                    is_of_things || outer.is_none() && (measured.is_implied || *statistic == Statistic::Sum);
                Some(if is_of_totals {
                    Quantity::Ratio(total(field), total(key))
                } else {
                    Quantity::Of(*statistic, each)
                })
            }
            (each, Some(outer)) if measured.is_nested() => {
                Some(Quantity::Per(outer, Box::new(each.clone()), key.clone()))
            }
            (same @ Quantity::Of(..), Some(_)) if key.tells_rows_apart() && key.kind == Kind::Thing => {
                Some(same.clone())
            }
            (Quantity::Of(Statistic::Mean | Statistic::Median, field), Some(outer))
                if field.kind == Kind::Amount && (key.kind == Kind::Thing || is_summed_period) =>
            {
                Some(Quantity::Per(outer, total(field), key.clone()))
            }
            (Quantity::Of(Statistic::Sum, field), None)
                if measured.is_implied
                    && key.kind == Kind::Thing
                    && (has_other_groups || key.distinct > MOST_LISTED) =>
            {
                Some(Quantity::Per(Statistic::Mean, total(field), key.clone()))
            }
            _ => None,
        }
    }
}
