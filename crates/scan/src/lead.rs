//! A lead: something that the search found and tested, and that no query has proved yet.

use std::fmt;
use std::sync::Arc;

use vouch_evidence::{FindingDraft, Kind, Querier, QueryFailed};

use crate::Test;
use crate::companion::Drift;
use crate::study::{Study, Variable, VariableId};

/// One kind of finding.
pub trait Pattern: fmt::Debug + Send + Sync {
    /// Every lead of this kind that passes its test.
    fn search(study: &Study) -> Vec<Lead>
    where
        Self: Sized;

    /// Computes the figures over all rows and writes the finding. Each query's purpose is the question that it answers.
    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved;
}

/// None when the figures over all rows do not bear the lead out.
pub type Proved = Result<Option<Writeup>, QueryFailed>;

/// A finding in words. Its kind and test come from its lead, and so do its columns and values where it leaves them empty.
#[derive(Clone, Debug, Default)]
pub struct Writeup {
    /// What was supposed before the queries ran, with no figure.
    pub hypothesis: String,
    pub draft: FindingDraft,
}

#[derive(Clone, Debug)]
pub struct Lead {
    pub kind: Kind,
    /// Importance times the square root of the effect. The ranking starts from this, and never from a p-value.
    pub score: f64,
    /// Like a correlation over all rows.
    pub effect: f64,
    /// What is measured. None for the number of rows.
    pub target: Option<VariableId>,
    /// What it varies with, the main one first.
    pub explainers: Vec<VariableId>,
    /// The categories that it singles out, as the data spells them.
    pub values: Vec<String>,
    /// None for a share of a total, which is a fact.
    pub test: Option<Test>,
    pub pattern: Arc<dyn Pattern>,
    /// Its place among the study's contrasts, if it is a gap, a threshold or a relation.
    pub(crate) contrast: Option<usize>,
    pub(crate) drift: Option<Drift>,
}

impl Lead {
    /// `effect` runs from 0 to 1 like a rank correlation over all rows, so it grows with the share of rows touched:
    /// 0.1 is modest, 0.3 strong and 0.6 overwhelming.
    pub fn new(kind: Kind, importance: f64, effect: f64, pattern: impl Pattern + 'static) -> Self {
        let effect = effect.abs().min(1.0);
        Self {
            kind,
            score: importance * effect.sqrt(),
            effect,
            target: None,
            explainers: Vec::new(),
            values: Vec::new(),
            test: None,
            pattern: Arc::new(pattern),
            contrast: None,
            drift: None,
        }
    }

    pub fn of(mut self, target: &Variable) -> Self {
        self.target = Some(target.id);
        self
    }

    pub fn by(mut self, explainer: &Variable) -> Self {
        self.explainers.push(explainer.id);
        self
    }

    pub fn naming(mut self, values: impl IntoIterator<Item = String>) -> Self {
        self.values.extend(values);
        self
    }

    pub fn tested(mut self, test: Test) -> Self {
        self.test = Some(test);
        self
    }
}
