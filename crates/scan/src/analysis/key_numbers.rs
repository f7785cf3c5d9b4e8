//! The few numbers that head a report, each with its change from the period before and the year before.

use itertools::Itertools;
use vouch_evidence::{Evidence, Querier, Sentence, say};
use vouch_query::names::WordList;
use vouch_query::roles::hints;
use vouch_query::{Expr, Measure, Subject, Unit, names};

use super::setting::{self, Comparison};
use super::{Failure, Result, sparse, stock};
use crate::Study;
use crate::series::contrast::LARGEST_PERCENTAGE;
use crate::series::track::summed_up;
use crate::series::track::{Stretch, cell, counted, is_total, pivot, relative_change, with_article};
use crate::study::Nature;
use crate::study::{self, Cluster};
use crate::words::capitalised;

/// One row of them fills a page's width.
const MOST: usize = 6;

/// Things that hold several rows, and whose number and average value are worth knowing.
const BASKETS: WordList = WordList("order invoice transaction basket cart booking receipt session visit ticket");

/// Among more measures than this of about one importance, the choice of any would be arbitrary.
const MOST_ALIKE: usize = 4;
const ALIKE: f64 = 0.02;

/// A relative change below this is no news.
const LEVEL: f64 = 0.000_5;

const ROWS: &str = "rows in the period";

#[derive(Clone, Debug)]
pub struct KeyNumber {
    pub name: String,
    pub value: Sentence,
    pub changes: Vec<Sentence>,
}

#[derive(Clone, Debug)]
pub struct KeyNumbers {
    /// The main measure first.
    pub numbers: Vec<KeyNumber>,
    /// The main measure, in a sentence.
    pub summary: Sentence,
    /// What they cover and are compared with. None for a table with no time.
    pub period: Option<String>,
    /// The rows of the subject's own period.
    pub within: Option<Expr>,
}

/// The baskets and the people that the rows belong to, each with what one is called.
fn entities(study: &Study) -> impl Iterator<Item = (String, &Cluster)> {
    let named = study.clusters.iter().filter(|cluster| cluster.is_entity).filter_map(|cluster| {
        let words = names::words(&study.variable(cluster.variable).name);
        let noun = words.into_iter().find(|word| BASKETS.has(word) || hints::PERSON.has(word))?;
        (noun != study.table.row_noun).then_some((noun, cluster))
    });
    named.sorted_by_key(|(_, cluster)| std::cmp::Reverse(cluster.count)).unique_by(|(noun, _)| BASKETS.has(noun))
}

fn measures(study: &Study, subject: &Subject) -> Vec<Measure> {
    let main = setting::measure(study, subject);
    let own = setting::known(study, &main);
    let is_counted = study.count_importance > 0.0;
    let mut counts = Vec::new();
    for (noun, cluster) in entities(study).filter(|_| is_counted) {
        let count = cluster.expr.clone().count_distinct();
        counts.push(Measure { name: names::plural(&noun), expr: count.clone(), unit: Unit::Count });
        if BASKETS.has(&noun) && is_total(&main.expr) && own.is_some() {
            let expr = main.expr.clone() / count;
            counts.push(Measure { name: format!("{} per {noun}", main.name), expr, unit: main.unit.clone() });
        }
    }
    if is_counted && !entities(study).any(|(noun, _)| BASKETS.has(&noun)) {
        let is_stock = own.is_some_and(|own| own.nature == Nature::Stock);
        let expr = if is_stock { stock::at_a_moment(study, study.count()) } else { study.count() };
        counts.insert(0, Measure { name: study.nouns(), expr, ..counted(study) });
    }
    let others = study.targets().iter().filter(|it| own.is_none_or(|own| own.id != it.id) && !it.is_mix());
    let stands_out = |it: &&study::Measure| {
        let alike = study.measures.iter().filter(|other| (other.importance - it.importance).abs() < ALIKE);
        !study.has_clear_target() || alike.count() <= MOST_ALIKE
    };
    let mut targets = others.filter(stands_out).map(|it| summed_up(study, it));
    let first = std::iter::once(main).chain(targets.next()).chain(counts);
    let mut measures: Vec<Measure> = Vec::new();
    for measure in first.chain(targets) {
        if !measures.iter().any(|it| it.expr == measure.expr || it.name.eq_ignore_ascii_case(&measure.name)) {
            measures.push(measure);
        }
    }
    measures.into_iter().take(MOST).collect()
}

fn no_rows(subject: &Subject, during: &str) -> Failure {
    let words = ["There are no rows", &subject.scope, during].into_iter().filter(|it| !it.is_empty()).join(" ");
    Failure::Unanswerable(format!("{words}."))
}

/// `up 4% on November 2024`, from the columns that [`key_numbers`] names.
fn change(evidence: &Evidence, measure: &Measure, earlier: &Stretch) -> Option<Sentence> {
    let [difference, relative] = columns(measure, earlier);
    let is_rate = matches!(measure.unit, Unit::Share | Unit::Percent);
    let is_clear = evidence.number(0, &relative).is_some_and(|change| (-1.0..LARGEST_PERCENTAGE).contains(&change));
    let column = if is_rate || !is_clear { &difference } else { &relative };
    let was = || evidence.figure(0, &value_in(measure, earlier));
    Some(match evidence.number(0, column)? {
        0.0 => say!("level with {} ({})", &earlier.label, was()),
        size if *column == relative && size.abs() < LEVEL => say!("about level with {} ({})", &earlier.label, was()),
        size if size > 0.0 => say!("up {} on {}", evidence.magnitude(0, column), &earlier.label),
        _ => say!("down {} on {}", evidence.magnitude(0, column), &earlier.label),
    })
}

