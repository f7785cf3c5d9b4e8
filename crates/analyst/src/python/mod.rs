//! Python steps as evidence.

mod inputs;
mod results;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use itertools::Itertools;
use vouch_data::{Error as DataError, RowSink};
use vouch_evidence::{Evidence, KEPT_ROWS, Method};
pub use vouch_sandbox::Unavailable;
use vouch_sandbox::{Error as SandboxError, Interpreter, Limits, Outcome, Step};

use self::inputs::ArrowSink;
use crate::inquiry::{Inquiry, millis};
use crate::{Error, Options, Watch};

/// The environment's folder under the home folder.
const ENVIRONMENT: &str = "python";
/// Room for a result of some millions of rows.
const DISK: u64 = 1 << 30;

/// Why a step gave no evidence.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StepError {
    /// The code raised, broke a limit or named no such input. The text is for whoever wrote the code.
    #[error("{0}")]
    Failed(String),
    #[error("interrupted")]
    Cancelled,
}

impl From<SandboxError> for StepError {
    fn from(error: SandboxError) -> Self {
        if matches!(error, SandboxError::Cancelled) { Self::Cancelled } else { Self::Failed(error.to_string()) }
    }
}

impl From<DataError> for StepError {
    fn from(error: DataError) -> Self {
        if matches!(error, DataError::Cancelled) { Self::Cancelled } else { Self::Failed(error.to_string()) }
    }
}

impl From<io::Error> for StepError {
    fn from(error: io::Error) -> Self {
        SandboxError::from(error).into()
    }
}

/// Installs the pinned environment under `home`, unless it is there already, and gives its interpreter.
pub fn setup(home: &Path, watch: &Watch) -> crate::Result<PathBuf> {
    let folder = home.join(ENVIRONMENT);
    crate::Store::open(home)?;
    vouch_sandbox::install(&folder, &|doing| watch.working(doing), &|| watch.cancel.is_cancelled()).map_err(|error| {
        match error {
            SandboxError::Cancelled => DataError::Cancelled.into(),
            SandboxError::Io(cause) => {
                DataError::io(format!("cannot install Python in {}", folder.display()))(cause).into()
            }
            SandboxError::Failed(why) => Error::Request(format!("Python was not installed: {why}")),
        }
    })
}

/// Runs a trivial step in the sandbox, and gives the interpreter that ran it.
pub fn probe(options: &Options) -> Result<PathBuf, Unavailable> {
    let mut python = Python::new(options)?;
    let ran = python.step().and_then(|step| step.run("result = 1", &[], 1, python.limits.time, &|| false));
    ran.map(|_| python.interpreter.program().into()).map_err(|error| Unavailable {
        reason: format!(
            "{} cannot run in the sandbox: {}",
            python.interpreter.program().display(),
            error.to_string().trim_end_matches(['.', ' '])
        ),
        cure: "Unset VOUCH_PYTHON and run `vouch setup python`.".into(),
    })
}

/// The sandbox of one run.
pub(crate) struct Python {
    interpreter: Interpreter,
    home: PathBuf,
    limits: Limits,
    waiting: Option<Step>,
    /// The whole of each result that is too long for its evidence, by its code and its inputs.
    wholes: HashMap<(String, Vec<String>), File>,
}

impl Python {
    /// Starts no process.
    pub fn new(options: &Options) -> Result<Self, Unavailable> {
        let installed = || Interpreter::installed(&options.home.join(ENVIRONMENT));
        Ok(Self {
            interpreter: options.python.as_deref().map_or_else(installed, Interpreter::named)?,
            home: options.home.clone(),
            limits: Limits { time: options.budget.python_time, memory: options.budget.python_bytes, disk: DISK },
            waiting: None,
            wholes: HashMap::new(),
        })
    }

    /// Starts an interpreter for the next step, unless one is waiting. A failure shows when a step is run.
    pub fn warm(&mut self) {
        self.waiting = self.step().ok();
    }

