//! Holds the rows of one measure against the fences of their peers.

use vouch_evidence::{Evidence, Querier, QueryFailed, Sentence, say};
use vouch_query::{Expr, Plan, Unit, Value};

use super::fence::{Fence, is_signed};
use crate::series::track::Split;
use crate::study::{Dimension, Measure, Nature};
use crate::tally::Tally;
use crate::{Study, stats};

/// A column gives peers when it explains this share of the measure's ranks.
const LIKE_PEERS: f64 = 0.1;

/// Each group of peers is a line of the query, and needs rows enough for a fence.
const MOST_PEER_GROUPS: usize = 60;
const ROWS_A_GROUP: usize = 40;

/// The first rows are a fair sample, and this many show which column makes the best peers.
const ROWS_COMPARED: usize = 5_000;

/// Stands in for infinity, which SQL lacks.
const NO_LIMIT: f64 = 1e300;

pub const MEDIAN: &str = "median";

/// The fences of one measure.
#[derive(Clone, Debug)]
pub struct Check {
    pub name: String,
    pub expr: Expr,
    pub unit: Unit,
    /// It adds up and is never negative, so a share of its total means something.
    pub has_shares: bool,
    pub peers: Option<(Split, Vec<(Value, Fence)>)>,
    /// For rows with no peers of their own.
    fence: Fence,
    /// The share of all distances from the median that the study's outliers hold.
    pub weight: f64,
}

impl Check {
    /// `measures` counts those that are checked together.
    pub fn new(study: &Study, measure: &Measure, measures: usize) -> Option<Self> {
        let tried = study.frame.table_rows as f64 * measures as f64;
        let all = stats::sorted(measure.values.iter().copied());
        let is_signed = is_signed(&all);
        let overall = Fence::around(&all, tried, is_signed)?;
        let by = peers(study, measure);
        let mut groups = vec![Vec::new(); by.map_or(0, |by| by.levels.len())];
        let level = |row: usize| by.map_or(usize::MAX, |by| by.codes[row].into());
        for (row, &value) in measure.values.iter().enumerate() {
            groups.get_mut(level(row)).into_iter().for_each(|group| group.push(value));
        }
        let fences: Vec<_> = groups
            .into_iter()
            .map(|group| {
                let sorted = stats::sorted(group);
                Some(Fence::around(&sorted, tried, is_signed)?.with_habits(&sorted, overall))
            })
            .collect();
        let fence = fences.iter().flatten().fold(overall, |widest, own| widest.widened(*own));

        let median = stats::quantile(&all, 0.5);
        let is_outside =
            |&(row, &value): &(usize, &f64)| !fences.get(level(row)).copied().flatten().unwrap_or(fence).holds(value);
        let outside: f64 = measure.values.iter().enumerate().filter(is_outside).map(|(_, x)| (x - median).abs()).sum();
        let of_levels = |by: &Dimension| {
            let own = by.levels.iter().zip(&fences).filter_map(|(level, fence)| Some((level.value.clone(), (*fence)?)));
            (Split::of(by), own.collect())
        };
        Some(Self {
            name: measure.name.clone(),
            expr: measure.expr.clone(),
            unit: measure.unit.clone(),
            has_shares: measure.nature == Nature::Amount && stats::quantile(&all, 0.01) >= 0.0,
            peers: by.map(of_levels).filter(|(_, own): &(_, Vec<_>)| !own.is_empty()),
            fence,
            weight: outside / all.iter().map(|value| (value - median).abs()).sum::<f64>(),
        })
    }

    /// Does the study hold a row outside its fence?
    pub fn has_outliers(&self) -> bool {
        self.weight > 0.0
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// One side of the fence of each row.
    fn limit(&self, side: fn(&Fence) -> f64) -> Expr {
        let side = |fence: &Fence| side(fence).clamp(-NO_LIMIT, NO_LIMIT);
        let Some((by, fences)) = &self.peers else { return side(&self.fence).into() };
        let cases = fences.iter().map(|(value, fence)| (by.expr.clone().equals(value.clone()), side(fence).into()));
        Expr::Case(cases.collect(), Some(Box::new(side(&self.fence).into())))
    }

    /// Each side on which a row can be outside: the condition, the limit and a word.
    pub fn sides(&self) -> [(Expr, Expr, &'static str); 2] {
        let is_low_anywhere = self.peers.iter().flat_map(|(_, fences)| fences).any(|(_, fence)| fence.low > 0.0);
        let is_plain = self.has_shares && !is_low_anywhere && self.fence.low.is_finite();
        let (low, high) =
            (if is_plain { self.fence.low.into() } else { self.limit(|it| it.low) }, self.limit(|it| it.high));
        [(self.expr.clone().above(high.clone()), high, "high"), (self.expr.clone().below(low.clone()), low, "low")]
    }

    pub fn reason(&self, side: &str) -> String {
        let peers = self.peers.as_ref().map(|(by, _)| format!(" for its {}", by.name)).unwrap_or_default();
        format!("{side} {}{peers}", self.name)
    }

    /// Why one row of the listing stands out.
    pub fn describe(
        &self,
        rows: &Plan,
        listing: &Evidence,
        row: usize,
        querier: &mut dyn Querier,
    ) -> Result<Sentence, QueryFailed> {
        // A filter narrows the rows that are listed, and not the peers that they are judged by.
        let mut plan = Plan { filters: Vec::new(), ..rows.clone() };
        let mut question = format!("What is the median {}", self.name);
        if let Some((by, _)) = &self.peers {
            (plan, question) = (plan.group(&by.name, by.expr.clone()), format!("{question} for each {}", by.name));
        }
        let medians = querier
            .query(&format!("{question}?"), &plan.output(MEDIAN, self.expr.clone().median(), self.unit.clone()))?;
        let (at, peers) = self.peers.as_ref().map_or((Some(0), String::new()), |(by, _)| {
            let group = listing.value(row, &by.name);
            (medians.row_where(&by.name, group), format!(" for {}", by.group(group)))
        });
        let own = say!("has {} of {}", &self.name, listing.figure(row, &self.name));
        Ok(at.map_or(own.clone(), |at| say!("{}, where the median{} is {}", &own, peers, medians.figure(at, MEDIAN))))
    }
}

/// The column within whose groups the measure is most alike.
fn peers<'a>(study: &'a Study, measure: &Measure) -> Option<&'a Dimension> {
    let most = MOST_PEER_GROUPS.min(study.rows / ROWS_A_GROUP);
    let likeness = |by: &Dimension| {
        let tallies = Tally::by(measure, by.codes.iter().take(ROWS_COMPARED).map(|&code| code.into()), by.levels.len());
        let all: Tally = tallies.iter().copied().sum();
        let within: f64 = tallies.iter().map(|tally| tally.spread()).sum();
        1.0 - within / (all.rows - tallies.len() as f64) / (all.spread() / all.rows)
    };
    let candidates = study.categories().map(|(_, by)| by).filter(|by| by.levels.len() <= most && by.id != measure.id);
    let scored = candidates.map(|by| (by, likeness(by))).filter(|(_, likeness)| *likeness >= LIKE_PEERS);
    scored.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(by, _)| by)
}
