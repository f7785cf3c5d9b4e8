//! What is shown of a run, and in what order, whatever the medium.

mod profile;
mod prose;
mod table;
mod trail;
mod verdicts;

use itertools::Itertools;
use vouch_evidence::{Answer, Chart, Command, Evidence, Finding, KeyNumber, Outcome, Report, Run, Section, Status};

pub use self::prose::Prose;
pub use self::table::{Column, Table};
pub use self::trail::{Exhibit, Rows, step, trail};
use crate::cells::Precision;
use crate::picture::{self, Picture};
use crate::plain::{clean, counted};

/// How much room a medium has.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// The findings of an `explore` past this many are given as headlines.
    pub findings_in_full: usize,
    pub table_rows: usize,
}

/// A titled run of blocks. None is empty.
#[derive(Debug)]
pub struct Part<'a> {
    pub title: Option<String>,
    pub blocks: Vec<Block<'a>>,
}

/// All text in a block has been cleaned.
#[derive(Debug)]
pub enum Block<'a> {
    /// The words that matter most: an answer, a report's summary.
    Lead(Prose<'a>),
    Paragraph(Prose<'a>),
    /// Small print.
    Aside(String),
    /// Why there is no result, or only part of one.
    Notice {
        title: &'static str,
        message: Prose<'a>,
    },
    Finding(Card<'a>),
    KeyNumbers(&'a [KeyNumber]),
    /// A result as a chart, a table or both.
    Result {
        chart: Option<Charted<'a>>,
        table: Option<Table<'a>>,
    },
    /// What a Python step drew.
    Picture(Picture),
    List(Vec<Item<'a>>),
    /// Questions that can be asked as they stand.
    Questions(Vec<String>),
    Exhibit(Exhibit<'a>),
}

pub type Charted<'a> = (&'a Chart, &'a Evidence);

#[derive(Debug)]
pub struct Card<'a> {
    /// Its place in the run's findings.
    pub place: usize,
    pub finding: &'a Finding,
    pub headline: Prose<'a>,
    /// None when only the headline is shown.
    pub body: Option<CardBody<'a>>,
}

#[derive(Debug)]
pub struct CardBody<'a> {
    pub explanation: Prose<'a>,
    pub chart: Option<Charted<'a>>,
    pub why_it_matters: Prose<'a>,
}

#[derive(Debug)]
pub struct Item<'a> {
    pub label: Option<(&'static str, Tone)>,
    pub text: Prose<'a>,
    /// Lines in smaller print below it.
    pub details: Vec<Prose<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Good,
    Doubtful,
    Bad,
    Neutral,
}

impl<'a> Item<'a> {
    fn new(text: Prose<'a>) -> Self {
        Self { label: None, text, details: Vec::new() }
    }

    fn labelled(label: (&'static str, Tone), text: Prose<'a>) -> Self {
        Self { label: Some(label), ..Self::new(text) }
    }

    fn detail(mut self, line: Option<Prose<'a>>) -> Self {
        self.details.extend(line.filter(|line| !line.is_empty()));
        self
    }
}

impl<'a> Block<'a> {
    fn table(table: Table<'a>) -> Self {
        Self::Result { chart: None, table: Some(table) }
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::Lead(prose) | Self::Paragraph(prose) => prose.is_empty(),
            Self::Aside(text) => text.is_empty(),
            Self::KeyNumbers(numbers) => numbers.is_empty(),
            Self::Result { chart, table } => chart.is_none() && table.is_none(),
            Self::List(items) => items.is_empty(),
            Self::Questions(questions) => questions.is_empty(),
            Self::Notice { .. } | Self::Finding(_) | Self::Picture(_) | Self::Exhibit(_) => false,
        }
    }
}

/// Parts in order. One with nothing to say is left out.
#[derive(Debug, Default)]
struct Parts<'a>(Vec<Part<'a>>);

impl<'a> Parts<'a> {
    fn add(&mut self, title: &str, blocks: impl IntoIterator<Item = Block<'a>>) {
        let blocks: Vec<Block> = blocks.into_iter().filter(|block| !block.is_empty()).collect();
        if !blocks.is_empty() {
            self.0.push(Part { title: (!title.is_empty()).then(|| clean(title)), blocks });
        }
    }
}

/// The title of a run as a document.
pub fn title(run: &Run) -> String {
    let sources = source_names(&run.sources);
    clean(&match (&run.report, run.command, &run.question) {
        (Some(report), ..) if !report.title.is_empty() => report.title.clone(),
        (_, Command::Ask, Some(question)) => question.clone(),
        (_, Command::Explore, _) => format!("What stands out in {sources}"),
        (_, Command::Profile, _) => format!("Profile of {sources}"),
        (_, Command::Check, _) => format!("A draft checked against {sources}"),
        (_, Command::Replay, _) => format!("An earlier run replayed on {sources}"),
        (_, Command::Sql | Command::Ask, _) => format!("A query on {sources}"),
        (_, Command::Report, _) => format!("Report on {sources}"),
    })
}

/// The sources by their last names, as a shared document should not give away folders or hosts.
pub fn source_names(sources: &[String]) -> String {
    const MOST_NAMED: usize = 3;
    let name = |source: &String| match source.split('?').next().unwrap_or(source).trim_end_matches('/') {
        "-" => "standard input".to_owned(),
        path => clean(path.rsplit('/').next().unwrap_or(path)),
    };
    match sources.len() {
        1..=MOST_NAMED => sources.iter().map(name).join(", "),
        0 => "the data".into(),
        many => counted(many, "source"),
    }
}

/// Where a document is from, in a line.
pub fn byline(run: &Run) -> String {
    let model = run.usage.as_ref().map(|usage| format!("with {}", clean(&usage.model)));
    let day = run.started.with_timezone(&chrono::Local).format("%-d %B %Y").to_string();
    [source_names(&run.sources), day].into_iter().chain(model).join(" · ")
}

/// Every chart of a run that has its evidence, in the order in which they are shown.
pub fn charts(run: &Run) -> Vec<Charted<'_>> {
    let answer = run.answer.iter().flat_map(|a| a.chart.iter().chain(a.sections.iter().flat_map(|s| &s.chart)));
    let trend = run.report.iter().flat_map(|report| &report.trend).flat_map(|section| &section.chart);
    let findings = run.findings.iter().flat_map(|finding| &finding.chart);
    let outliers = run.report.iter().flat_map(|report| &report.outliers).flat_map(|section| &section.chart);
    answer.chain(trend).chain(findings).chain(outliers).filter_map(|chart| charted(run, Some(chart))).collect()
}

fn charted<'a>(run: &'a Run, chart: Option<&'a Chart>) -> Option<Charted<'a>> {
    chart.and_then(|chart| Some((chart, &**run.evidence.get(&chart.evidence)?)))
}

/// Everything but the trail.
pub fn parts(run: &Run, room: Room) -> Vec<Part<'_>> {
    let mut parts = Parts::default();
    parts.add("", opening(run));
    if let Some(report) = &run.report {
        add_report(&mut parts, run, report, room);
    } else {
        if let Some(answer) = &run.answer {
            add_answer(&mut parts, run, answer, room);
        }
        let (full, brief) = (0..run.findings.len()).partition::<Vec<_>, _>(|place| *place < room.findings_in_full);
        parts.add("", full.into_iter().map(|place| card(run, place, true)));
        parts.add("Also", brief.into_iter().map(|place| card(run, place, false)));
    }
    if let Some(catalog) = &run.profile {
        profile::add(&mut parts, catalog);
    }
    parts.add("", verdicts::rulings(&run.rulings));
    parts.add("", verdicts::replayed(&run.replayed));
    let faults = run.data_quality.iter().map(|fault| Item::new(Prose::new(&fault.headline, &fault.claims)));
    let notes = run.notes.iter().map(|note| Item::new(Prose::plain(note)));
    parts.add("Notes on the data", [Block::List(faults.chain(notes).collect())]);
    if run.report.is_none() {
        let title = match (run.status, run.command) {
            (Status::Done, Command::Profile) => "Questions worth asking",
            (Status::Done, _) => "Ask next",
            _ => "Questions that work",
        };
        parts.add(title, [Block::Questions(run.suggestions.iter().map(|question| clean(question)).collect())]);
    }
    parts.0
}

