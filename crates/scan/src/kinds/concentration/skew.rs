//! A long tail pulls the main measure's mean far above its median.

use itertools::Itertools;
use vouch_evidence::{Chart, ChartKind, Finding, FindingDraft, Kind, Querier, say};
use vouch_query::Unit;

use crate::study::{Measure, Nature};
use crate::{Lead, Pattern, Proved, Study, Writeup, stats, words};

/// The mean is at least this many times the median.
const PULLED: f64 = 1.5;
const TOP: f64 = 0.1;
const GROWTH: f64 = 0.5;
const FEWEST_ROWS: usize = 30;
const FEWEST_VALUES: usize = 8;
/// It says how to read the measure and not what moves it, so it is told where little else is.
const WORTH: f64 = 0.04;

const MEDIAN: &str = "median";
const HIGHEST: &str = "highest";
const RANGE: &str = "range";

#[derive(Debug)]
pub(crate) struct Skew {
    target: usize,
    /// A round value at about the top tenth.
    cut: f64,
}

impl Pattern for Skew {
    fn search(study: &Study) -> Vec<Lead> {
        // The late values of something that grows are no tail.
        let grows =
            |it: &Measure| study.is_series && stats::correlation(&it.scores, &study.times[0].values).abs() > GROWTH;
        let is_plain = |it: &Measure| {
            !it.is_binary && !matches!(it.nature, Nature::Ratio { .. }) && !it.is_cumulative && !grows(it)
        };
        let lead = |(at, target): (usize, &Measure)| {
            let values = stats::sorted(target.values.iter().copied());
            let (median, mean) = (stats::quantile(&values, 0.5), values.iter().sum::<f64>() / values.len() as f64);
            let is_rich = values.len() >= FEWEST_ROWS && values.iter().dedup().nth(FEWEST_VALUES - 1).is_some();
            let is_pulled = is_rich && values[0] >= 0.0 && mean >= PULLED * median;
            let cut = super::tail::cut_at(&values, TOP).filter(|cut| is_pulled && *cut > mean)?;
            let skew = Self { target: at, cut };
            Some(Lead::new(Kind::Concentration, WORTH * target.importance, 1.0 - median / mean, skew).of(target))
        };
        let mains = study.targets().iter().enumerate().take(study.main_targets());
        mains.filter(|(_, it)| study.weight.is_none() && is_plain(it)).filter_map(lead).collect()
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let (target, nouns) = (&study.measures[self.target], study.nouns());
        let (known, value, unit) = (study.plan().filter(target.known()), &target.expr, &target.unit);
        let [mean, count] = [&target.label, &nouns].map(|name| words::column(name));
        let plan = (known.clone().output(&mean, value.clone().mean(), unit.clone()))
            .output(MEDIAN, value.clone().median(), unit.clone())
            .output(HIGHEST, value.clone().max(), unit.clone());
        let middle = querier.query(&format!("How does the {} compare with its median?", target.label), &plan)?;
        if middle.number(0, &mean).zip(middle.number(0, MEDIAN)).is_none_or(|(mean, median)| mean <= median) {
            return Ok(None);
        }
        let label = format!("{} or more", words::exactly(self.cut, unit));
        let share = format!("share_of_{count}");
        let plan = (known.group(RANGE, value.clone().at_least(self.cut).choose(label.as_str(), "the rest")))
            .output(&mean, value.clone().mean(), unit.clone())
            .output(&share, study.count().share_of_total(), Unit::Share)
            .descending(value.clone().min());
        let sides = querier.query(&format!("How do the highest {nouns} compare with the rest?"), &plan)?;
        if sides.rows.len() != 2 {
            return Ok(None);
        }

        let headline = say!(
            "{} {}, but the median is {}{}.",
            study.says(target, "is"),
            middle.figure(0, &mean),
            if middle.number(0, MEDIAN) == Some(0.0) { "" } else { "only " },
            middle.figure(0, MEDIAN)
        );
        let explanation = vec![
            say!(
                "The top {} of {} have {}, and go up to {}.",
                sides.figure(0, &share),
                &nouns,
                &label,
                middle.figure(0, HIGHEST)
            ),
            say!("Without them the average is {}.", sides.figure(1, &mean)),
        ];
        let why_it_matters = say!(
            "The {} says little about a typical {}, and a few high values can swing it.",
            &target.label,
            &study.table.row_noun
        );
        let title = format!("A few {nouns} pull up the {}", target.label);
        let rest = Finding {
            chart: Some(Chart {
                highlight: vec![label],
                ..Chart::new(ChartKind::Bar, &sides.id, &title, RANGE, &mean)
            }),
            action: Some(format!("Give the median of {} beside its average.", target.name)),
            ..Finding::default()
        };
        Ok(Some(Writeup {
            hypothesis: format!("{title}."),
            draft: FindingDraft { headline, explanation, why_it_matters, rest },
        }))
    }
}
