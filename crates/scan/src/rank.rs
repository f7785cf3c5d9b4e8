//! Picks leads one at a time, so that each tells the reader something that those before it did not.

use std::sync::Arc;

use itertools::Itertools;
use vouch_evidence::Kind;

use crate::study::{Order, VariableId};
use crate::{Lead, Study, words};

/// A lead worth less than this share of the best is not worth the reader's time.
const LEAST_SHARE_OF_BEST: f64 = 0.002;
/// One worth less than this share does not lengthen a headline.
const LEAST_COMPANION: f64 = 0.1;
/// What is left of a lead's worth after one that says the same, one with the same explainer, and so on.
const SAME_PAIR: f64 = 0.04;
const SAME_EXPLAINER: f64 = 0.75;
const SAME_TARGET: f64 = 0.92;
const SAME_GUESSED_TARGET: f64 = 0.75;
/// A lead with less than this left, and with no column of its own, only repeats the other.
const REPEAT: f64 = 0.1;
const SAME_TABLE: f64 = 0.9;
const SAME_LESSER_TABLE: f64 = 0.45;
const SAME_COLUMN_ELSEWHERE: f64 = 0.25;
const SAME_GROWTH_ELSEWHERE: f64 = 0.1;
const LATER_TABLE: f64 = 0.75;
/// How the rows of a lesser table divide up mostly repeats how their parents do.
const LESSER_DESCRIPTION: f64 = 0.4;
/// Tables whose main measures are at least this prominent count the same.
const PROMINENT: f64 = 0.7;
/// What no one table shows is the reason to look at several, so the first such lead is worth this much more.
const FIRST_JOIN: f64 = 3.0;
/// How much more a lead is worth when the goal names its group or its column, or speaks of time.
const NAMED_VALUE: f64 = 3.0;
const NAMED_GROUP: f64 = 2.0;
const NAMED_TIME: f64 = 1.5;
/// And this much is left of one that is not about the measure which the goal names.
const BESIDE_THE_GOAL: f64 = 0.6;
/// Two measures of a panel that go together this closely have one course between them.
const TWIN_COURSE: f64 = 0.9;
/// Leads below these never reach the top of a ranking, and each costs a comparison with every pick.
const MOST_RANKED: usize = 150;

/// The leads of one study or several, the most worthwhile first.
#[derive(Debug, Default)]
pub struct Ranking {
    waiting: Vec<Waiting>,
    /// The worth of the last pick, and the yardstick for those to come.
    picked: f64,
    best: f64,
    /// The worth of the best lead before any pick.
    most_worth: f64,
    studies: i32,
    main: Option<Arc<Study>>,
    has_shown_a_join: bool,
}

#[derive(Debug)]
struct Waiting {
    /// What is left of its score.
    worth: f64,
    /// Its worth before any pick, or none once its columns are told.
    as_a_clause: f64,
    study: Arc<Study>,
    lead: Lead,
}

impl Ranking {
    /// Each study counts for a little less than the one before it.
    pub fn add(&mut self, study: &Arc<Study>, leads: Vec<Lead>) {
        let of_table = LATER_TABLE.powi(self.studies) * study.prominence.clamp(PROMINENT / 2.0, PROMINENT);
        self.studies += 1;
        self.main.get_or_insert_with(|| Arc::clone(study));
        let steered = |lead: &Lead| match () {
            () if lead.values.iter().any(|value| study.focus.values.contains(value)) => NAMED_VALUE,
            () if lead.explainers.iter().any(|&id| study.is_asked_for(study.variable(id))) => NAMED_GROUP,
            () if study.focus.about_time && is_temporal(lead.kind) => NAMED_TIME,
            () => 1.0,
        };
        let is_asked = |&id: &VariableId| study.variable(id).sources.iter().any(|at| study.focus.targets.contains(at));
        let is_beside =
            |lead: &Lead| !study.focus.targets.is_empty() && !lead.target.iter().chain(&lead.explainers).any(is_asked);
        let steered = |lead: &Lead| steered(lead) * if is_beside(lead) { BESIDE_THE_GOAL } else { 1.0 };
        let is_lesser = self.studies > 1;
        let described =
            |lead: &Lead| if is_lesser && lead.kind == Kind::Concentration { LESSER_DESCRIPTION } else { 1.0 };
        let waiting = |(appeal, lead): (f64, Lead)| {
            let worth = of_table * appeal * steered(&lead) * described(&lead);
            Waiting { worth, as_a_clause: worth, study: Arc::clone(study), lead }
        };
        self.waiting.extend(study.appeals(&leads).into_iter().zip(leads).filter(|it| it.0 > 0.0).map(waiting));
        self.waiting.sort_by(|a, b| b.worth.total_cmp(&a.worth));
        self.waiting.truncate(MOST_RANKED);
        self.most_worth = self.waiting.first().map_or(0.0, |it| it.worth);
    }