/// Why the run stopped short, how its question was read, and what became of the user's own hypothesis.
fn opening(run: &Run) -> Vec<Block<'_>> {
    let message = Prose::plain(run.message.as_deref().unwrap_or_default());
    let reading = run.reading.iter().map(|reading| match run.command {
        Command::Ask | Command::Report => Block::Aside(format!("Read as: {}", clean(reading))),
        _ => Block::Aside(clean(reading)),
    });
    let own = run.hypotheses.iter().filter(|hypothesis| Some(&hypothesis.statement) == run.question.as_ref());
    let own = own.map(|hypothesis| Item::labelled(outcome(hypothesis.outcome), Prose::plain(&hypothesis.statement)));
    let notice = |title| Block::Notice { title, message: message.clone() };
    let status = match run.status {
        Status::Done => Block::Paragraph(message.clone()),
        Status::Unanswerable => notice("The data cannot say"),
        Status::NeedsClarification => notice("One thing is unclear"),
        Status::NeedsModel => notice("Not understood without a model"),
        Status::Incomplete => notice("Stopped early"),
    };
    reading.chain([Block::List(own.collect()), status]).collect()
}

fn outcome(outcome: Outcome) -> (&'static str, Tone) {
    match outcome {
        Outcome::Supported => ("supported", Tone::Good),
        Outcome::Contradicted => ("contradicted", Tone::Bad),
        Outcome::Inconclusive => ("inconclusive", Tone::Doubtful),
        Outcome::Untested => ("untested", Tone::Doubtful),
    }
}