fn value_in(measure: &Measure, stretch: &Stretch) -> String {
    format!("{}: {}", stretch.label, measure.name)
}

fn columns(measure: &Measure, earlier: &Stretch) -> [String; 2] {
    // The date comes first, as PostgreSQL cuts a long name short.
    ["difference", "change"].map(|what| format!("{}: {what} in {}", earlier.label, measure.name))
}

/// For the subject's period, or else the latest whole one. A table with no time is summed up whole.
pub fn key_numbers(study: &Study, subject: &Subject, querier: &mut dyn Querier) -> Result<KeyNumbers> {
    let measures = measures(study, subject);
    let clock = match subject.period {
        Some(_) => Some(setting::track(study, subject, querier)?.clock),
        None => setting::clock(study, querier)?,
    };
    let mut doubt = None;
    let comparison = match (&clock, subject.period) {
        (Some(clock), Some(period)) => Some(Comparison::of(clock, period, subject.against)?),
        (Some(clock), None) => {
            let (whole, set_aside) = sparse::telling_periods(study, clock, subject.grain);
            doubt = set_aside.map(|period| sparse::doubt(clock, period));
            whole.len().checked_sub(1).map(|last| Comparison::at(clock, &whole, last)).transpose()?
        }
        (None, _) => None,
    };
    let (mut plan, mut earlier, mut now) = (subject.rows().output(ROWS, study.count(), Unit::Count), Vec::new(), None);
    if let Some((clock, comparison)) = clock.as_ref().zip(comparison) {
        let later = Stretch::of(clock, comparison.period);
        earlier =
            comparison.before.into_iter().chain(comparison.year_before).map(|span| Stretch::of(clock, span)).collect();
        let values = measures.iter().map(|it| (it.name.clone(), it.expr.clone())).chain([(ROWS.into(), study.count())]);
        plan = pivot(&subject.rows(), clock, &earlier.iter().chain([&later]).collect_vec(), None, values.collect());
        for (measure, stretch) in measures.iter().cartesian_product(earlier.iter().chain([&later])) {
            plan = plan.output(value_in(measure, stretch), cell(&measure.name, stretch), Unit::Plain);
        }
        plan = plan.output(ROWS, cell(ROWS, &later), Unit::Count).then().output(ROWS, Expr::field(ROWS), Unit::Count);
        for measure in &measures {
            let value = Expr::field(value_in(measure, &later));
            plan = plan.output(&measure.name, value.clone(), measure.unit.clone());
            for before in &earlier {
                let ([difference, relative], was) = (columns(measure, before), Expr::field(value_in(measure, before)));
                plan = plan.output(value_in(measure, before), was.clone(), measure.unit.clone());
                plan = plan.output(difference, value.clone() - was.clone(), measure.unit.of_a_difference());
                plan = plan.output(relative, relative_change(was, value.clone()), Unit::Share);
            }
        }
        now = Some(later);
    } else {
        plan = measures.iter().fold(plan, |plan, it| plan.output(&it.name, it.expr.clone(), it.unit.clone()));
    }
    let during = now.as_ref().map(|now| now.during.clone()).unwrap_or_default();
    let evidence = querier.query(&format!("{}?", format!("What are the key numbers {during}").trim_end()), &plan)?;
    let has_rows = evidence.number(0, ROWS).is_some_and(|rows| rows > 0.0);

    let known = measures.iter().filter(|measure| has_rows && evidence.number(0, &measure.name).is_some());
    let (told, numbers): (Vec<&Measure>, Vec<KeyNumber>) = known
        .map(|measure| {
            let changes = earlier.iter().filter_map(|before| change(&evidence, measure, before)).collect();
            (measure, KeyNumber { name: capitalised(&measure.name), value: evidence.figure(0, &measure.name), changes })
        })
        .unzip();
    let (Some(main), Some(number)) = (told.first(), numbers.first()) else { return Err(no_rows(subject, &during)) };
    let name = [with_article(&main.name), subject.scope.clone()].join(" ");
    let verb = if is_total(&main.expr) && !main.name.starts_with("number of") { "came to" } else { "was" };
    let summary = match (&now, &number.changes[..]) {
        (None, _) => {
            say!("{} {} {} over {} {}.", name.trim_end(), verb, &number.value, evidence.figure(0, ROWS), study.nouns())
        }
        (Some(_), []) => say!("{}, {} {} {}.", &during, name.trim_end(), verb, &number.value),
        (Some(_), changes) => {
            say!("{}, {} {} {}, {}.", &during, name.trim_end(), verb, &number.value, Sentence::list(changes))
        }
    };
    let period = clock.as_ref().zip(now.as_ref()).map(|(clock, now)| {
        let labels =
            earlier.iter().filter(|it| change(&evidence, main, it).is_some()).map(|it| &it.label).join(" and ");
        let against = if labels.is_empty() { String::new() } else { format!(", compared with {labels}") };
        let covered = match (subject.period, comparison.is_some_and(|it| it.is_partial)) {
            (Some(_), true) => format!("{}{against}. The data covers no more of the period.", capitalised(&now.label)),
            (Some(_), false) => format!("{}{against}.", capitalised(&now.label)),
            (None, _) => format!("{} The key numbers are for {}{against}.", clock.coverage(), now.label),
        };
        let caveat = stock::caveat(clock, main, now.spans[0]).map(|caveat| caveat.to_string());
        [covered].into_iter().chain(doubt).chain(caveat).join(" ")
    });
    let within = clock.zip(now).filter(|_| subject.period.is_some()).map(|(clock, now)| clock.holds(now.spans[0]));
    Ok(KeyNumbers { numbers, summary: summary.capitalised(), period, within })
}