    /// Takes the best lead that is left, if it is worth showing.
    pub fn pick(&mut self) -> Option<(Arc<Study>, Lead)> {
        let worth = |it: &Waiting| {
            it.worth * if !self.has_shown_a_join && needs_a_join(&it.study, &it.lead) { FIRST_JOIN } else { 1.0 }
        };
        let at = self.waiting.iter().position_min_by(|a, b| worth(b).total_cmp(&worth(a)))?;
        if worth(&self.waiting[at]) < LEAST_SHARE_OF_BEST * self.best {
            return None;
        }
        let Waiting { worth, study, lead, .. } = self.waiting.remove(at);
        self.picked = worth;
        Some((study, lead))
    }

    /// Takes the best lead that is left and shares the story of one of `hosts`, with the place of the closest of those.
    pub fn pick_companion(&mut self, hosts: &[(&Arc<Study>, &Lead)]) -> Option<(usize, Lead)> {
        self.waiting.sort_by(|a, b| a.as_a_clause.total_cmp(&b.as_a_clause));
        let least = LEAST_COMPANION * self.most_worth;
        std::iter::from_fn(|| self.waiting.pop_if(|it| it.as_a_clause >= least)).find_map(|it| {
            let own = hosts.iter().enumerate().filter(|(_, (study, _))| Arc::ptr_eq(study, &it.study));
            let related = own.filter_map(|(at, (study, host))| Some((at, it.lead.closeness_to(host, study)?)));
            related.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| (at, it.lead))
        })
    }

    /// Discounts what is left by how much of it the last pick, `shown`, has told.
    pub fn show(&mut self, study: &Arc<Study>, shown: &Lead) {
        let runner_up = self.waiting.iter().map(|it| it.worth).fold(0.0, f64::max);
        self.best = self.best.max(self.picked.min(runner_up)) * SAME_TABLE;
        self.has_shown_a_join |= needs_a_join(study, shown);
        let mut known = foldhash::HashMap::default();
        let mut association = |a: VariableId, b: VariableId| {
            let are_copies = study.variable(a).family == study.variable(b).family;
            if are_copies { 1.0 } else { *known.entry((a, b)).or_insert_with(|| study.association(a, b)) }
        };
        let sources =
            |study: &Study, lead: &Lead| lead.explainers.first().map(|&id| study.variable(id).sources.clone());
        for it in &mut self.waiting {
            if Arc::ptr_eq(study, &it.study) {
                let is_main = self.main.as_ref().is_some_and(|main| Arc::ptr_eq(main, study));
                let novelty = novelty(study, &it.lead, shown, &mut association);
                let has_its_columns = has_the_columns_of(study, &it.lead, shown);
                let is_repeat = novelty < REPEAT && has_its_columns;
                // A clause has no room to say how it differs from the finding.
                it.as_a_clause *= f64::from(!has_its_columns);
                it.worth *=
                    if is_main { SAME_TABLE } else { SAME_LESSER_TABLE } * if is_repeat { 0.0 } else { novelty };
            } else if (it.lead.kind == shown.kind || (is_temporal(it.lead.kind) && is_temporal(shown.kind)))
                && shown.values.iter().any(|it| words::is_telling(it))
                && it.lead.values == shown.values
            {
                it.worth = 0.0;
            } else if is_growth(&it.lead) && is_growth(shown) {
                it.worth *= SAME_GROWTH_ELSEWHERE;
            } else if sources(&it.study, &it.lead).is_some_and(|own| Some(own) == sources(study, shown)) {
                it.worth *= SAME_COLUMN_ELSEWHERE;
            }
        }
        self.waiting.retain(|it| it.worth > 0.0);
    }
}

/// Is it about a group that only a parent table names?
fn needs_a_join(study: &Study, lead: &Lead) -> bool {
    !lead.values.is_empty()
        && study.focus.targets.is_empty()
        && lead.explainers.last().is_some_and(|&id| study.is_from_parent(study.variable(id)))
        && !is_temporal(lead.kind)
}

/// Is it about the columns of `shown`, or ones that follow from those by definition?
fn has_the_columns_of(study: &Study, lead: &Lead, shown: &Lead) -> bool {
    let variables =
        |it: &Lead| it.target.iter().chain(it.explainers.first()).map(|&id| study.variable(id)).collect_vec();
    let told = shown.target.iter().chain(&shown.explainers).map(|&id| study.variable(id));
    variables(lead).into_iter().all(|own| told.clone().any(|other| study.by_definition(own, other)))
}

/// Is it only that a table has come to have more rows, or fewer? The tables of one business grow together.
fn is_growth(lead: &Lead) -> bool {
    matches!(lead.kind, Kind::Trend | Kind::Shift) && lead.target.is_none() && lead.explainers.len() == 1
}

pub(crate) fn is_temporal(kind: Kind) -> bool {
    matches!(kind, Kind::Trend | Kind::Shift | Kind::Spike | Kind::Season)
}

