//! The tools that gather evidence, which every task shares.

mod analyses;
mod comparison;
mod look_up;
mod plan;
mod query;

use serde_json::Value;
use vouch_evidence::Finding;

use super::briefing::{self, Briefing};
use super::session::{Handled, Session, parse};
use crate::inquiry::Inquiry;
use crate::python::Python;
use crate::{Error, Result};
pub use analyses::told;
pub use plan::{Agenda, looked_into};

pub const ALL: &[&str] =
    &["plan", "run_sql", "run_python", "look_up_tables", "look_up_values", "test", "drill_down", "analyse"];

/// What the tools keep between calls.
pub struct Workbench {
    queries_left: u32,
    python: Option<Python>,
    knows_all_tables: bool,
    /// Each query or Python step as the model wrote it, with the id of its evidence.
    steps: Vec<(String, String)>,
    tests: usize,
    pub agenda: Agenda,
    /// What has passed the scan's test, and the ready-made analyses' charts.
    pub tested: Vec<Finding>,
    pub charts: Vec<vouch_evidence::Chart>,
    /// The columns of each comparison that failed the test, and why.
    pub refuted: Vec<(Vec<String>, String)>,
    /// The id of the newest evidence that the model asked for.
    pub newest: Option<String>,
}

impl Workbench {
    pub fn new(inquiry: &Inquiry) -> Self {
        Self {
            queries_left: inquiry.analyst.options.budget.queries,
            python: None,
            knows_all_tables: false,
            steps: Vec::new(),
            tests: 0,
            agenda: Agenda::new(&inquiry.run),
            tested: Vec::new(),
            charts: Vec::new(),
            refuted: Vec::new(),
            newest: None,
        }
    }

    /// Those of `tools` that can do anything in this run.
    pub fn usable(&mut self, tools: &[&'static str], inquiry: &mut Inquiry) -> Vec<&'static str> {
        if tools.contains(&"run_python") {
            match Python::new(&inquiry.analyst.options) {
                Ok(python) => self.python = Some(python),
                Err(why) => inquiry.run.notes.push(format!("The data was analysed with SQL alone. {why}")),
            }
        }
        let is_usable = |tool: &&str| match *tool {
            "run_python" => self.python.is_some(),
            "look_up_tables" => !self.knows_all_tables,
            _ => true,
        };
        tools.iter().copied().filter(is_usable).collect()
    }

    /// Lets Python load its libraries while the model thinks, once there is something for it to read.
    pub fn prepare(&mut self, has_evidence: bool) {
        if let Some(python) = self.python.as_mut().filter(|_| has_evidence) {
            python.warm();
        }
    }

    pub fn queries_left(&self) -> u32 {
        self.queries_left
    }

    pub fn has_only_failed(&self, inquiry: &Inquiry) -> bool {
        self.steps.is_empty() && self.queries_left < inquiry.analyst.options.budget.queries
    }

    fn spend_query(&mut self) -> Result<()> {
        let spent = || Error::Request("The budget of queries is spent. Use the evidence that you have.".into());
        self.queries_left = self.queries_left.checked_sub(1).ok_or_else(spent)?;
        Ok(())
    }
}

impl Session<'_, '_> {
    /// The description of the data, with `first` and the tables that bear on `subject` before the others.
    pub fn brief(&mut self, subject: &str, first: &[String]) -> Result<String> {
        let Briefing { text, is_whole } = briefing::brief(self.inquiry, subject, first, self.caller.room())?;
        self.bench.knows_all_tables = is_whole;
        Ok(text)
    }
}

pub fn handle(session: &mut Session, tool: &str, arguments: Value) -> Result<Handled> {
    let question = arguments["question"].as_u64();
    let before = session.inquiry.run.evidence.iter().len();
    let handled = match tool {
        "plan" => plan::record(session, parse(arguments)?),
        "run_sql" => query::run_sql(session, parse(arguments)?, question),
        "run_python" => query::run_python(session, parse(arguments)?, question),
        "look_up_tables" => look_up::tables(session, parse(arguments)?),
        "look_up_values" => look_up::values(session, parse(arguments)?),
        "analyse" => analyses::analyse(session, parse(arguments)?),
        _ => analyses::test(session, parse(arguments)?),
    }?;
    let made = session.inquiry.run.evidence.iter().skip(before).map(|evidence| evidence.id.clone()).collect();
    let answered = question.filter(|_| matches!(handled, Handled::Progress(_)));
    session.bench.agenda.link(answered, made, &mut session.inquiry.run);
    Ok(handled)
}
