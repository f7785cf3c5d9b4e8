//! Answers a question: by the parser where it understands every word, and otherwise by the model.

use std::sync::Arc;

use vouch_evidence::{Answer, Command, Evidence, Querier, QueryFailed, Run, Statement, Status, Step, StepKind};
use vouch_language::{Analysis, Declined, Question, Reader, Understood};
use vouch_query::{Catalog, Example, Plan, Subject};

use crate::analysis::{self, Unanswerable};
use crate::inquiry::Inquiry;
use crate::{Analyst, Result, Watch, agent, report};

/// Where a run's context holds the parser's form of its question.
const QUESTION: &str = "question";

impl Analyst {
    /// With `earlier`, the question may follow that run up.
    pub fn ask(&self, question: &str, earlier: Option<&Run>, watch: &Watch) -> Result<Run> {
        self.inquire(Command::Ask, Some(question), watch, |inquiry| {
            inquiry.run.follows = earlier.map(|run| run.id.clone());
            inquiry.run.context = earlier.map(|run| run.context.clone()).unwrap_or_default();
            let last = inquiry.run.context.remove(QUESTION).and_then(|stored| serde_json::from_value(stored).ok());
            answer(inquiry, earlier, last.as_ref())
        })
    }
}

fn answer(inquiry: &mut Inquiry, earlier: Option<&Run>, last: Option<&Question>) -> Result<()> {
    let text = inquiry.run.question.clone().unwrap_or_default();
    let (listed, options) = (inquiry.analyst.database.catalog(), &inquiry.analyst.options);
    if let Some(example) = Reader::new(&listed, options.today).approved(&text) {
        return run_approved(inquiry, example);
    }
    let catalog = inquiry.profile(&vouch_language::tables_following(&listed, &text, last))?;
    let reader = Reader::new(&catalog, options.today).following(last);
    // Only the model knows what a few words would change in its own answer.
    let leans_on_model = options.model.is_some() && earlier.is_some() && last.is_none() && reader.is_fragment(&text);
    match reader.read_searching(&text, &mut Searcher(inquiry))? {
        Ok(understood) if !leans_on_model => answer_plainly(inquiry, &catalog, understood),
        Err(declined) if options.model.is_none() => {
            // A follow-up that fails can be tried again in other words.
            if let Some(last) = last.filter(|_| reader.is_fragment(&text)) {
                remember(inquiry, last);
            }
            decline(inquiry, &catalog, declined);
            Ok(())
        }
        _ => agent::ask(inquiry, earlier),
    }
}

fn answer_plainly(
    inquiry: &mut Inquiry,
    catalog: &Catalog,
    Understood { question, reading }: Understood,
) -> Result<()> {
    inquiry.run.reading = Some(reading);
    remember(inquiry, &question);
    let analysed = match question.analysis() {
        Some((Analysis::Report, subject)) => return report::gather(inquiry, Some(&subject)),
        Some((Analysis::Trend, subject)) => analysis::trend(inquiry, &subject)?,
        Some((Analysis::Anomalies, subject)) => analysis::anomalies(inquiry, &subject)?,
        Some((Analysis::Why, subject)) => analysis::why(inquiry, &subject)?,
        None => return look_up(inquiry, catalog, &question),
    };
    match analysed {
        Ok(answer) => inquiry.run.answer = Some(answer),
        Err(Unanswerable(message)) => {
            decline(inquiry, catalog, Declined { status: Status::Unanswerable, message, suggestions: Vec::new() });
        }
    }
    Ok(())
}

fn remember(inquiry: &mut Inquiry, question: &Question) {
    inquiry.run.context.extend(serde_json::to_value(question).map(|stored| (QUESTION.to_owned(), stored)));
}

fn look_up(inquiry: &mut Inquiry, catalog: &Catalog, question: &Question) -> Result<()> {
    match question.answer(inquiry)? {
        Ok(drafted) => {
            let Statement { text, claims } = Statement::verify(&drafted.sentences, &inquiry.run.evidence)?;
            let (table, columns, chart) = (Some(drafted.table.id.clone()), drafted.columns, drafted.chart);
            inquiry.run.answer = Some(Answer { text, claims, table, columns, chart, ..Answer::default() });
        }
        Err(declined) => decline(inquiry, catalog, declined),
    }
    Ok(())
}

fn run_approved(inquiry: &mut Inquiry, example: &Example) -> Result<()> {
    inquiry.run.reading = Some("a question of the notes file, with its approved SQL".into());
    let evidence = inquiry.fetch(&example.question, &example.sql)?;
    let evidence = inquiry.record(evidence);
    let Statement { text, claims } = Statement::verify(&[vouch_language::in_brief(&evidence)], &inquiry.run.evidence)?;
    let columns = evidence.analysis.columns.iter().map(|at| at.column.clone()).collect();
    inquiry.run.answer = Some(Answer { text, claims, table: Some(evidence.id.clone()), columns, ..Answer::default() });
    Ok(())
}

fn decline(inquiry: &mut Inquiry, catalog: &Catalog, declined: Declined) {
    let text = inquiry.run.question.as_deref().unwrap_or_default();
    let Declined { status, message, suggestions } =
        declined.with_suggestions(catalog, text, inquiry.analyst.options.today);
    (inquiry.run.status, inquiry.run.message, inquiry.run.suggestions) = (status, Some(message), suggestions);
}

/// Reads the subject of a report. With none, the run's status and message say why.
pub(crate) fn read_subject(inquiry: &mut Inquiry, about: &str) -> Result<Option<Subject>> {
    let catalog = inquiry.profile(&vouch_language::relevant_tables(&inquiry.analyst.database.catalog(), about))?;
    match vouch_language::about(&catalog, about, inquiry.analyst.options.today) {
        Ok((subject, reading)) => {
            inquiry.run.reading = Some(reading);
            Ok(Some(subject))
        }
        Err(declined) => {
            (inquiry.run.status, inquiry.run.message) = (declined.status, Some(declined.message));
            Ok(None)
        }
    }
}

/// Searches the data for a question's words. What it finds backs no figure, so it is in the trail and is no evidence.
struct Searcher<'i, 'a>(&'i mut Inquiry<'a>);

impl Querier for Searcher<'_, '_> {
    fn query(&mut self, purpose: &str, plan: &Plan) -> Result<Arc<Evidence>, QueryFailed> {
        let sql = plan.to_sql(&self.0.analyst.database.catalog()).map_err(|error| QueryFailed(error.to_string()))?;
        let evidence = self.0.fetch(purpose, &sql).map_err(|error| QueryFailed(error.to_string()))?;
        self.0.step(Step { millis: evidence.millis, ..Step::new(StepKind::LookUp, purpose) });
        Ok(Arc::new(evidence))
    }
}
