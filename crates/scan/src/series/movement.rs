//! A trend, a shift or a spike in one track, and its proof.

use vouch_evidence::{Evidence, Finding, FindingDraft, Querier, QueryFailed, Sentence, say};
use vouch_query::{Expr, Unit};

use super::clock::{Periods, Span};
use super::contrast::{Advice, Contrast};
use super::shape::Shape;
use super::track::{DIFFERENCE, Pair, Split, Track, relative_change};
use super::{context, search, shift, spike, trend};
use crate::words::{Phrase, capitalised};
use crate::{Lead, Pattern, Proved, Study, Writeup};

/// The rest hardly moved when they made less than this share of the one group's move.
const HARDLY: f64 = 0.15;

const EXCESS: &str = "excess";
const CHANGE_IN_ROWS: &str = "change in the rows";

/// A shape, placed in time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Drift,
    Swings,
    /// The first tick at the new level.
    Shift(i64),
    Spike(Span),
}

#[derive(Clone, Debug)]
pub struct Movement {
    pub track: Track,
    pub event: Event,
    /// Which way the search saw it go.
    pub rose: bool,
    /// The one group in which it happens: its condition and its words.
    pub only_in: Option<(Expr, Phrase)>,
    /// The group whose share of the rows is what moves.
    pub share_of: Option<(Expr, Phrase)>,
    /// The groups to check it in.
    pub across: Option<Split>,
    /// A mean whose excess over the usual can be added up over the rows, as that of a rate or an amount can.
    pub piles_up: bool,
    /// What that excess counts, where it is a number of rows: `returns`.
    pub counts: Option<String>,
}

impl Event {
    pub fn of(shape: &Shape, periods: &Periods) -> Self {
        match shape {
            Shape::Line => Self::Drift,
            Shape::Swings => Self::Swings,
            Shape::Step(at) => Self::Shift(periods.whole[*at].start),
            Shape::Window(places) => Self::Spike(periods.span(places.clone())),
        }
    }

    /// The stretches to compare. Swings are read from `series`, the evidence of [`Track::by_period`].
    pub fn pairs(self, track: &Track, series: &Evidence) -> Vec<Pair> {
        match self {
            Self::Drift => Vec::from_iter(trend::ends(track, &track.points(series))),
            Self::Swings => trend::legs(track, &track.points(series)),
            Self::Shift(at) => vec![shift::pair(track, at)],
            Self::Spike(window) => vec![spike::pair(track, window)],
        }
    }

    /// `legs` holds a contrast for each of its pairs, and at least one.
    pub fn headline(self, track: &Track, legs: &[Contrast]) -> Sentence {
        match self {
            Self::Drift | Self::Swings => trend::headline(track, legs),
            Self::Shift(at) => shift::headline(track, at, &legs[0]),
            Self::Spike(_) => spike::headline(track, &legs[0]),
        }
    }

    pub fn highlight(self) -> Option<Span> {
        match self {
            Self::Drift | Self::Swings => None,
            Self::Shift(at) => Some(Span { start: at, end: at + 1 }),
            Self::Spike(window) => Some(window),
        }
    }
}

/// The largest leg for the worse, or else the largest.
pub fn main_leg<'a>(track: &Track, legs: &'a [Contrast]) -> Option<&'a Contrast> {
    let size = |leg: &Contrast| leg.difference().map_or(0.0, f64::abs);
    let is_worse = |leg: &Contrast| track.is_worse(leg.rose());
    legs.iter().max_by(|a, b| is_worse(a).cmp(&is_worse(b)).then(size(a).total_cmp(&size(b))))
}

impl Movement {
    /// The one group against the rest.
    fn sides(&self) -> Option<Split> {
        let (condition, phrase) = self.only_in.as_ref()?;
        Some(Split::new(&phrase.by, phrase.key(condition.clone())))
    }

    fn contrast(&self, pair: Pair, querier: &mut dyn Querier) -> Result<Option<Contrast>, QueryFailed> {
        let (track, sides) = (&self.track, self.sides());
        let mut plan = track.compare(&pair, sides.as_ref());
        let unit = if track.measure.unit == Unit::Share { Unit::Count } else { track.measure.unit.clone() };
        let [before, after] = [pair.earlier.cases(), pair.later.cases()];
        match pair.later.per.filter(|_| track.is_total()) {
            Some((periods, _)) => plan = plan.output(EXCESS, whole(pair.difference() * periods, &unit), unit),
            None if self.piles_up => plan = plan.output(EXCESS, whole(pair.difference() * after, &unit), unit),
            None if track.is_total() && track.measure.expr != track.cases && !track.is_regular => {
                plan = plan.output(CHANGE_IN_ROWS, relative_change(before, after), Unit::Share);
            }
            None => {}
        }
        let contrast = track.run(&plan, pair, sides.as_ref(), querier)?;
        let own = self.only_in.as_ref().map_or(Some(contrast.clone()), |(_, phrase)| contrast.of_group(&phrase.label));
        Ok(own.filter(|own| own.difference().is_some() && !own.is_level()))
    }

    /// `120 more orders`, `4,500 less`.
    fn excess(&self, contrast: &Contrast) -> Option<Sentence> {
        contrast.number(EXCESS).filter(|excess| *excess != 0.0)?;
        let size = contrast.size(EXCESS);
        let cases = self.counts.as_deref().unwrap_or_default();
        Some(match (self.counts.is_some(), contrast.rose()) {
            (true, true) => say!("{} more {}", size, cases),
            (true, false) => say!("{} fewer {}", size, cases),
            (false, true) => say!("{} more", size),
            (false, false) => say!("{} less", size),
        })
    }

