//! The loop in which a model proposes, and the gate and the verifier check.

use vouch_evidence::{Finding, Run};

use crate::inquiry::Inquiry;
use crate::{Explore, Result};

/// Has the model answer the run's question. With `earlier`, that run's questions and evidence stay usable.
pub(crate) fn ask(_inquiry: &mut Inquiry, _earlier: Option<&Run>) -> Result<()> {
    todo!()
}

/// Has the model explore `tables`, starting from the scan's leads, the best first. It sets the run's findings.
pub(crate) fn explore(
    _inquiry: &mut Inquiry,
    _request: &Explore,
    _tables: &[String],
    _leads: Vec<Finding>,
) -> Result<()> {
    todo!()
}

/// Has the model rewrite the summary and the recommendations of the run's report. What fails its checks stays as it was.
pub(crate) fn write_report(_inquiry: &mut Inquiry) -> Result<()> {
    todo!()
}

/// Has the model query what each sentence speaks of, and gives the ids of each one's evidence. The caller has blanked
/// the sentences' figures.
pub(crate) fn evidence_for(_inquiry: &mut Inquiry, _sentences: &[String]) -> Result<Vec<Vec<String>>> {
    todo!()
}
