//! A stretch of time with no rows, in data that otherwise has no such pause.

use itertools::Itertools;
use vouch_evidence::{Querier, say};
use vouch_query::plan::{Function, Grain};
use vouch_query::{Expr, Unit};

use super::{Fault, lead};
use crate::series::clock::{Clock, Span};
use crate::study::Scale;
use crate::{Lead, Pattern, Proved, Study, stats};

/// A pause is a gap when it is this many times as long as all but the longest few.
const TIMES_THE_USUAL: f64 = 3.0;

/// And when the time on each side of it would have put this many moments in it, unless there are none to spare.
const FEWEST_MISSED: usize = 3;

const DAYS: &str = "days between rows";

#[derive(Clone, Debug)]
pub struct Gap {
    clock: Clock,
    span: Span,
}

impl Gap {
    fn longest(study: &Study) -> Option<Self> {
        let clock = Clock::new(study.times.first().filter(|axis| matches!(axis.scale, Scale::Calendar(_)))?)?;
        let moments = clock.moments();
        let pauses =
            || moments.iter().tuple_windows().map(|(before, after)| Span { start: before.end, end: after.start });
        let lengths = stats::sorted(pauses().map(|pause| pause.length() as f64));
        let span = pauses().max_by_key(|pause| pause.length()).filter(|_| lengths.len() >= 20)?;
        let usual = stats::quantile(&lengths[..lengths.len() - 2], 0.99);
        let side = |start: i64| Span { start, end: start + span.length() };
        let sides = [side(span.start - span.length()), side(span.end)];
        let filled = |side: &Span| moments.iter().filter(|moment| moment.overlap(*side).is_some()).count();
        let is_busy =
            sides.iter().all(|side| filled(side) >= if clock.finest() == Some(Grain::Day) { FEWEST_MISSED } else { 1 });
        (span.length() as f64 > TIMES_THE_USUAL * (usual + 1.0) - 1.0 && is_busy).then_some(Self { clock, span })
    }
}

impl Pattern for Gap {
    fn search(study: &Study) -> Vec<Lead> {
        let harm = |gap: &Self| 0.2 + 5.0 * gap.span.length() as f64 / gap.clock.covered.length() as f64;
        Vec::from_iter(Self::longest(study).map(|gap| lead(false, harm(&gap), gap).by(&study.times[0])))
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let (nouns, during, period) = (study.nouns(), self.clock.during(self.span), self.span.period());
        let day = || self.clock.expr.clone().call(Function::ToDate);
        let is_before = self.clock.expr.clone().below(period.end);
        let (last, next): (Expr, Expr) = (day().max().only_where(&is_before), day().min().only_where(&!is_before));
        let plan = (study.plan().output("last before", last.clone(), Unit::Label).output(
            "first after",
            next.clone(),
            Unit::Label,
        ))
        .output(DAYS, last.days_until(next), Unit::Named("days".into()));
        let evidence = querier.query(&format!("Are there any {nouns} {during}?"), &plan)?;
        if evidence.value(0, "last before").as_date().is_none_or(|last| last >= period.start) {
            return Ok(None);
        }
        Ok(Fault {
            columns: study.times[0].columns.clone(),
            hypothesis: "The data has a gap in time.".into(),
            headline: say!(
                "There are no {} {}: {} pass between one and the next.",
                &nouns,
                &during,
                evidence.figure(0, DAYS)
            ),
            explanation: say!("The data is busy on either side, and other pauses are seldom anything like as long."),
            why_it_matters: say!("If {} were lost, every total that includes {} is too low.", &nouns, period.name()),
            action: format!("Check whether {nouns} {during} were left out of the data."),
        }
        .into())
    }
}
