//! Runs every kind's search, and turns a lead into a finding.

use itertools::Itertools;
use rayon::prelude::*;
use vouch_evidence::{Kind, Querier, QueryFailed, say};

use crate::contrast::Breakdown;
use crate::kinds::concentration::{FewGroups, LargestGroup, Leaders, Skew, Tail, rare_and_costly};
use crate::kinds::{
    crossing::Crossing, gap::Gap, loss::Loss, pair::Pair, relation::Relation, reversal::Reversal, segment::Segment,
    threshold::Threshold, twins::Twins,
};
use crate::rank::is_temporal;
use crate::study::{COHORTS, Variable};
use crate::{Lead, Pattern, Proved, Study, anomaly, quality, series, words};

const SEARCHES: [fn(&Study) -> Vec<Lead>; 17] = [
    Gap::search,
    Pair::search,
    Threshold::search,
    Relation::search,
    Twins::search,
    Segment::search,
    Crossing::search,
    Reversal::search,
    Loss::search,
    Tail::search,
    Skew::search,
    Leaders::search,
    FewGroups::search,
    LargestGroup::search,
    series::search,
    anomaly::search,
    quality::search,
];

impl Study {
    /// Every lead that passes its test, in no order.
    pub fn leads(&self) -> Vec<Lead> {
        if self.rows < crate::tables::LEAST_ROWS {
            return Vec::new();
        }
        // The kinds share these. Were they first asked for on a worker, it could come to wait for itself.
        self.contrasts();
        let mut leads: Vec<Lead> = SEARCHES.par_iter().flat_map_iter(|search| search(self)).collect();
        // Time is told as a scale only of a measure that has no course in it.
        let moved = leads.iter().filter(|it| is_temporal(it.kind) && it.kind != Kind::Season).map(|it| it.target);
        let moved = moved.collect_vec();
        leads.retain(|it| !(it.contrast.is_some() && self.is_time(it.explainers[0]) && moved.contains(&it.target)));
        leads
    }

    /// What a reader would look for among these leads in vain: any about the main measure, or the effect on it of a
    /// treatment or of a column that the goal names.
    pub fn absences(&self, leads: &[Lead]) -> Option<String> {
        let main = self.targets().first().filter(|_| {
            (self.has_clear_target() || !self.focus.targets.is_empty()) && !self.focus.counts_rows && !leads.is_empty()
        })?;
        let involves = |lead: &Lead, of: &Variable| {
            lead.target.iter().chain(&lead.explainers).any(|&id| self.variable(id).family == of.family)
        };
        let own = leads.iter().filter(|lead| involves(lead, main) && !lead.explainers.is_empty()).collect_vec();
        let is_idle = |it: &&Breakdown| {
            let by = it.parts(self).1;
            (by.is_treatment() || self.is_asked_for(by))
                && it.is_idle(self)
                && !own.iter().any(|lead| involves(lead, by))
        };
        let idle = self.contrasts().breakdowns[0].iter().filter(is_idle).map(|it| it.parts(self).1.name.as_str());
        match &idle.unique().take(3).collect_vec()[..] {
            [] if let Some(count) = self
                .variables
                .iter()
                .find(|it| it.counts_children && it.name.starts_with("number") && self.by_definition(it, main))
                && main.is_leaving() =>
            {
                Some(format!("Those who left have had less time, so their {} was not compared.", count.name))
                    .filter(|_| own.is_empty())
            }
            [] => own.is_empty().then(|| format!("The scan found no pattern in {}.", words::named(main))),
            idle => Some(format!(
                "The scan found no clear difference in {} by {}.",
                words::named(main),
                words::either(idle, "or")
            )),
        }
    }

    /// The leads that a sample would miss. A table that was read whole has none, and costs no query.
    pub fn leads_beyond_the_sample(&self, querier: &mut dyn Querier) -> Result<Vec<Lead>, QueryFailed> {
        rare_and_costly(self, querier)
    }
}

impl Lead {
    /// The source columns that it is about.
    pub fn columns(&self, study: &Study) -> Vec<String> {
        self.target.iter().chain(&self.explainers).flat_map(|&id| study.variable(id).columns.clone()).unique().collect()
    }

    pub fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let Some(mut writeup) = self.pattern.prove(study, querier)? else { return Ok(None) };
        // A reader takes a date for when something happened, unless told that it is when someone joined.
        let axis = study.times.first().filter(|axis| is_temporal(self.kind) && axis.is_named(COHORTS));
        if let Some(axis) = axis {
            writeup.draft.headline = words::continued(writeup.draft.headline, say!(", going by {}.", &axis.name));
        }
        let finding = &mut writeup.draft.rest;
        finding.kind = self.kind;
        finding.test = finding.test.take().or_else(|| self.test.as_ref().map(ToString::to_string));
        if finding.columns.is_empty() {
            finding.columns = self.columns(study);
            // The number of cases is the total of their weights.
            let weights = study.weight.iter().filter(|_| self.target.is_none()).flat_map(|it| it.source_columns());
            finding.columns.extend(weights.map(|at| at.column));
        }
        if finding.values.is_empty() {
            finding.values = self.values.iter().take(3).cloned().collect();
        }
        Ok(Some(writeup))
    }
}
