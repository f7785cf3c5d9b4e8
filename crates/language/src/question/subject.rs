//! A question as the subject of an analysis or a report.

use vouch_query::calendar::Period;
use vouch_query::{Measure, Subject};

use super::{Clock, Intent, Kind, Quantity, Question, Span, Test, list};

/// A question that takes more than a look-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Analysis {
    Trend,
    Anomalies,
    Why,
    Report,
}

impl Question {
    pub fn analysis(&self) -> Option<(Analysis, Subject)> {
        let analysis = match self.intent {
            Intent::Trend => Analysis::Trend,
            Intent::Anomalies => Analysis::Anomalies,
            Intent::Why => Analysis::Why,
            Intent::Report => Analysis::Report,
            _ => return None,
        };
        Some((analysis, self.subject()?))
    }

    pub(crate) fn measure(&self, quantity: &Quantity) -> Option<Measure> {
        let name = if quantity.adds_up() || quantity.is_count() {
            quantity.stuff(&self.cases)
        } else {
            quantity.name(&self.cases)
        };
        Some(Measure { name, expr: quantity.expr(&self.cases)?, unit: quantity.unit() })
    }

    /// None where it holds something that a subject cannot.
    pub(crate) fn subject(&self) -> Option<Subject> {
        let mut subject = Subject { table: self.table.clone(), presumed: self.presumed, ..Subject::default() };
        if let Some(quantity) = self.measures.first() {
            subject.measure = Some(self.measure(quantity)?);
        }
        let mut untimed = Self { filters: Vec::new(), ..self.clone() };
        for test in &self.filters {
            match test {
                Test::During(clock, span) if subject.period.is_none() => {
                    (subject.time, subject.period) = (Some(clock.column.clone()), Some(bounded(clock, *span)));
                }
                _ => untimed.filters.push(test.clone()),
            }
        }
        subject.filters = untimed.filters.iter().map(Test::expr).collect();
        subject.scope = untimed.scope(false).trim_start().to_owned();
        match &self.sides[..] {
            [] => {}
            [Test::During(clock, a), Test::During(_, b)]
                if self.intent != Intent::Trend && subject.period.is_none() =>
            {
                let (a, b) = (bounded(clock, *a), bounded(clock, *b));
                let (earlier, later) = if a.start < b.start { (a, b) } else { (b, a) };
                (subject.time, subject.period, subject.against) =
                    (Some(clock.column.clone()), Some(later), Some(earlier));
            }
            [Test::Is(field, _), ..] if self.sides.iter().all(|side| side.is_one_of(field)) => {
                subject.groups.push(field.column.clone()?);
                if field.distinct > self.sides.len() as u64 {
                    subject.filters.push(Test::either(self.sides.clone()).expr());
                    subject.scope = format!("for {} {}", list(self.sides.iter().map(Test::label)), subject.scope)
                        .trim_end()
                        .to_owned();
                }
            }
            _ => return None,
        }
        for key in &self.groups {
            match (key.kind, &key.clock) {
                (Kind::Period(grain), Some(clock)) => {
                    (subject.time, subject.grain) = (Some(clock.column.clone()), Some(grain))
                }
                _ => subject.groups.push(key.column.clone()?),
            }
        }
        Some(subject)
    }

    /// The same question for another period, in words that the grammar may read.
    pub(crate) fn reworded_for(&self, period: Period) -> Option<String> {
        let filters = self.filters.iter().filter(|test| !test.is_about_time()).cloned().collect();
        let groups = self.groups.iter().map(|key| format!(" by {}", key.name)).collect::<String>();
        let (measure, scope) =
            (self.measures.first()?.name(&self.cases), Self { filters, ..self.clone() }.scope(false));
        Some(format!("What was the {measure}{groups} {}{scope}?", period.during()))
    }
}

/// An open end stops where the data does.
fn bounded(clock: &Clock, span: Span) -> Period {
    match (span, clock.covered) {
        (Span::In(period), _) => period,
        (_, Some(covered)) if let Some(held) = span.period().overlap(covered) => held,
        (Span::Since(period), _) => period,
        (Span::Before(period), _) => period.previous(),
    }
}
