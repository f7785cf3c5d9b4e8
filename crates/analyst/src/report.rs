//! Gathers a report.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use vouch_evidence::{
    Command, Finding, KeyNumber, Kind, Piece, Recommendation, Report, Run, Sentence, Statement, Status, say, verify,
};
use vouch_query::calendar::Period;
use vouch_query::plan::Grain;
use vouch_query::{Expr, Subject, names};
use vouch_scan::analysis::{self, KeyNumbers, Passage};
use vouch_scan::{Focus, Study};

use crate::analysis::{Unanswerable, focus, section, sort_out};
use crate::inquiry::Inquiry;
use crate::{Analyst, Explore, Result, Watch, agent, ask, explore};

/// More than this would be a list of chores, and no advice.
const MOST_RECOMMENDATIONS: usize = 3;

/// The trend of a report on one period reaches this many years back, which is enough to show a season.
const YEARS_OF_CONTEXT: i64 = 3;

impl Analyst {
    /// `about` names the subject or the period, such as "this month's sales".
    pub fn report(&self, about: Option<&str>, watch: &Watch) -> Result<Run> {
        self.inquire(Command::Report, about, watch, |inquiry| match inquiry.run.question.clone() {
            Some(about) => ask::read_subject(inquiry, &about)?.map_or(Ok(()), |it| gather(inquiry, Some(&it))),
            None => gather(inquiry, None),
        })
    }
}

/// Fills in the run's report and findings, or its status and message where the data cannot say.
pub(crate) fn gather(inquiry: &mut Inquiry, subject: Option<&Subject>) -> Result<()> {
    let studies = match subject {
        Some(subject) => Vec::from_iter(crate::analysis::study(inquiry, subject)?),
        None => explore::studies(inquiry, &Explore::default())?,
    };
    let Some(study) = studies.first() else {
        return decline(inquiry, "There is no table to report on. `vouch profile` shows what was read.".into());
    };
    let subject = subject.cloned().unwrap_or_else(|| Subject { table: study.table.name.clone(), ..Subject::default() });
    let numbers = match sort_out(analysis::key_numbers(study, &subject, inquiry))? {
        Ok(numbers) => numbers,
        Err(Unanswerable(message)) => return decline(inquiry, message),
    };
    let mut period = numbers.period.clone();
    find(inquiry, &studies, &subject, numbers.within.clone())?;
    let is_widened = inquiry.run.findings.is_empty() && numbers.within.is_some();
    if is_widened {
        find(inquiry, &studies, &subject, None)?;
    }
    if let Some(period) = period.as_mut().filter(|_| is_widened && !inquiry.run.findings.is_empty()) {
        *period += " The findings cover all the data, as this period alone shows none.";
    }
    let findings_are_wider = is_widened || (period.is_some() && numbers.within.is_none());
    // A report stands without findings.
    inquiry.run.notes.extend(inquiry.run.message.take());

    let trend = sort_out(analysis::trend_in_brief(study, &leading_up_to(&subject), inquiry))?.ok();
    let outliers = sort_out(analysis::outliers(study, &subject, inquiry))?.ok().flatten();
    let outliers = outliers.map(|passage| section(inquiry, passage)).transpose()?;
    // The section lists these rows already. Bunching has a test, and repeats name who made them.
    let lists_outliers = |it: &Finding| it.kind == Kind::Anomaly && it.test.is_none() && it.values.is_empty();
    inquiry.run.findings.retain(|finding| outliers.is_none() || !lists_outliers(finding));
    let trend = trend.map(|passage| told_once(passage, &mut inquiry.run.findings));
    let trend = trend.map(|passage| section(inquiry, passage)).transpose()?;
    let report = Report {
        title: title(&subject, &inquiry.run.sources),
        summary: summary(inquiry, study, &subject, &numbers, findings_are_wider)?,
        key_numbers: key_numbers(inquiry, &numbers)?,
        period,
        recommendations: recommendations(&inquiry.run.findings),
        outliers,
        trend,
    };
    inquiry.run.report = Some(report);
    if inquiry.analyst.options.model.is_some() { agent::write_report(inquiry) } else { Ok(()) }
}

fn decline(inquiry: &mut Inquiry, message: String) -> Result<()> {
    (inquiry.run.status, inquiry.run.message) = (Status::Unanswerable, Some(message));
    Ok(())
}