fn card(run: &Run, place: usize, in_full: bool) -> Block<'_> {
    let finding = &run.findings[place];
    let prose = |text| Prose::new(text, &finding.claims);
    let body = in_full.then(|| CardBody {
        explanation: prose(&finding.explanation),
        chart: charted(run, finding.chart.as_ref()),
        why_it_matters: prose(&finding.why_it_matters),
    });
    Block::Finding(Card { place, finding, headline: prose(&finding.headline), body })
}

fn result<'a>(run: &'a Run, table: Option<&String>, chart: Option<&'a Chart>, room: Room) -> Block<'a> {
    let precision = if run.command == Command::Sql { Precision::Exact } else { Precision::Readable };
    let mut table =
        table.and_then(|id| run.evidence.get(id)).map(|found| Table::head(found, room.table_rows, precision));
    if let (Some(table), Some(chart)) = (&mut table, chart) {
        table.mark_partial(chart);
        table.drop_total(chart);
    }
    Block::Result { chart: charted(run, chart), table }
}

fn section<'a>(run: &'a Run, section: &'a Section, room: Room) -> [Block<'a>; 2] {
    let result = result(run, section.table.as_ref(), section.chart.as_ref(), room);
    [Block::Paragraph(Prose::statement(&section.statement)), result]
}

fn add_answer<'a>(parts: &mut Parts<'a>, run: &'a Run, answer: &'a Answer, room: Room) {
    let is_one_cell = |id: &&String| run.evidence.get(id).is_some_and(|e| e.row_count == 1 && e.columns.len() == 1);
    let said = answer.claims.iter().any(|claim| !claim.figures().is_empty());
    let table = answer.table.as_ref().filter(|id| !(said && is_one_cell(id)));
    let left_out = answer.left_out.iter().map(|what| Block::Aside(format!("Left out: {}", clean(what))));
    let lead = Block::Lead(Prose::new(&answer.text, &answer.claims));
    let picture = picture::of_run(run);
    let result = result(run, table, answer.chart.as_ref().filter(|_| picture.is_none()), room);
    parts.add("", [lead].into_iter().chain(picture.map(Block::Picture)).chain([result]).chain(left_out));
    for part in &answer.sections {
        parts.add(&part.title, section(run, part, room));
    }
}

fn add_report<'a>(parts: &mut Parts<'a>, run: &'a Run, report: &'a Report, room: Room) {
    let titled = |part: &'a Section, otherwise| if part.title.is_empty() { otherwise } else { part.title.as_str() };
    parts.add("", [Block::Lead(Prose::statement(&report.summary))]);
    parts.add("Key numbers", [Block::KeyNumbers(&report.key_numbers)]);
    if let Some(trend) = &report.trend {
        parts.add(titled(trend, "Trend"), section(run, trend, room));
    }
    parts.add("Findings", (0..run.findings.len()).map(|place| card(run, place, true)));
    if let Some(outliers) = &report.outliers {
        parts.add(titled(outliers, "Outliers"), section(run, outliers, room));
    }
    let recommendations = report.recommendations.iter().map(|recommendation| {
        let tie = Prose::plain(&format!("From finding {}", recommendation.finding.saturating_add(1)));
        Item::new(Prose::statement(&recommendation.statement)).detail(Some(tie))
    });
    parts.add("Recommendations", [Block::List(recommendations.collect())]);
}