/// How much of `lead` is still news after `shown`, from 0 to 1.
fn novelty(
    study: &Study,
    lead: &Lead,
    shown: &Lead,
    association: &mut impl FnMut(VariableId, VariableId) -> f64,
) -> f64 {
    // The column that a reversal holds fixed is not what it is about.
    let explainers =
        |it: &Lead| it.explainers[..if it.kind == Kind::Reversal { 1 } else { it.explainers.len() }].to_vec();
    let (own, earlier) = (explainers(lead), explainers(shown));
    let is_course = is_temporal(lead.kind) && is_temporal(shown.kind) && study.is_regular();
    let same_target = match (lead.target, shown.target) {
        // Any two series that drift go together, and each still has a course of its own.
        (Some(a), Some(b)) if is_course && a != b && (study.is_series || association(a, b) < TWIN_COURSE) => 0.0,
        // A count adds nothing to its own rate.
        (Some(a), Some(b)) if study.measure_of(b).is_some_and(|rate| study.summed(rate).id == a) => 1.0,
        (Some(a), Some(b)) if study.by_definition(study.variable(a), study.variable(b)) => association(a, b),
        (Some(a), Some(b)) => association(a, b).powi(2),
        (None, None) => 1.0,
        _ => 0.0,
    };
    // Where a total sits is news even if a related column has been named.
    let least = if matches!(lead.kind, Kind::Loss | Kind::Concentration) { 0.9 } else { 0.7 };
    let mut overlap_of = |a: VariableId, b: VariableId| {
        let are_nested = a != b && !is_temporal(lead.kind) && study.by_definition(study.variable(a), study.variable(b));
        // The stores that stand out do not say which kind of store does.
        let levels =
            |id: VariableId| study.dimension_of(id).filter(|by| by.order != Order::Numeric).map(|by| by.levels.len());
        // Nor does one flag say anything of another that it never meets.
        let tells_more =
            |(own, shown): (usize, usize)| 3 * own < shown || (own + shown == 4 && association(a, b) < least);
        if are_nested && levels(a).zip(levels(b)).is_some_and(tells_more) {
            return 0.3;
        }
        ((association(a, b) - least) / (1.0 - least)).max(0.0).powi(2).max(if are_nested { 0.6 } else { 0.0 })
    };
    let mut overlap = |a: VariableId| earlier.iter().map(|&b| overlap_of(a, b)).fold(0.0, f64::max);
    let overlaps: Vec<f64> = own.iter().map(|&id| overlap(id)).collect();
    let is_among = |target: Option<VariableId>, others: &[VariableId]| {
        target.is_some_and(|id| others.iter().any(|&other| study.variable(other).family == study.variable(id).family))
    };
    let is_swapped = is_among(lead.target, &earlier) && is_among(shown.target, &own);
    let are_of_extremes = [lead, shown].iter().all(|it| matches!(it.kind, Kind::Anomaly | Kind::Concentration));
    let same_explainer = match () {
        () if is_swapped && lead.kind != Kind::Reversal => return SAME_PAIR,
        () if shown.kind == Kind::Concentration && is_temporal(lead.kind) => 0.0,
        () if own.is_empty() && earlier.is_empty() => f64::from(lead.kind == shown.kind || are_of_extremes),
        // Time is in many findings. Two of them repeat each other only as far as their groups do.
        () if is_temporal(lead.kind) && is_temporal(shown.kind) => {
            let is_other_group =
                own.len() > 1 && own == earlier && lead.values != shown.values && lead.kind != shown.kind;
            match (lead.kind == Kind::Season) == (shown.kind == Kind::Season) {
                // A spike on top of a trend, or another group's own event, is a story of its own.
                true if is_other_group || (lead.kind == Kind::Spike && shown.kind == Kind::Trend) => 0.6,
                true if own.len() == earlier.len() => overlaps.iter().copied().fold(1.0, f64::min).max(0.5),
                true => 0.6,
                false => 0.1,
            }
        }
        // How a group has moved does not say where it stands.
        () if is_temporal(lead.kind) != is_temporal(shown.kind) && own.len() + earlier.len() > 2 => {
            0.5 * overlaps.iter().copied().fold(0.0, f64::max)
        }
        () => overlaps.iter().copied().fold(0.0, f64::max),
    };
    let after_same_explainer = SAME_EXPLAINER + (SAME_PAIR - SAME_EXPLAINER) * same_target;
    let after_same_target = SAME_TARGET + (SAME_GUESSED_TARGET - SAME_TARGET) * study.doubt_of_the_target();
    let same_kind = match lead.kind {
        _ if lead.kind != shown.kind => 1.0,
        Kind::Shift | Kind::Spike if lead.values == shown.values && !lead.values.is_empty() => {
            let targets = lead.target.zip(shown.target).map(|(a, b)| (study.variable(a), study.variable(b)));
            if targets.is_some_and(|(a, b)| study.by_definition(a, b)) { SAME_PAIR } else { 0.3 }
        }
        Kind::Season if lead.values == shown.values => 0.3,
        Kind::Loss => 0.8,
        Kind::Reversal | Kind::Concentration | Kind::Anomaly | Kind::Season | Kind::DataQuality => 0.65,
        _ => 1.0,
    };
    (1.0 + (after_same_explainer - 1.0) * same_explainer) * (1.0 + (after_same_target - 1.0) * same_target) * same_kind
}
