//! Gathers a report.

use std::sync::Arc;

use vouch_evidence::{
    Command, Finding, KeyNumber, Kind, Recommendation, Report, Run, Section, Sentence, Statement, Status, verify,
};
use vouch_query::calendar::Period;
use vouch_query::plan::Grain;
use vouch_query::{Expr, Subject, names};
use vouch_scan::analysis::{self, KeyNumbers};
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
    if inquiry.run.findings.is_empty() && numbers.within.is_some() {
        find(inquiry, &studies, &subject, None)?;
        let is_wider = !inquiry.run.findings.is_empty();
        period
            .iter_mut()
            .filter(|_| is_wider)
            .for_each(|period| *period += " The findings cover all the data, as this period alone shows none.");
    }
    // A report stands without findings.
    inquiry.run.notes.extend(inquiry.run.message.take());

    let trend = sort_out(analysis::trend_in_brief(study, &leading_up_to(&subject), inquiry))?.ok();
    let trend = trend.map(|passage| section(inquiry, passage)).transpose()?;
    let outliers = sort_out(analysis::outliers(study, &subject, inquiry))?.ok().flatten();
    let outliers = outliers.map(|passage| section(inquiry, passage)).transpose()?;
    tell_once(&mut inquiry.run.findings, trend.as_ref(), outliers.as_ref());
    let report = Report {
        title: title(&subject),
        summary: summary(inquiry, study, &subject, &numbers)?,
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

fn title(subject: &Subject) -> String {
    let name = subject.measure.as_ref().map_or_else(|| names::spoken(&subject.table), |measure| measure.name.clone());
    let name = format!("{name} report {}", subject.scope);
    let period = subject.period.map(|period| format!(": {}", period.name())).unwrap_or_default();
    format!("{}{period}", Sentence::from(name.trim_end()).capitalised())
}

/// The main measure, then what moved it or else the first finding.
fn summary(inquiry: &mut Inquiry, study: &Study, subject: &Subject, numbers: &KeyNumbers) -> Result<Statement> {
    let reason = sort_out(analysis::main_reason(study, subject, inquiry))?.ok().flatten();
    let first = inquiry.run.findings.first().filter(|_| reason.is_none());
    let mut summary =
        Statement::verify(&Vec::from_iter([numbers.summary.clone()].into_iter().chain(reason)), &inquiry.run.evidence)?;
    if let Some(finding) = first {
        summary.text = format!("{} {}", summary.text, finding.headline);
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

/// Leaves to the report's own sections what a finding would show again.
fn tell_once(findings: &mut Vec<Finding>, trend: Option<&Section>, outliers: Option<&Section>) {
    // Bunching has a test, and repeats name who made them.
    let lists_outliers = |it: &Finding| it.kind == Kind::Anomaly && it.test.is_none() && it.values.is_empty();
    findings.retain(|finding| outliers.is_none() || !lists_outliers(finding));
    let drawn = trend.and_then(|trend| trend.chart.as_ref()).map(|chart| &chart.evidence);
    for finding in findings {
        finding.chart.take_if(|chart| Some(&chart.evidence) == drawn);
    }
}
