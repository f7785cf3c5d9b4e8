//! A lead with no place in the list, told in a clause of the finding whose story it shares.

use itertools::Itertools;
use vouch_evidence::{FindingDraft, Kind, Querier, QueryFailed, say};

use super::Contrast;
use crate::kinds::relation::Course;
use crate::{Lead, Study, words};

/// Two measures of the same rows are one story. So are any two measures, or two drivers, from this correlation up.
const RELATED: f64 = 0.3;
const MOST_VALUES: usize = 3;

impl Lead {
    fn contrast<'a>(&self, study: &'a Study) -> Option<&'a Contrast> {
        self.contrast.map(|at| &study.contrasts().found[at])
    }

    /// How closely the column that it would add to `host` goes with the one in its place. None where it is another
    /// story, or the same one twice.
    pub(crate) fn closeness_to(&self, host: &Self, study: &Study) -> Option<f64> {
        let (own, first) = self.contrast(study).zip(host.contrast(study))?;
        let ((target, by), (host_target, host_by)) = (own.parts(study), first.parts(study));
        let (new, told) = match (std::ptr::eq(target, host_target), by.id == host_by.id) {
            (true, false) => (by.id, host_by.id),
            (false, true) => (target.id, host_target.id),
            _ => return None,
        };
        let fits = host.columns(study).len() == 2
            && self.columns(study).len() == 2
            && self.values.iter().chain(&host.values).unique().count() <= MOST_VALUES
            && !study.by_definition(study.variable(new), study.variable(told));
        let is_one_story = |closeness: &f64| *closeness >= RELATED || own.has_the_sides_of(first, study);
        fits.then(|| study.bearing(new, told)).filter(is_one_story)
    }

    /// The draft of `host` with this lead told in it. None when the figures over all rows do not bear it out.
    pub fn prove_beside(
        &self,
        (host, draft): (&Self, &FindingDraft),
        study: &Study,
        querier: &mut dyn Querier,
    ) -> Result<Option<FindingDraft>, QueryFailed> {
        let Some((own, first)) = self.contrast(study).zip(host.contrast(study)) else { return Ok(None) };
        let (target, by) = own.parts(study);
        let headline = words::continued(draft.headline.clone(), say!("{}.", own.clause_after(first, study)));
        let figures = match own.kind {
            Kind::Relation => Course::query(own, study, querier)?.map(|course| course.headline),
            _ => own.sides(study, querier)?.map(|sides| sides.headline(study, target, &own.group.phrase(study))),
        };
        let Some(figures) = figures else { return Ok(None) };
        let is_in_doubt = own.challenge.rival.is_some() || own.challenge.tangled.is_some();
        let mut draft = FindingDraft { headline, ..draft.clone() };
        draft.explanation.extend([figures].into_iter().chain(is_in_doubt.then(|| own.challenge.outcome(study))));
        let finding = &mut draft.rest;
        finding.columns = finding.columns.drain(..).chain(self.columns(study)).unique().collect();
        if !own.has_the_sides_of(first, study) {
            finding.values = finding.values.drain(..).chain(self.values.clone()).unique().collect();
        }
        let added = if own.target == first.target { &by.name } else { &target.name };
        finding.test = finding.test.take().map(|test| format!("{test}. For {added}: {}", own.test));
        Ok(Some(draft))
    }
}

impl Contrast {
    /// Does it compare the same two sets of rows, in either order?
    fn has_the_sides_of(&self, other: &Self, study: &Study) -> bool {
        let is_split_in_two = self.group.dimension == other.group.dimension && self.parts(study).1.levels.len() == 2;
        self.kind == other.kind && (self.group == other.group || is_split_in_two)
    }

    /// Its direction, in words that go on from the headline of `first`.
    fn clause_after(&self, first: &Self, study: &Study) -> String {
        let (target, by) = self.parts(study);
        let has_its_sides = self.has_the_sides_of(first, study);
        let is_higher = self.is_higher != (has_its_sides && self.group != first.group);
        let is_alike = is_higher == first.is_higher && (self.kind == Kind::Relation) == (first.kind == Kind::Relation);
        let (also, too) = if is_alike { ("also ", " too") } else { ("", "") };
        let verb = |verb: &'static str| words::agreeing(target, verb);
        let (moves, stands) = if is_higher { (verb("rises"), "higher") } else { (verb("falls"), "lower") };
        let (subject, is) = (words::named(target), verb("is"));
        let inside = if has_its_sides { &first.group } else { &self.group }.phrase(study).inside;
        match (self.kind, self.target == first.target) {
            (Kind::Relation, true) => format!(", and {also}{moves} {}", words::along(by)),
            (Kind::Relation, false) if has_its_sides && is_alike => format!(", and {subject} {moves}{too}"),
            (Kind::Relation, false) if has_its_sides => format!(", while {subject} {moves}"),
            (Kind::Relation, false) => format!("; {subject} {also}{moves} {}", words::along(by)),
            (_, true) => format!(", and {is} {also}{stands} {inside}"),
            (_, false) if has_its_sides && is_alike => format!(", and {subject} {is} {stands}{too}"),
            (_, false) => format!("; {subject} {is} {also}{stands} {inside}"),
        }
    }
}
