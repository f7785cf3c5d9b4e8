//! A question in vouch's own words, so that the user can see how it was read.

use itertools::Itertools;
use vouch_evidence::Sentence;

use super::{
    Gauge, Intent, Kind, Places, Quantity, Question, Rank, Test, Threshold, comparison_name, number_name, ordinal,
};

/// `a`, `a and b`, `a, b and c`.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    Sentence::list(items).to_string()
}

impl Rank {
    pub fn word(self) -> &'static str {
        if self.is_descending { "highest" } else { "lowest" }
    }

    /// `highest`, `3rd lowest`, `5 highest`.
    pub fn name(self) -> String {
        match self.places {
            Places::At(1) => self.word().into(),
            Places::At(place) => format!("{} {}", ordinal(place as f64), self.word()),
            Places::First(count) => format!("{count} {}", self.word()),
        }
    }
}

impl Question {
    pub(crate) fn reading(&self) -> String {
        let measures = list(self.measures.iter().map(|measure| self.defined(measure)));
        let measures = if measures.is_empty() { "the main measure".into() } else { measures };
        let side = |place: usize| self.sides.get(place).map(Test::label).unwrap_or_default();
        let gauged = |gauge: &Gauge| if *gauge == Gauge::Percent { "growth" } else { "change" };
        let mut parts = vec![match &self.intent {
            Intent::Summary => measures,
            Intent::Values => {
                format!("each {}, with its {measures}", list(self.groups.iter().map(|key| key.name.clone())))
            }
            Intent::Rows { by: Some(by), .. } => format!("{} by {}", self.cases.plural(), by.name),
            Intent::Rows { .. } => format!("a list of {}", self.cases.plural()),
            Intent::Difference => format!("{measures} for {} less that for {}", side(0), side(1)),
            Intent::Ratio => format!("{measures} for {} over that for {}", side(0), side(1)),
            Intent::Change(gauge) => format!("{} in {measures} from {} to {}", gauged(gauge), side(0), side(1)),
            Intent::Steps(gauge) if self.rank.is_some() && self.groups.len() > 1 => {
                format!("average period-on-period {} in {measures}", gauged(gauge))
            }
            Intent::Steps(gauge) => format!("period-on-period {} in {measures}", gauged(gauge)),
            Intent::RunningTotal => format!("running {measures}"),
            Intent::Distribution(field, _) => format!("the distribution of {}", field.name),
            Intent::Relation(y, x) => format!("Pearson's correlation of {} with {}", y.name, x.name),
            Intent::Trend => format!("the trend in {measures}"),
            Intent::Anomalies => format!("{} that stand out from their peers", self.cases.plural()),
            Intent::Why => format!("why {measures} changed"),
            Intent::Report => format!("a report on {measures}"),
        }];
        let key_name = |key: &super::Field| match (&key.clock, key.kind) {
            (Some(clock), Kind::Period(_))
                if key.column.is_none() && clock.year.is_none() && key.name != clock.name =>
            {
                format!("{} of {}", key.name, clock.name)
            }
            _ => key.name.clone(),
        };
        if !self.groups.is_empty() && self.intent != Intent::Values {
            parts[0] += &format!(" by {}", list(self.groups.iter().map(key_name)));
        }
        if !self.sides.is_empty() && !matches!(self.intent, Intent::Difference | Intent::Ratio | Intent::Change(_)) {
            parts.push(format!("for each of {}", list(self.sides.iter().map(Test::label))));
        }
        if !self.filters.is_empty() {
            parts.push(format!("where {}", self.filters.iter().map(Test::clause).join(" and ")));
        }
        parts.extend(self.thresholds.iter().map(|threshold| format!("for {}", self.threshold_name(threshold))));
        let within = &self.groups[self.groups.len() - self.ranked_within..];
        let within = within.iter().map(|key| format!(" in each {}", key.name)).join("");
        parts.extend(self.rank.map(|rank| format!("keeping the {}{within}", rank.name())));
        if let Some(weight) = self.cases.weight.iter().flat_map(|weight| weight.source_columns()).next() {
            parts.push(format!("counting each row {} times", weight.column));
        }
        parts.join(", ")
    }

    /// A measure's name, with its definition where the name does not give that.
    fn defined(&self, measure: &Quantity) -> String {
        let name = measure.name(&self.cases);
        match measure {
            Quantity::Share(whole, test) if !name.starts_with("share of") => {
                format!("{name} (the share of {} where {})", whole.stuff(&self.cases), test.clause())
            }
            Quantity::Proportion(a, b) => {
                format!("{name} ({} over {})", a.name(&self.cases), b.name(&self.cases))
            }
            Quantity::Metric(metric) => format!("{name} ({})", metric.sql),
            _ => name,
        }
    }

    fn threshold_name(&self, threshold: &Threshold) -> String {
        format!("{} {}", threshold.key.plural(), self.threshold_clause(threshold))
    }

    fn threshold_clause(&self, Threshold { quantity, comparison, bound, .. }: &Threshold) -> String {
        let bound = format!("{}{}", comparison_name(*comparison), number_name(*bound));
        match quantity.is_count() {
            true => format!(
                "with {} {}",
                bound.replace("above", "more than").replace("below", "fewer than"),
                quantity.stuff(&self.cases)
            ),
            false => format!("with {} {bound}", quantity.name(&self.cases)),
        }
    }

    /// The rows that count, in words that follow a measure's name: ` for Texas in 2019 where price is above 5`.
    /// After a count of things every filter is a clause.
    pub(crate) fn scope(&self, follows_things: bool) -> String {
        let (mut names, mut times, mut clauses) = (Vec::new(), Vec::new(), Vec::new());
        // "For female and south" would read as two groups.
        let is_name = |test: &&Test| matches!(test, Test::Is(field, _) if field.calendar.is_empty());
        let has_one_name = self.filters.iter().filter(is_name).count() == 1;
        // A group's own label says what a filter on it would.
        for test in self
            .filters
            .iter()
            .filter(|test| test.is_asked_for())
            .filter(|test| test.values().len() != 1 || self.groups.iter().all(|key| test.field() != Some(key)))
        {
            match test {
                Test::During(_, span) => times.push(span.phrase()),
                Test::Is(field, _) if !field.calendar.is_empty() => {
                    times.push(format!("{} {}", if field.calendar.len() == 7 { "on" } else { "in" }, test.label()));
                }
                Test::Is(field, values)
                    if !follows_things && has_one_name && values.iter().all(|value| field.speaks_for_itself(value)) =>
                {
                    names.push(test.label());
                }
                _ => clauses.push(test.clause()),
            }
        }
        let thresholds = self.thresholds.iter().map(|threshold| {
            let is_counted = follows_things
                && (self.measures.first() == Some(&Quantity::Distinct(threshold.key.clone()))
                    || self.groups.contains(&threshold.key));
            if is_counted {
                self.threshold_clause(threshold)
            } else {
                format!("among {}", self.threshold_name(threshold))
            }
        });
        let names = (!names.is_empty()).then(|| format!("for {}", names.concat()));
        let clauses = (!clauses.is_empty()).then(|| format!("where {}", clauses.join(" and ")));
        names.into_iter().chain(thresholds).chain(times).chain(clauses).map(|part| format!(" {part}")).collect()
    }
}
