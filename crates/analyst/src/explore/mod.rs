//! Finds what is worth knowing.

mod comparison;
mod hypothesis;
mod proof;

use std::sync::Arc;
use std::time::Instant;

use itertools::Itertools;
use vouch_evidence::{Command, Kind, Run, Step, StepKind, numbers};
use vouch_query::Catalog;
use vouch_scan::{Focus, Lead, Ranking, Study, tables};

pub(crate) use comparison::test;

use crate::inquiry::{Inquiry, millis};
use crate::profile::table_named;
use crate::{Analyst, Result, Watch, agent};

/// Of a larger source, the tables with the most rows are profiled.
const MOST_PROFILED: usize = 30;
/// A model is given at least this many leads to start from.
const LEADS_FOR_A_MODEL: usize = 6;
const MOST_FAULTS: usize = 3;
/// A fault in the data ranks among the findings from this score, by which the scan says that it changes a conclusion.
const GRAVE_FAULT: f64 = 0.5;

/// The share of a category with less prominence than this leads only for want of any measure.
const LEAST_PROMINENCE: f64 = 0.25;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explore {
    pub goal: Option<String>,
    pub hypothesis: Option<String>,
    /// The most findings to give.
    pub top: usize,
    /// The tables to look at. With none, vouch picks them.
    pub tables: Vec<String>,
}

impl Default for Explore {
    fn default() -> Self {
        Self { goal: None, hypothesis: None, top: 5, tables: Vec::new() }
    }
}

impl Analyst {
    pub fn explore(&self, request: &Explore, watch: &Watch) -> Result<Run> {
        let question = request.hypothesis.as_deref().or(request.goal.as_deref());
        self.inquire(Command::Explore, question, watch, |inquiry| {
            if request.hypothesis.is_some() && hypothesis::test(inquiry)? {
                return Ok(());
            }
            let studies = studies(inquiry, request)?;
            if self.options.model.is_none() {
                return gather(inquiry, request, &studies);
            }
            gather(inquiry, &Explore { top: request.top.max(LEADS_FOR_A_MODEL), ..request.clone() }, &studies)?;
            let leads = std::mem::take(&mut inquiry.run.findings);
            inquiry.run.message = None;
            agent::explore(inquiry, request, &studies.iter().map(|study| study.table.name.clone()).collect_vec(), leads)
        })
    }
}

/// The fact tables as the goal steers them, the main one first.
pub(crate) fn studies(inquiry: &mut Inquiry, request: &Explore) -> Result<Vec<Arc<Study>>> {
    let listed = inquiry.analyst.database.catalog();
    let named: Vec<String> = request.tables.iter().map(|name| table_named(&listed, name)).try_collect()?;
    let among = if named.is_empty() { largest_tables(inquiry, &listed) } else { named };
    let catalog = inquiry.profile_with_children(&among)?;
    let goal =
        inquiry.run.question.as_deref().map(|text| vouch_language::goal(&catalog, text, inquiry.analyst.options.today));
    let goal = goal.unwrap_or_default();
    inquiry.run.reading =
        (!goal.reading.is_empty()).then(|| format!("Read the goal as: {}.", goal.reading.trim_end_matches('.')));
    let mut measured =
        goal.targets.iter().map(|at| at.table.clone()).filter(|table| among.contains(table)).collect_vec();
    if measured.is_empty() {
        let touches = |table: &&String| {
            goal.tables.iter().any(|it| it == *table || catalog.parents(table, &[]).contains_key(it.as_str()))
        };
        measured.extend(among.iter().filter(touches).cloned());
    }
    let facts = tables::fact_tables(&catalog, if measured.is_empty() { &among } else { &measured });
    let focus = Focus {
        time: goal.groups.iter().find(|at| catalog.column(at).is_some_and(|column| column.ty.is_moment())).cloned(),
        targets: goal.targets,
        groups: goal.groups,
        values: goal.values.iter().flat_map(|condition| &condition.values).map(ToString::to_string).collect(),
        about_time: goal.about_time,
        counts_rows: goal.counts_rows,
        ..Focus::default()
    };
    facts.into_iter().filter_map(|table| study(inquiry, Some(&table.name), &focus).transpose()).collect()
}

fn largest_tables(inquiry: &mut Inquiry, catalog: &Catalog) -> Vec<String> {
    let left_out = catalog.tables.len().saturating_sub(MOST_PROFILED);
    if left_out > 0 {
        inquiry.run.notes.push(format!(
            "Looked at the {MOST_PROFILED} largest tables and left out {left_out}. Name others with --table."
        ));
    }
    let largest = catalog.tables.iter().sorted_by_key(|table| std::cmp::Reverse(table.row_count));
    largest.take(MOST_PROFILED).map(|table| table.name.clone()).collect()
}