/// Explores the rows of the subject, or the `whole` studies where it narrows nothing.
fn find(inquiry: &mut Inquiry, whole: &[Arc<Study>], subject: &Subject, within: Option<Expr>) -> Result<()> {
    let narrowed = Focus {
        filters: subject.filters.iter().cloned().chain(within).collect(),
        targets: subject.measure.iter().flat_map(|measure| measure.expr.source_columns()).collect(),
        groups: subject.groups.clone(),
        ..focus(subject)
    };
    let is_whole = whole.iter().all(|study| study.focus == narrowed);
    let studies = if is_whole {
        whole.to_vec()
    } else {
        Vec::from_iter(explore::study(inquiry, Some(&subject.table), &narrowed)?)
    };
    let reading = inquiry.run.reading.clone();
    inquiry.run.message =
        studies.is_empty().then(|| "No findings: the scan cannot apply this subject's filter.".into());
    if !studies.is_empty() {
        explore::gather(inquiry, &Explore::default(), &studies)?;
    }
    // The key numbers show which measure is the main one.
    inquiry.run.reading = reading;
    Ok(())
}

/// The subject over the years that end with its period.
fn leading_up_to(subject: &Subject) -> Subject {
    let context =
        |period: Period| Period { start: period.start.min(Grain::Year.add(period.end, -YEARS_OF_CONTEXT)), ..period };
    Subject { period: subject.period.map(context), ..subject.clone() }
}

fn title(subject: &Subject, sources: &[String]) -> String {
    let table = &subject.table;
    let name = match &subject.measure {
        Some(measure) => format!("{} report", measure.name),
        None if table.chars().all(char::is_alphabetic) => format!("{} report", names::spoken(table)),
        // Any other name is known best as its file spells it.
        None => {
            let letters = |name: &str| name.replace(|c: char| !c.is_alphanumeric(), "");
            let mut stems = sources.iter().filter_map(|source| Path::new(source).file_stem()?.to_str());
            let stem = stems.find(|stem| letters(stem) == letters(table) && !stem.contains(['*', '?']));
            format!("report on {}", stem.unwrap_or(table))
        }
    };
    let name = format!("{name} {}", subject.scope);
    let period = subject.period.map(|period| format!(": {}", period.name())).unwrap_or_default();
    format!("{}{period}", Sentence::from(name.trim_end()).capitalised())
}

/// The main measure, then what moved it or else the first finding.
fn summary(
    inquiry: &mut Inquiry,
    study: &Study,
    subject: &Subject,
    numbers: &KeyNumbers,
    findings_are_wider: bool,
) -> Result<Statement> {
    let reason = sort_out(analysis::main_reason(study, subject, inquiry))?.ok().flatten();
    let first = inquiry.run.findings.first().filter(|_| reason.is_none());
    let mut summary =
        Statement::verify(&Vec::from_iter([numbers.summary.clone()].into_iter().chain(reason)), &inquiry.run.evidence)?;
    if let Some(finding) = first {
        // Straight after one period's figures, it would be taken for that period's.
        let bridge = if findings_are_wider { "Over all periods, one finding stands out. " } else { "" };
        summary.text = format!("{} {bridge}{}", summary.text, finding.headline);
        summary.claims.extend(finding.claims.iter().filter(|claim| finding.headline.contains(claim.text())).cloned());
    }
    Ok(summary)
}

fn key_numbers(inquiry: &Inquiry, numbers: &KeyNumbers) -> Result<Vec<KeyNumber>> {
    let claim = |sentence: &Sentence| verify::sentence(sentence, &inquiry.run.evidence);
    let verified = numbers.numbers.iter().map(|number| {
        let changes = number.changes.iter().map(claim).collect::<Result<_, _>>()?;
        Ok(KeyNumber { name: number.name.clone(), value: claim(&number.value)?, changes })
    });
    verified.collect()
}

fn recommendations(findings: &[Finding]) -> Vec<Recommendation> {
    let actions = findings.iter().enumerate().filter_map(|(finding, it)| Some((finding, it.action.clone()?)));
    let recommend = |(finding, text)| Recommendation { statement: Statement { text, claims: Vec::new() }, finding };
    actions.take(MOST_RECOMMENDATIONS).map(recommend).collect()
}

/// Where a finding is about the same series, the trend keeps the chart and the finding keeps the figures.
fn told_once(mut trend: Passage, findings: &mut [Finding]) -> Passage {
    let drawn = trend.chart.as_ref().map(|chart| chart.evidence.clone());
    for (finding, number) in findings.iter_mut().zip(1..) {
        let Some(chart) = finding.chart.take_if(|chart| Some(&chart.evidence) == drawn.as_ref()) else { continue };
        let in_headline = finding.claims.iter().filter(|claim| finding.headline.contains(claim.text()));
        let told = in_headline.flat_map(|claim| claim.figures()).map(|figure| figure.shown.as_str()).collect_vec();
        let repeats = |sentence: &Sentence| {
            let figures = sentence.0.iter().filter(|piece| matches!(piece, Piece::Figure { .. })).collect_vec();
            !figures.is_empty() && figures.iter().all(|figure| told.contains(&figure.text()))
        };
        if let Some(first) = trend.sentences.iter().position(repeats) {
            trend.sentences[first] = say!("{}, as finding {} shows.", chart.title, number.to_string());
            trend.sentences.retain(|sentence| !repeats(sentence));
        }
    }
    trend
}
