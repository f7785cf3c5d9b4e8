//! A lead with no place in the list, told in a clause of the finding whose story it shares.

use itertools::Itertools;
use vouch_evidence::{FindingDraft, Kind, Querier, QueryFailed, Sentence, say};

use crate::contrast::Contrast;
use crate::kinds::relation::Course;
use crate::{Lead, Study, words};

/// Two measures of the same rows are one story. So are any two measures, or two drivers, from this correlation up.
const RELATED: f64 = 0.3;
const MOST_VALUES: usize = 3;

/// A measure's steady rise or fall over all rows.
#[derive(Clone, Debug)]
pub(crate) struct Drift {
    pub subject: String,
    pub rose: bool,
}

impl Lead {
    fn contrast<'a>(&self, study: &'a Study) -> Option<&'a Contrast> {
        self.contrast.map(|at| &study.contrasts().found[at])
    }

    /// How closely the column that it would add to `host` goes with the one in its place. None where it is another
    /// story, or the same one twice.
    pub(crate) fn closeness_to(&self, host: &Self, study: &Study) -> Option<f64> {
        let contrasts = self.contrast(study).zip(host.contrast(study));
        let (new, told) = match contrasts.map(|(own, first)| (own.parts(study), first.parts(study))) {
            None => self.target.zip(host.target).filter(|_| self.drift.is_some() && host.drift.is_some())?,
            Some(((target, by), (first, other))) => match (std::ptr::eq(target, first), by.id == other.id) {
                (true, false) => (by.id, other.id),
                (false, true) => (target.id, first.id),
                _ => return None,
            },
        };
        let fits = host.columns(study).len() == 2
            && self.columns(study).len() == 2
            && self.values.iter().chain(&host.values).unique().count() <= MOST_VALUES
            && !study.by_definition(study.variable(new), study.variable(told));
        let has_its_rows = contrasts.is_some_and(|(own, first)| own.has_the_sides_of(first, study));
        fits.then(|| study.bearing(new, told)).filter(|closeness| *closeness >= RELATED || has_its_rows)
    }

    /// The draft of `host` with this lead told in it. None when the figures over all rows do not bear it out.
    pub fn prove_beside(
        &self,
        (host, draft): (&Self, &FindingDraft),
        study: &Study,
        querier: &mut dyn Querier,
    ) -> Result<Option<FindingDraft>, QueryFailed> {
        let contrasts = self.contrast(study).zip(host.contrast(study));
        let (clause, figures) = match (contrasts, self.drift.as_ref().zip(host.drift.as_ref())) {
            (Some((own, first)), _) => (own.clause_after(first, study), own.figures(study, querier)?),
            (_, Some((own, first))) => {
                (own.clause_after(first), self.prove(study, querier)?.map(|it| vec![it.draft.headline]))
            }
            _ => return Ok(None),
        };
        let Some(figures) = figures else { return Ok(None) };
        let mut draft =
            FindingDraft { headline: words::continued(draft.headline.clone(), say!("{}.", clause)), ..draft.clone() };
        draft.explanation.extend(figures);
        let finding = &mut draft.rest;
        finding.columns = finding.columns.drain(..).chain(self.columns(study)).unique().collect();
        if !contrasts.is_some_and(|(own, first)| own.has_the_sides_of(first, study)) {
            finding.values = finding.values.drain(..).chain(self.values.clone()).unique().collect();
        }
        let added =
            &study.variable(self.target.filter(|_| self.target != host.target).unwrap_or(self.explainers[0])).name;
        let tests = finding.test.take().zip(self.test.as_ref());
        finding.test = tests.map(|(first, own)| format!("{first}. For {added}: {own}"));
        Ok(Some(draft))
    }
}

impl Drift {
    fn clause_after(&self, first: &Self) -> String {
        let (subject, verb) = (&self.subject, if self.rose { "rose" } else { "fell" });
        if self.rose == first.rose {
            format!(", and {subject} {verb} too")
        } else {
            format!(", while {subject} {verb}")
        }
    }
}

impl Contrast {
    /// Its own headline, and what casts doubt on it.
    fn figures(&self, study: &Study, querier: &mut dyn Querier) -> Result<Option<Vec<Sentence>>, QueryFailed> {
        let target = self.parts(study).0;
        let headline = match self.kind {
            Kind::Relation => Course::query(self, study, querier)?.map(|course| course.headline),
            _ => self.sides(study, querier)?.map(|sides| sides.headline(study, target, &self.group.phrase(study))),
        };
        let is_in_doubt = self.challenge.rival.is_some() || self.challenge.tangled.is_some();
        Ok(headline.map(|it| [it].into_iter().chain(is_in_doubt.then(|| self.challenge.outcome(study))).collect()))
    }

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