/// A table with its parents' attributes, or with none named the main fact table. None when there is no such table, or
/// the focus has a filter that only an engine can compute.
pub(crate) fn study(inquiry: &mut Inquiry, table: Option<&str>, focus: &Focus) -> Result<Option<Arc<Study>>> {
    let database = &inquiry.analyst.database;
    let Some(table) = table else {
        let among = largest_tables(inquiry, &database.catalog());
        let catalog = inquiry.profile(&among)?;
        let main = tables::fact_tables(&catalog, &among).first().map(|table| table.name.clone());
        return main.map_or(Ok(None), |main| study(inquiry, Some(&main), focus));
    };
    let catalog = inquiry.profile(&[table.to_owned()])?;
    let parents = catalog.parents(table, &[]).into_keys().map(str::to_owned).collect_vec();
    let catalog = inquiry.profile_with_children(&[&parents[..], &[table.to_owned()]].concat())?;
    let asked = focus.filters.iter().flat_map(|filter| filter.source_columns()).chain(focus.groups.clone());
    let asked = asked.chain(focus.targets.clone()).chain(focus.time.clone()).filter(|at| parents.contains(&at.table));
    let joined = tables::joined_columns(&catalog, table).into_iter().chain(asked).unique().collect_vec();
    let frame = database.frame(table, &joined, &inquiry.limits())?;
    inquiry.watch.working(format!("Studying {table}"));
    Ok(Study::new(&catalog, frame, focus).map(Arc::new))
}

/// Searches the studies, and fills in the run's findings, faults and hypotheses. The first study counts the most.
pub(crate) fn gather(inquiry: &mut Inquiry, request: &Explore, studies: &[Arc<Study>]) -> Result<()> {
    let (mut findings, mut faults) = (Ranking::default(), Ranking::default());
    let mut main = None;
    for study in studies {
        let is_minor = |lead: &Lead| lead.kind == Kind::DataQuality && lead.score < GRAVE_FAULT;
        let (minor, leads): (_, Vec<Lead>) = search(inquiry, study)?.into_iter().partition(is_minor);
        main = main.or_else(|| Some(main_target(study).into_iter().chain(study.absences(&leads)).join(" ")));
        findings.add(study, leads);
        faults.add(study, minor);
        inquiry.run.notes.extend(study.left_out.iter().cloned());
    }
    inquiry.run.findings = proof::best(inquiry, findings, request.top)?;
    inquiry.run.data_quality = proof::best(inquiry, faults, MOST_FAULTS)?;
    let reading = inquiry.run.reading.take().into_iter().chain(main).join(" ");
    inquiry.run.reading = Some(reading.trim().to_owned()).filter(|reading| !reading.is_empty());
    if inquiry.run.findings.is_empty() {
        inquiry.run.message = Some(nothing_found(studies));
    }
    Ok(())
}

fn search(inquiry: &mut Inquiry, study: &Study) -> Result<Vec<Lead>> {
    let (table, started) = (&study.table.name, Instant::now());
    inquiry.watch.working(format!("Searching {table}"));
    let leads = study.leads();
    let count =
        |n: usize, noun: &str| format!("{} {noun}{}", numbers::grouped(n as f64, 0), if n == 1 { "" } else { "s" });
    let rows = if study.frame.is_sample() {
        format!("a sample of {}", count(study.frame.rows, "row"))
    } else {
        "all rows".into()
    };
    let summary = format!(
        "Made {} on {rows} of {table}, and kept {}",
        count(study.comparisons(), "comparison"),
        count(leads.len(), "lead")
    );
    inquiry.step(Step { millis: millis(started.elapsed()), ..Step::new(StepKind::Scan, summary) });
    let rare = study.leads_beyond_the_sample(inquiry);
    let rare = proof::unless_failed(inquiry, rare, "Could not check the totals over all rows")?;
    Ok(leads.into_iter().chain(rare.into_iter().flatten()).collect())
}

/// Which measure was taken as the main one, unless the user said.
fn main_target(study: &Study) -> Option<String> {
    let (main, others) = study.targets().split_first().filter(|(main, _)| {
        study.focus.targets.is_empty()
            && !study.focus.counts_rows
            && (!main.is_flag() || study.prominence > LEAST_PROMINENCE)
    })?;
    let name =
        |it: &vouch_scan::study::Measure| if it.is_flag() { format!("the {}", it.label) } else { it.name.clone() };
    let close = others
        .iter()
        .take_while(|other| other.importance > 0.85)
        .filter(|other| other.id != main.id)
        .map(name)
        .filter(|other| *other != name(main))
        .unique()
        .take(3)
        .collect_vec();
    let beside = if close.is_empty() {
        String::new()
    } else {
        format!(", with {} close behind", vouch_evidence::Sentence::list(close))
    };
    let doubt = if study.has_clear_target() {
        ""
    } else {
        " No name says what the table is about, so the findings are spread."
    };
    Some(format!("Took {} as the main measure{beside}.{doubt}", name(main)))
}

fn nothing_found(studies: &[Arc<Study>]) -> String {
    let comparisons: usize = studies.iter().map(|study| study.comparisons()).sum();
    if studies.iter().all(|study| study.rows < tables::LEAST_ROWS) {
        format!("A table needs at least {} rows before any pattern can be told from chance.", tables::LEAST_ROWS)
    } else if comparisons == 0 {
        "No measure has a column to compare it by, other than its own copies and parts. `vouch profile` shows how each column was \
         read, and a notes file can set its role."
            .into()
    } else {
        let measures =
            studies.iter().flat_map(|study| study.targets()).map(|target| &target.name).unique().take(4).join(", ");
        let of = if measures.is_empty() { String::new() } else { format!(" in {measures}") };
        format!(
            "The scan made {} comparisons, looking for gaps, thresholds, relations, concentrations and changes \
             over time{of}. None was beyond chance, apart from what is true by definition.",
            numbers::grouped(comparisons as f64, 0)
        )
    }
}
