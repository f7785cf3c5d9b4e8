//! Checks an outside assistant's sentences against the evidence of stored runs.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use vouch_evidence::verify::{self, Proposed};
use vouch_evidence::{Command, Evidence, Ruling, Run, Verdict};

use crate::inquiry::Inquiry;
use crate::{Analyst, Error, Result, Watch};

/// How evidence is named outside its run, as every run has an `E1`.
pub fn citation(run: &Run, evidence: &Evidence) -> String {
    format!("{}/{}", run.id, evidence.id)
}

impl Analyst {
    /// Rules on each claim. It names its evidence by [`citation`], and that evidence is copied into the new run.
    pub fn verify_claims(&self, claims: &[Proposed], watch: &Watch) -> Result<Run> {
        self.inquire(Command::Check, None, watch, |inquiry| {
            let mut copies = HashMap::new();
            for claim in claims {
                let mut evidence = Vec::new();
                for cited in &claim.evidence {
                    evidence.push(match copies.entry(cited) {
                        Entry::Occupied(copy) => String::clone(copy.get()),
                        Entry::Vacant(place) => place.insert(self.copy_into(inquiry, cited)?).clone(),
                    });
                }
                let text = inquiry.connection.mask_text(&claim.text);
                let (verdict, reason, figures) =
                    match verify::claim(&Proposed { text: text.clone(), evidence }, &inquiry.run.evidence) {
                        Ok(held) => (held.verdict(), held.reason().map(str::to_owned), held.figures().to_vec()),
                        Err(rejected) => (Verdict::Incorrect, Some(rejected.reason), Vec::new()),
                    };
                inquiry.run.rulings.push(Ruling { text, verdict, reason, figures, correction: None });
            }
            Ok(())
        })
    }

    /// Returns the copy's id.
    fn copy_into(&self, inquiry: &mut Inquiry, cited: &str) -> Result<String> {
        let unknown = || Error::Request(format!("there is no evidence {cited}. Cite it in full, as RUN/E1."));
        let (run, id) = cited.split_once('/').ok_or_else(unknown)?;
        let run = self.earlier_run(run)?;
        let evidence = run.evidence.get(id).ok_or_else(unknown)?;
        Ok(inquiry.record(Evidence::clone(evidence)).id.clone())
    }
}