    /// The explanation, and the group that leads the move.
    fn explain(
        &self,
        study: &Study,
        series: &Evidence,
        main: &Contrast,
        querier: &mut dyn Querier,
    ) -> Result<(Vec<Sentence>, Option<String>), QueryFailed> {
        let (track, mut sentences, mut leader) = (&self.track, Vec::new(), None);
        if let Some((_, phrase)) = &self.only_in {
            let rest = main.of_group(&phrase.rest).map(|rest| {
                let is_small = rest.difference().zip(main.difference()).is_some_and(|(a, b)| (a / b).abs() < HARDLY);
                let moved = if is_small { say!("stayed near {}", rest.later()) } else { rest.in_brief() };
                say!("{} it {} over the same time.", &phrase.outside, moved).capitalised()
            });
            return Ok((Vec::from_iter(rest), None));
        }
        if let Some(group) = &self.share_of {
            sentences.extend(context::in_numbers(study, track, main, group, querier)?);
        }
        if let Some(across) = &self.across {
            let breakdown = track.breakdown(&main.pair, across, querier)?;
            if self.event == Event::Swings {
                let Pair { earlier, later } = &main.pair;
                sentences.push(say!(
                    "The move to understand is the {} from {} to {}.",
                    main.noun(),
                    &earlier.label,
                    &later.label
                ));
            }
            sentences.extend(breakdown.sentences(main, false));
            leader = breakdown.leader(main.rose()).map(|group| breakdown.name(&group));
        }
        if let Some(change) = main.number(CHANGE_IN_ROWS) {
            let verb = if change > 0.0 { "rose" } else { "fell" };
            sentences.push(say!("The number of {} {} {}.", &track.nouns, verb, main.size(CHANGE_IN_ROWS)));
        }
        if sentences.is_empty() || (sentences.len() == 1 && self.share_of.is_none()) {
            sentences.extend(match self.event {
                Event::Drift | Event::Swings if !sentences.is_empty() => None,
                Event::Drift => context::setback(track, series, main, querier)?,
                Event::Swings => {
                    Some(say!("The {} to {} came to {}.", main.noun(), &main.pair.later.label, main.size(DIFFERENCE)))
                }
                Event::Shift(at) => context::ranges(track, series, at).filter(|_| !track.is_seasonal),
                Event::Spike(window) => context::runner_up(track, series, window, main.rose()),
            });
        }
        if matches!(self.event, Event::Drift | Event::Swings) {
            sentences.extend(trend::since(track, &main.pair, querier)?);
        }
        if sentences.is_empty() {
            sentences.push(say!("The {} of {} is more than chance explains.", main.noun(), main.size(DIFFERENCE)));
        }
        Ok((sentences, leader))
    }
}

/// A number of rows is whole.
fn whole(expr: Expr, unit: &Unit) -> Expr {
    if *unit == Unit::Count { expr.call(vouch_query::plan::Function::Round(0)) } else { expr }
}

impl Pattern for Movement {
    fn search(study: &Study) -> Vec<Lead> {
        search::movements(study)
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let track = &self.track;
        // The total of the rest would dwarf one group's, so only means are drawn side by side.
        let sides = self.sides().filter(|_| !track.is_total());
        let mut drawn = track.clone();
        drawn.rows.filters.extend(self.only_in.iter().filter(|_| sides.is_none()).map(|(group, _)| group.clone()));
        let series = drawn.series(sides.as_ref(), querier)?;
        if matches!(self.event, Event::Shift(at) if sides.is_none() && shift::is_undone(track, at, &series)) {
            return Ok(None);
        }

        let mut legs = Vec::new();
        for pair in self.event.pairs(track, &series) {
            let Some(leg) = self.contrast(pair, querier)? else { return Ok(None) };
            legs.push(leg);
        }
        let Some(main) = main_leg(track, &legs).filter(|main| self.event == Event::Swings || main.rose() == self.rose)
        else {
            return Ok(None);
        };
        let (explanation, leader) = self.explain(study, &series, main, querier)?;
        let Advice { gist, why_it_matters, action } = match self.event {
            Event::Drift | Event::Swings => trend::advice(track, &legs, main, leader.as_deref()),
            Event::Shift(at) => shift::advice(track, at, main, self.excess(main)),
            Event::Spike(_) => {
                // A share can fall with no fewer rows, when the others grow.
                let usual = if self.share_of.is_some() { "their usual share" } else { "usual" };
                spike::advice(track, main, self.excess(main).map(|excess| say!("{} than {}", excess, usual)))
            }
        };
        let mut chart = track.chart(&series, sides.as_ref(), gist.clone(), self.event.highlight());
        if let (Some(_), Some((_, phrase))) = (&sides, &self.only_in) {
            chart.highlight = vec![phrase.label.clone()];
        }
        let rest = Finding { chart: Some(chart), action: Some(action), ..Finding::default() };
        let draft = FindingDraft { headline: self.event.headline(track, &legs), explanation, why_it_matters, rest };
        Ok(Some(Writeup { hypothesis: format!("{}.", capitalised(&gist)), draft }))
    }
}