    fn step(&mut self) -> Result<Step, SandboxError> {
        if let Some(step) = self.waiting.take() {
            return Ok(step);
        }
        let parent = std::path::absolute(self.home.join("tmp"))?;
        std::fs::create_dir_all(&parent)?;
        Step::start(&self.interpreter, &parent, self.limits)
    }

    /// Runs one step on earlier evidence. The evidence that it gives is not recorded yet.
    pub fn run(
        &mut self,
        inquiry: &mut Inquiry,
        purpose: &str,
        code: &str,
        ids: &[String],
    ) -> Result<Evidence, StepError> {
        inquiry.watch.working(purpose);
        let started = Instant::now();
        let ids: Vec<String> = ids.iter().map(|id| id.trim().to_uppercase()).unique().collect();
        let inputs = evidence_named(inquiry, &ids)?;
        let outcome = self.execute(inquiry, code, &inputs)?;
        let evidence = results::evidence(outcome, code.into(), &inputs);
        Ok(Evidence { purpose: purpose.into(), millis: millis(started.elapsed()), ..evidence })
    }

    fn execute(&mut self, inquiry: &mut Inquiry, code: &str, inputs: &[Arc<Evidence>]) -> Result<Outcome, StepError> {
        // The interpreter loads its libraries while the inputs are written.
        let step = self.step()?;
        for (place, input) in inputs.iter().enumerate() {
            self.write_whole(inquiry, input, step.input(place)?)?;
        }
        let ids: Vec<String> = inputs.iter().map(|input| input.id.clone()).collect();
        let time = self.limits.time.min(inquiry.limits().time);
        let mut outcome = step.run(code, &ids, KEPT_ROWS, time, &|| inquiry.watch.cancel.is_cancelled())?;
        self.wholes.extend(outcome.whole.take().map(|whole| ((code.to_owned(), ids), whole)));
        Ok(outcome)
    }

    /// Evidence keeps only the start of a long result, so the rest is computed again.
    fn write_whole(&mut self, inquiry: &mut Inquiry, input: &Evidence, mut file: File) -> Result<(), StepError> {
        if let (Method::Python { code, inputs, .. }, true) = (&input.method, input.is_truncated()) {
            let key = (code.clone(), inputs.clone());
            if !self.wholes.contains_key(&key) {
                let earlier = inquiry.run.evidence.iter().take_while(|other| other.id != input.id);
                let sources =
                    inputs.iter().filter_map(|id| earlier.clone().find(|other| other.id == *id).cloned()).collect_vec();
                self.execute(inquiry, code, &sources)?;
            }
            let gone = || StepError::Failed(format!("The whole of {} could not be computed again.", input.id));
            let whole = self.wholes.get_mut(&key).ok_or_else(gone)?;
            whole.rewind().and_then(|()| io::copy(whole, &mut file))?;
            return Ok(());
        }
        let mut sink = ArrowSink::new(file, self.limits.memory / 2);
        if let (Method::Sql { sql }, true) = (&input.method, input.is_truncated()) {
            inquiry.stream(sql, &mut sink)?;
        } else {
            sink.columns(&input.columns.iter().cloned().zip(input.types.iter().copied()).collect_vec())?;
            input.rows.iter().try_for_each(|row| sink.row(row.clone()).map(drop))?;
        }
        Ok(sink.finish()?)
    }
}

fn evidence_named(inquiry: &Inquiry, ids: &[String]) -> Result<Vec<Arc<Evidence>>, StepError> {
    if ids.is_empty() {
        return Err(StepError::Failed("A step needs an input. Run a query first, and name its id in inputs.".into()));
    }
    let find = |id: &String| {
        let known = || inquiry.run.evidence.iter().map(|evidence| &evidence.id).join(", ");
        let missing = || StepError::Failed(format!("There is no evidence {id}. Inputs can be: {}.", known()));
        inquiry.run.evidence.get(id).cloned().ok_or_else(missing)
    };
    ids.iter().map(find).collect()
}
