//! A gap runs one way in one part of the rows, and the other way or not at all in the rest.

use itertools::{Itertools, iproduct};
use vouch_evidence::{Chart, ChartKind, Finding, FindingDraft, Kind, Querier, say};
use vouch_query::Unit;

use crate::budget::Bar;
use crate::contrast::{Elsewhere, Group, follow_ups};
use crate::{Lead, Pattern, Proved, Study, Writeup, words};

/// It tells all that the plain gap does, and corrects it.
const WORTH: f64 = 1.15;
/// In the means, a gap that is gone is under this share of the one that is there.
const GONE: f64 = 0.25;

#[derive(Debug)]
pub(crate) struct Crossing {
    target: usize,
    group: Group,
    /// Where the gap runs the way that it does overall.
    part: Group,
    is_higher: bool,
    is_turned: bool,
}

impl Pattern for Crossing {
    fn search(study: &Study) -> Vec<Lead> {
        let found = &study.contrasts().found;
        let leads = found.iter().filter(|it| it.kind == Kind::Gap && it.is_sharp).filter_map(|contrast| {
            let drill = contrast.drill.as_ref().filter(|drill| !drill.needs_both)?;
            let ((target, by), other) = (contrast.parts(study), &study.dimensions[drill.part.dimension]);
            let (group, part) = (contrast.group.clone(), drill.part.clone());
            let values = [group.values(study), part.values(study)].concat();
            // A cut that was picked for the widest gap says little about the rows beyond it.
            let is_told = drill.elsewhere != Elsewhere::Narrower && !other.is_binned;
            if !is_told || other.interest <= 0.0 || target.is_mix() || values.len() > 3 {
                return None;
            }
            let drilled = found.iter().filter(|it| it.target == contrast.target).count();
            let test = Bar::Further(drilled).test(
                study,
                Kind::Segment,
                target,
                "Test of interaction",
                drill.p,
                drill.comparisons,
            )?;
            let is_turned = drill.elsewhere == Elsewhere::Turned;
            let crossing = Self { target: contrast.target, group, part, is_higher: contrast.is_higher, is_turned };
            let effect = target.weigh(contrast.felt_effect(study).max(drill.interaction));
            let lead = Lead::new(Kind::Segment, WORTH * contrast.importance(study), effect, crossing);
            Some(lead.of(target).by(by).by(other).naming(values).tested(test))
        });
        leads.collect()
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let (target, group, part) = (&study.measures[self.target], self.group.phrase(study), self.part.phrase(study));
        let [x, series, y, count] =
            [&part.by, &group.by, &target.label, &study.nouns()].map(|name| words::column(name));
        let (in_part, in_group) = (self.part.condition(study), self.group.condition(study));
        let mut plan = study.plan().filter(target.known());
        for (name, phrase, condition) in [(&x, &part, in_part), (&series, &group, in_group)] {
            let key = phrase.key(condition);
            plan = plan.filter(key.clone().present()).group(name, key);
        }
        let plan =
            plan.output(&y, study.average(target), target.unit.clone()).output(&count, study.count(), Unit::Count);
        let cells = querier.query(&format!("Is the gap by {} the same at each {}?", group.by, part.by), &plan)?;
        let row = |of_part: &str, of_group: &str| {
            cells.rows.iter().position(|row| row[0].as_str() == Some(of_part) && row[1].as_str() == Some(of_group))
        };
        let rows = iproduct!([&part.label, &part.rest], [&group.label, &group.rest]).filter_map(|(a, b)| row(a, b));
        let Some(rows) = rows.collect_array::<4>() else { return Ok(None) };
        let means = rows.map(|row| cells.number(row, &y).unwrap_or(f64::NAN));
        let (here, elsewhere) = (means[0] - means[1], means[2] - means[3]);
        let is_borne_out = if self.is_turned { elsewhere / here < 0.0 } else { (elsewhere / here).abs() < GONE };
        if (here > 0.0) != self.is_higher || !is_borne_out {
            return Ok(None);
        }

        let [both, part_only, group_only, neither] = rows.map(|row| cells.figure(row, &y));
        let (here, rest) = (&group.inside, &group.outside);
        let plainly = say!(
            "{} {} {}, against {} {}, but only {}.",
            study.says(target, "is"),
            both,
            here,
            part_only,
            rest,
            &part.inside
        );
        let headline = if self.is_turned {
            words::continued(plainly, say!("; otherwise it is the other way round."))
        } else {
            plainly
        };
        let [first, second] = [rows[0], rows[1]].map(|row| cells.figure(row, &count));
        let explanation = vec![
            say!("That compares {} {} with {}.", first, study.nouns(), second),
            say!("Among the other {} the figures are {} and {}.", study.nouns(), group_only, neither),
        ];
        let why_it_matters = match self.is_turned {
            true => say!(
                "One decision about {} for all {} would be wrong for some, so take it by {}.",
                &group.by,
                study.nouns(),
                &part.by
            ),
            false => say!(
                "A decision that rests on the overall gap by {} applies only {}, where the gap is wider.",
                &group.by,
                &part.inside
            ),
        };
        let title = format!("{} by {}, at each {}", words::capitalised(&target.label), group.by, part.by);
        let rest = Finding {
            chart: Some(Chart { series: Some(series), ..Chart::new(ChartKind::Bar, &cells.id, title, &x, &y) }),
            action: Some(format!("Compare the {} by {} for each {} apart.", target.label, group.by, part.by)),
            follow_ups: follow_ups(study, target, &study.dimensions[self.part.dimension]),
            ..Finding::default()
        };
        let hypothesis = format!("The gap in {} by {} depends on {}.", target.label, group.by, part.by);
        Ok(Some(Writeup { hypothesis, draft: FindingDraft { headline, explanation, why_it_matters, rest } }))
    }
}
