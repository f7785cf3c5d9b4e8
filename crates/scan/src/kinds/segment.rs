//! Two conditions together do what neither does alone.

use vouch_evidence::{Chart, ChartKind, Finding, FindingDraft, Kind, Querier, say};
use vouch_query::{Expr, Unit};

use crate::contrast::{Cell, Group, Sides, follow_ups};
use crate::words::{self, Phrase};
use crate::{Lead, Pattern, Proved, Study, Test, Writeup};

#[derive(Debug)]
pub(crate) struct Segment {
    target: usize,
    groups: [Group; 2],
    is_higher: bool,
}

impl Pattern for Segment {
    fn search(study: &Study) -> Vec<Lead> {
        let leads = study.contrasts().found.iter().filter_map(|contrast| {
            let drill =
                contrast.drill.as_ref().filter(|drill| drill.needs_both && contrast.challenge.standing() > 0.0)?;
            let ((target, by), other) = (contrast.parts(study), &study.dimensions[drill.part.dimension]);
            // That two categories together fix a third is a rule of the table's design.
            if target.is_mix() && drill.effect > 0.7 {
                return None;
            }
            let test =
                Test::pass(study, Kind::Segment, Some(target), "Test of interaction", drill.p, drill.comparisons)?;
            let groups = [contrast.group.clone(), drill.part.clone()];
            let values: Vec<String> = groups.iter().flat_map(|group| group.values(study)).collect();
            // A change in one group from some date on is a shift, which has a kind of its own.
            let importance =
                target.importance * by.interest * if other.interest > 0.0 { other.interest.max(0.9) } else { 0.0 };
            let segment = Self { target: contrast.target, groups, is_higher: contrast.is_higher };
            let lead = Lead::new(Kind::Segment, importance, target.weigh(drill.effect), segment);
            (values.len() <= 3).then(|| lead.of(target).by(by).by(other).naming(values).tested(test))
        });
        leads.collect()
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let target = &study.measures[self.target];
        let [first, second] = self.groups.each_ref().map(|group| group.phrase(study));
        let [a, b] = self.groups.each_ref().map(|group| group.condition(study));
        let phrase = Phrase::both(study, &first, &second);
        let question = format!("How does the {} {} compare with the rest?", target.label, phrase.inside);
        let sides = Sides::query(study, querier, &question, Some(target), (a.clone().and(b.clone()), &phrase), None)?;
        let Some(sides) = sides.filter(|sides| sides.is_higher(Cell::Average) == Some(self.is_higher)) else {
            return Ok(None);
        };

        let labels =
            ["both".to_owned(), format!("only {}", first.clause), format!("only {}", second.clause), "neither".into()];
        let cells =
            [(a.clone(), b.clone()), (a.clone(), !b.clone()), (!a.clone(), b.clone()), (!a, !b)].map(|(a, b)| a.and(b));
        let cell =
            Expr::Case(cells.iter().cloned().zip(labels.iter().map(|label| label.as_str().into())).collect(), None);
        let (average, count) = (words::column(&target.label), words::column(&study.nouns()));
        let plan = study.plan().filter(cell.clone().present()).group("conditions", cell);
        let plan =
            plan.output(&average, study.average(target), target.unit.clone()).output(count, study.count(), Unit::Count);
        let alone = querier.query("Does either condition do it alone?", &plan.descending(Expr::field(&average)))?;
        let figure =
            |label: &String| Some(alone.figure(alone.row_where("conditions", &label.as_str().into())?, &average));
        let (Some(only_first), Some(only_second)) = (figure(&labels[1]), figure(&labels[2])) else { return Ok(None) };

        let explanation = vec![
            say!(
                "Each condition does less by itself: it is {} with only the first, and {} with only the second.",
                only_first,
                only_second
            ),
            sides.size(study, target),
        ];
        let why_it_matters = sides.stake(study, target, &phrase).unwrap_or_else(|| {
            say!(
                "A report by {} or by {} alone blurs this, as it only shows where the two are crossed.",
                &first.by,
                &second.by
            )
        });
        let title = format!("{} out {}", study.says(target, "stands"), phrase.inside);
        let rest = Finding {
            chart: Some(Chart {
                highlight: vec![labels[0].clone()],
                ..Chart::new(ChartKind::Bar, &alone.id, title, "conditions", &average)
            }),
            action: Some(format!("Review {}, as neither condition matters much without the other.", phrase.subject)),
            follow_ups: follow_ups(study, target, &study.dimensions[self.groups[0].dimension]),
            ..Finding::default()
        };
        let hypothesis = format!("{} on {} and {} together.", study.says(target, "depends"), first.by, second.by);
        let draft =
            FindingDraft { headline: sides.headline(study, target, &phrase), explanation, why_it_matters, rest };
        Ok(Some(Writeup { hypothesis, draft }))
    }
}

impl Phrase {
    /// The rows that are in two groups at once.
    pub(crate) fn both(study: &Study, first: &Self, second: &Self) -> Self {
        let clause = format!("{} and {}", first.clause, second.clause);
        Self {
            subject: format!("{} where {clause}", study.nouns()),
            inside: format!("where {clause}"),
            outside: "for the rest".into(),
            label: format!("{} and {}", first.label, second.label),
            rest: "the rest".into(),
            by: format!("{} and {}", first.by, second.by),
            is_managed: first.is_managed || second.is_managed,
            clause,
        }
    }
}
