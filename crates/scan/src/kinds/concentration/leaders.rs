//! In a list of named things, such as countries or products, a few stand far above the rest.

use itertools::Itertools;
use vouch_evidence::{Chart, ChartKind, Finding, FindingDraft, Kind, Querier, Sentence, say};
use vouch_query::names::{self, WordList};
use vouch_query::{Column, Expr, Role, Type, Unit};

use crate::study::Measure;
use crate::{Lead, Pattern, Proved, Study, Writeup, stats, words};

/// The first lies this many times further above the median than the upper quartile does. Among a thousand values
/// from a bell curve, the largest gets to about five.
const FAR: f64 = 5.0;
/// In a longer list the names mean little to a reader, and the tail is told as a share.
const MOST_ROWS: usize = 3_000;
/// One row with this share of a total weighs on it.
const WEIGHTY: f64 = 0.1;
const NAMED: usize = 3;
const CHARTED: u64 = 10;
const TARGETS: usize = 3;
const MEDIAN: &str = "median";
const SHARE: &str = "share_of_total";

#[derive(Debug)]
pub(crate) struct Leaders {
    target: usize,
    /// The column that names each row.
    name: String,
}

impl Pattern for Leaders {
    fn search(study: &Study) -> Vec<Lead> {
        let Some(name) = names_of_rows(study).filter(|_| study.rows <= MOST_ROWS && !study.is_series) else {
            return Vec::new();
        };
        let lead = |(at, target): (usize, &Measure)| {
            let leaders = Self { target: at, name: name.name.clone() };
            Some(Lead::new(Kind::Concentration, target.importance, lead_of_the_first(target)?, leaders).of(target))
        };
        let targets =
            study.targets().iter().enumerate().filter(|(_, it)| !it.is_binary && !it.counts_children).take(TARGETS);
        Vec::from_iter(targets.filter_map(lead).max_by(|a, b| a.score.total_cmp(&b.score)))
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let (target, name) = (&study.measures[self.target], Expr::column(&study.table.name, &self.name));
        let (measured, nouns) = (target.label.trim_start_matches("average "), study.nouns());
        let (key, value, known) =
            (words::column(&self.name), words::column(measured), study.plan().filter(target.counted()));
        let total = study.shared_total(target).filter(|_| target.adds_up());
        let mut plan = known.clone().output(&key, name.clone(), Unit::Label);
        plan = plan.output(&value, target.expr.clone(), target.unit.clone());
        if total.is_some() {
            plan = plan.output(SHARE, target.expr.clone().share_of_total(), Unit::Share);
        }
        let plan = plan.descending(target.expr.clone()).ascending(name).limit(CHARTED);
        let top = querier.query(&format!("Which {nouns} are highest in {measured}?"), &plan)?;
        let usual = known.output(MEDIAN, target.expr.clone().median(), target.unit.clone());
        let usual = querier.query(&format!("What is the median {measured}?"), &usual)?;
        if top.rows.len() < NAMED || top.number(0, &value) <= top.number(1, &value) {
            return Ok(None);
        }

        let named = (0..NAMED).map(|row| top.value(row, &key).to_string()).collect_vec();
        let (first, most, median) = (&named[0], top.figure(0, &value), usual.figure(0, MEDIAN));
        let headline = say!("{} leads in {}, with {} against a median of {}.", first, measured, most, median);
        let next = Sentence::list((1..NAMED).map(|row| say!("{} ({})", &named[row], top.figure(row, &value))));
        let why_it_matters = match total.filter(|_| top.number(0, SHARE) >= Some(WEIGHTY)) {
            Some(total) => {
                say!("{} alone is {} of {}, so any overall figure leans on it.", first, top.figure(0, SHARE), total)
            }
            None => {
                say!("{} is no yardstick for {} among the other {}, and the median is.", first, &target.name, &nouns)
            }
        };
        let title = format!("{first} leads in {measured}");
        let rest = Finding {
            chart: Some(Chart {
                highlight: vec![first.clone()],
                ..Chart::new(ChartKind::Bar, &top.id, &title, &key, &value)
            }),
            action: Some(format!("Look at {first} apart from the rest.")),
            columns: target.columns.iter().chain([&self.name]).cloned().collect(),
            values: vec![first.clone()],
            ..Finding::default()
        };
        let draft = FindingDraft { headline, explanation: vec![say!("Next come {}.", next)], why_it_matters, rest };
        Ok(Some(Writeup { hypothesis: format!("A few {nouns} stand far above the rest in {measured}."), draft }))
    }
}

/// The column of words that tells the rows apart. Of a name and its abbreviation, it is the name.
fn names_of_rows(study: &Study) -> Option<&Column> {
    let length = |column: &Column| {
        let stats = column.stats.as_ref().filter(|stats| stats.missing == 0 && stats.distinct == stats.rows)?;
        let is_code = WordList("id code key url first").has_any(&names::words(&column.name));
        let are_names = !is_code && !stats.max.to_string().contains(|c: char| c.is_ascii_digit());
        stats.mean_length.filter(|_| are_names && column.ty == Type::Text && column.mask.is_none())
    };
    let named = study.table.columns.iter().filter(|it| matches!(it.role, Role::Identifier | Role::Category));
    let named = named.filter_map(|column| Some((length(column)?, column)));
    named.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.name.cmp(&a.1.name))).map(|(_, column)| column)
}

/// The share of all the variation that the largest value holds, if it is far out.
fn lead_of_the_first(target: &Measure) -> Option<f64> {
    let values = stats::sorted(target.values.iter().copied());
    let [median, upper] = [0.5, 0.75].map(|share| stats::quantile(&values, share));
    let first = values.last()? - median;
    let variation: f64 = values.iter().map(|value| (value - median).powi(2)).sum();
    (upper > median && first >= FAR * (upper - median)).then(|| first * first / variation)
}
