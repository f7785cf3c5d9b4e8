//! What time the data covers, so that a missing period is never read as zero and a partial one is marked.

use vouch_evidence::{Evidence, Sentence, Status, say};
use vouch_query::calendar::{Period, day_name};
use vouch_query::plan::Grain;
use vouch_query::{Expr, Plan, Unit};

use super::{Answered, Answering, Stop};
use crate::Declined;
use crate::question::{Clock, Field, Span, Test, list};

/// A period counts as whole when the data misses less than this share of it, as over a holiday at one end.
const MOST_MISSED: f64 = 0.07;

/// Does the data start or end well inside this period?
pub fn is_partial(period: Period, covered: Period) -> bool {
    let held = period.overlap(covered).map_or(0, Period::days);
    (period.days() - held) as f64 > MOST_MISSED * period.days() as f64
}

impl Answering<'_> {
    /// The days from the first row to the last.
    pub(super) fn covered(&mut self, clock: &Clock) -> Answered<Option<Period>> {
        if clock.is_covered_exactly && clock.column.table == self.question.table {
            return Ok(clock.covered);
        }
        let plan = Plan::table(&self.question.table).output("first", clock.moment.clone().min(), Unit::Label);
        let ends = self
            .run("Find the time that the data covers", &plan.output("last", clock.moment.clone().max(), Unit::Label))?;
        let days = ends.value(0, "first").as_date().zip(ends.value(0, "last").as_date());
        Ok(days.map(|(first, last)| clock.whole_periods(Period::between(first, last))))
    }

    /// Stops at a period outside the data, and words a caveat for each that is partly so.
    pub(super) fn check_periods(&mut self) -> Answered<Vec<Sentence>> {
        let mut caveats = Vec::new();
        for test in self.question.filters.iter().chain(&self.question.sides) {
            let Test::During(clock, span) = test else { continue };
            let Some(covered) = self.covered(clock)? else { continue };
            if span.period().overlap(covered).is_none() {
                return Err(self.lacks(&span.phrase(), Some((clock, covered))));
            }
            if let Span::In(period) = span
                && is_partial(*period, covered)
            {
                caveats.push(say!(
                    "The figures for {} are partial, as the data {}.",
                    period.name(),
                    edge(*period, covered)
                ));
            }
        }
        Ok(caveats)
    }

    /// For an empty result: stops if the reason is that the data has no row at all for the time asked about.
    pub(super) fn check_gaps(&mut self) -> Answered<()> {
        let question = self.question;
        let in_filters: Vec<Test> = question.filters.iter().filter(|test| test.is_about_time()).cloned().collect();
        let in_filters = (!in_filters.is_empty()).then(|| Test::all(in_filters));
        for test in in_filters.iter().chain(question.sides.iter().filter(|side| side.is_about_time())) {
            let plan = Plan::table(&question.table).filter(test.expr()).output("rows", Expr::count_rows(), Unit::Count);
            if self.run(&format!("Count the rows where {}", test.clause()), &plan)?.number(0, "rows") == Some(0.0) {
                return Err(match test {
                    Test::During(clock, span) => {
                        let covered = self.covered(clock)?;
                        self.lacks(&span.phrase(), covered.map(|covered| (&**clock, covered)))
                    }
                    _ => self.lacks(&format!("where {}", test.clause()), None),
                });
            }
        }
        Ok(())
    }

    fn lacks(&self, when: &str, covered: Option<(&Clock, Period)>) -> Stop {
        let mut declined = Declined::new(Status::Unanswerable, format!("The data has no rows {when}."));
        if let Some((clock, covered)) = covered {
            declined.message += &format!(" It covers {}.", covered.name());
            let asked = self.question.span().and_then(|(_, span)| span.period().grain());
            let latest = Period::of(asked.unwrap_or(Grain::Month).max(clock.finest), covered.last_day());
            declined.suggestions.extend(self.question.reworded_for(latest));
        }
        Stop::Declined(declined)
    }

    /// The rows of a result whose period the data covers only in part, and a sentence that says so.
    pub(super) fn partial_rows(
        &mut self,
        key: &Field,
        column: &str,
        evidence: &Evidence,
    ) -> Answered<(Vec<usize>, Option<Sentence>)> {
        let covered = match &key.clock {
            Some(clock) => self.covered(clock)?,
            None => None,
        };
        let asked = self.question.span().map(|(_, span)| span.period());
        let Some(covered) = covered.and_then(|covered| covered.overlap(asked.unwrap_or(covered))) else {
            return Ok((Vec::new(), None));
        };
        let periods =
            (0..evidence.rows.len()).filter_map(|row| Some((row, key.period_of(evidence.value(row, column))?)));
        let (rows, mut periods): (Vec<usize>, Vec<Period>) =
            periods.filter(|(_, period)| is_partial(*period, covered)).unzip();
        periods.sort_by_key(|period| period.start);
        periods.dedup();
        let names = list(periods.iter().map(|period| period.name()));
        let sentence = say!(
            "The figures for {} are partial, as they cover only {}.",
            names,
            list(periods.iter().filter_map(|period| period.overlap(covered)).map(Period::name))
        );
        Ok((rows, (!periods.is_empty()).then_some(sentence)))
    }
}

fn edge(period: Period, covered: Period) -> String {
    match (covered.start > period.start, covered.end < period.end) {
        (true, true) => format!("covers only {}", covered.name()),
        (true, false) => format!("starts on {}", day_name(covered.start)),
        _ => format!("ends on {}", day_name(covered.last_day())),
    }
}
