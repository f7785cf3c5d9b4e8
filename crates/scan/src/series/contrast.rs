//! The words for a measure in two stretches of time, and for the groups behind the difference.

use std::sync::Arc;

use vouch_evidence::{Evidence, Querier, QueryFailed, Sentence, say};
use vouch_query::{Plan, Unit, Value, names};

use super::track::{CHANGE, DIFFERENCE, Pair, Split, Stretch, Track, with_article};

/// Beyond this, a rise is clearer from its two ends than as a percentage.
pub const LARGEST_PERCENTAGE: f64 = 3.0;

/// A group with a smaller share of the rows moves too much by chance to be singled out for its rate of change.
const SMALLEST_GROUP: f64 = 0.04;

/// A finding names the leading group only where its share of a change exceeds its share of the rows by this much.
const OUT_OF_PROPORTION: f64 = 0.05;

pub const SHARE_OF_DIFFERENCE: &str = "share of the difference";
const SHARE_OF_ROWS: &str = "share of the rows";

/// One row of the evidence of [`Track::compare`].
#[derive(Clone, Debug)]
pub struct Contrast {
    pub evidence: Arc<Evidence>,
    pub row: usize,
    pub pair: Pair,
    /// Its values are totals, which a stretch may spread over its periods.
    pub is_total: bool,
    /// A temperature has no true zero, so no change in it is a percentage.
    pub is_temperature: bool,
}

/// What a finding says besides its explanation.
#[derive(Clone, Debug)]
pub struct Advice {
    /// With no figure, for the chart and the hypothesis.
    pub gist: String,
    pub why_it_matters: Sentence,
    pub action: String,
}

impl Track {
    pub fn contrast(&self, pair: Pair, querier: &mut dyn Querier) -> Result<Contrast, QueryFailed> {
        self.run(&self.compare(&pair, None), pair, None, querier)
    }

    /// Runs a plan from [`Self::compare`].
    pub fn run(
        &self,
        plan: &Plan,
        pair: Pair,
        by: Option<&Split>,
        querier: &mut dyn Querier,
    ) -> Result<Contrast, QueryFailed> {
        let by = by.map(|by| format!(", by {}", by.name)).unwrap_or_default();
        let (name, later, earlier) = (with_article(&self.measure.name), &pair.later, &pair.earlier);
        let question = format!("How did {name} {} compare with {}{by}?", later.during, earlier.label);
        Ok(Contrast {
            evidence: querier.query(&question, plan)?,
            row: 0,
            pair,
            is_total: self.is_total(),
            is_temperature: self.measure.name.contains("temperature"),
        })
    }

    /// The series that [`Self::chart`] draws.
    pub fn series(&self, by: Option<&Split>, querier: &mut dyn Querier) -> Result<Arc<Evidence>, QueryFailed> {
        let (name, period) = (with_article(&self.measure.name), self.periods.noun());
        let split = by.map(|by| format!(", by {}", by.name)).unwrap_or_default();
        querier.query(&format!("How did {name} move from {period} to {period}{split}?"), &self.by_period(by))
    }

    /// The same comparison for each group.
    pub fn breakdown(&self, pair: &Pair, by: &Split, querier: &mut dyn Querier) -> Result<Breakdown, QueryFailed> {
        let cases = pair.earlier.cases() + pair.later.cases();
        let mut plan = self.compare(pair, Some(by)).output(SHARE_OF_ROWS, cases.share_of_total(), Unit::Share);
        if self.has_parts() {
            plan = plan.output(SHARE_OF_DIFFERENCE, pair.difference().share_of_total(), Unit::Share);
        }
        Ok(Breakdown { groups: self.run(&plan, pair.clone(), Some(by), querier)?, by: by.clone() })
    }
}

impl Contrast {
    pub fn at(&self, row: usize) -> Self {
        Self { row, ..self.clone() }
    }

    /// The row of one group, if it has a value in both stretches.
    pub fn of_group(&self, label: &str) -> Option<Self> {
        let row = self.evidence.rows.iter().position(|row| row[0].as_str() == Some(label))?;
        Some(self.at(row)).filter(|group| group.difference().is_some())
    }

    /// The value that names its group.
    pub fn key(&self) -> &Value {
        &self.evidence.rows[self.row][0]
    }

    /// The relative change where there is one, and else the difference.
    pub fn growth(&self) -> Option<f64> {
        self.number(CHANGE).or(self.difference())
    }

    pub fn number(&self, column: &str) -> Option<f64> {
        self.evidence.number(self.row, column)
    }

    pub fn size(&self, column: &str) -> Sentence {
        self.evidence.magnitude(self.row, column)
    }

    /// None when either stretch has no value.
    pub fn difference(&self) -> Option<f64> {
        self.number(DIFFERENCE)
    }

    pub fn rose(&self) -> bool {
        self.difference().is_some_and(|difference| difference > 0.0)
    }

    /// Do the two figures read the same once they are rounded?
    pub fn is_level(&self) -> bool {
        self.figure(&self.pair.earlier).to_string() == self.figure(&self.pair.later).to_string()
    }

    pub fn verb(&self) -> &'static str {
        if self.rose() { "rose" } else { "fell" }
    }

    pub fn noun(&self) -> &'static str {
        if self.rose() { "rise" } else { "fall" }
    }

    fn figure(&self, stretch: &Stretch) -> Sentence {
        self.evidence.figure(self.row, &stretch.label)
    }

    fn rate(&self, stretch: &Stretch) -> Sentence {
        match stretch.per {
            Some((periods, noun)) if self.is_total && periods != 1.0 => say!("{} a {}", self.figure(stretch), noun),
            _ => self.figure(stretch),
        }
    }

    pub fn earlier(&self) -> Sentence {
        self.rate(&self.pair.earlier)
    }

    pub fn later(&self) -> Sentence {
        self.rate(&self.pair.later)
    }

    /// The relative change without its sign, where that is a clear way to put it.
    pub fn percentage(&self) -> Option<Sentence> {
        let is_rate = matches!(self.evidence.unit(&self.pair.later.label), Unit::Share | Unit::Percent);
        self.number(CHANGE)
            .filter(|change| !is_rate && !self.is_temperature && *change > -1.0 && *change < LARGEST_PERCENTAGE)?;
        Some(self.size(CHANGE))
    }

    /// `rose 12%`, or the bare verb.
    pub fn moved(&self) -> Sentence {
        let verb = Sentence::fill(self.verb(), Vec::new());
        self.percentage().map_or(verb.clone(), |size| say!("{} {}", &verb, size))
    }

    /// `rose 12%`, `fell 3 points` or `did not move`.
    pub fn moved_by(&self) -> Sentence {
        match self.percentage() {
            _ if self.difference().is_none_or(|difference| difference == 0.0) => say!("did not move"),
            Some(_) => self.moved(),
            None => say!("{} by {}", self.moved(), self.size(DIFFERENCE)),
        }
    }

    /// The comma that parts a percentage from the figures behind it.
    pub fn pause(&self) -> &'static str {
        if self.percentage().is_some() { "," } else { "" }
    }

    /// `rose 12%, from 50 to 56`.
    pub fn in_brief(&self) -> Sentence {
        if self.is_level() {
            return say!("stayed at {}", self.later());
        }
        say!("{}{} from {} to {}", self.moved(), self.pause(), self.figure(&self.pair.earlier), self.later())
    }

    /// `rose 12%, from 50 in May 2024 to 56 in June 2024`.
    pub fn in_full(&self) -> Sentence {
        let Pair { earlier, later } = &self.pair;
        if self.is_level() {
            return say!("was {} {}, much as {}", self.later(), &later.during, &earlier.during);
        }
        // `from 50 from 1 to 15 May` would have two meanings of the word.
        let during =
            |it: &Stretch| it.during.strip_prefix("from ").map_or(it.during.clone(), |days| format!("({days})"));
        let (from, to) = (say!("{} {}", self.earlier(), during(earlier)), say!("{} {}", self.later(), during(later)));
        say!("{}{} from {} to {}", self.moved(), self.pause(), from, to)
    }
}

/// A contrast, group by group.
#[derive(Clone, Debug)]
pub struct Breakdown {
    pub groups: Contrast,
    pub by: Split,
}

impl Breakdown {
    /// Those that have a value in both stretches.
    pub fn each(&self) -> impl Iterator<Item = Contrast> {
        (0..self.groups.evidence.rows.len()).map(|row| self.groups.at(row)).filter(|it| it.difference().is_some())
    }

    pub fn name(&self, group: &Contrast) -> String {
        self.by.group(group.key())
    }

    pub fn share_of_rows(group: &Contrast) -> f64 {
        group.number(SHARE_OF_ROWS).unwrap_or(0.0)
    }

    /// The groups with enough rows for their own rate of change to mean something.
    fn sizeable(&self) -> impl Iterator<Item = Contrast> {
        let least = SMALLEST_GROUP.min(0.8 / self.groups.evidence.rows.len() as f64);
        self.each().filter(move |group| Self::share_of_rows(group) >= least)
    }

    fn furthest(groups: impl Iterator<Item = Contrast>, column: &str, up: bool) -> Option<Contrast> {
        let reach = |group: &Contrast| group.number(column).map_or(0.0, |size| if up { size } else { -size });
        groups.filter(|group| reach(group) > 0.0).max_by(|a, b| reach(a).total_cmp(&reach(b)))
    }

    fn has_parts(&self) -> bool {
        self.groups.evidence.column(SHARE_OF_DIFFERENCE).is_some()
    }

    /// The group that did most to move the whole this way.
    pub fn leader(&self, up: bool) -> Option<Contrast> {
        if self.has_parts() {
            Self::furthest(self.each(), DIFFERENCE, up)
        } else {
            Self::furthest(self.sizeable(), DIFFERENCE, up)
        }
    }

    /// How widely the move of the `whole` is shared, and who leads it: always `in_full`, and else if that is news.
    pub fn sentences(&self, whole: &Contrast, in_full: bool) -> Vec<Sentence> {
        let (up, count) = (whole.rose(), self.sizeable().count());
        let Some(leader) = self.leader(up).filter(|_| count > 1) else { return Vec::new() };
        let alike = self.sizeable().filter(|group| group.rose() == up).count();
        let is_all = self.each().all(|group| group.rose() == up);
        let breadth = match self.by.name.as_str() {
            _ if count < 3 || alike * 4 < count * 3 => None,
            // `assigned to` is no noun.
            name if [" to", " by"].iter().any(|end| name.ends_with(end)) => {
                Some(format!("{} by {name}", if is_all { "every group" } else { "most groups" }))
            }
            name if is_all => Some(format!("every {name}")),
            name => Some(format!("most {}", names::plural(name))),
        };
        let mut sentences = Vec::from_iter(breadth.map(|groups| say!("The {} shows in {}.", whole.noun(), groups)));
        let (name, share) = (self.name(&leader), leader.number(SHARE_OF_DIFFERENCE));
        let is_in_proportion = share.is_some_and(|share| share < Self::share_of_rows(&leader) + OUT_OF_PROPORTION);
        let is_as_the_whole = leader.later().to_string() == whole.later().to_string();
        if (is_in_proportion || is_as_the_whole) && !sentences.is_empty() && !in_full {
            return sentences;
        }
        sentences.push(match share {
            Some(0.0..=1.0) => {
                say!(
                    "The largest part of the {}, {}, comes from {}.",
                    whole.noun(),
                    leader.size(SHARE_OF_DIFFERENCE),
                    name
                )
            }
            Some(1.0..) => say!(
                "For {} alone the {} is larger than the whole, from {} to {}.",
                name,
                whole.noun(),
                leader.earlier(),
                leader.later()
            ),
            _ => say!("The {} is largest for {}, from {} to {}.", whole.noun(), name, leader.earlier(), leader.later()),
        });
        let fastest = Self::furthest(self.sizeable(), CHANGE, up).filter(|it| share.is_some() && it.row != leader.row);
        if let Some((fastest, size)) = fastest.and_then(|it| Some((self.name(&it), it.percentage()?))) {
            sentences.push(say!("For its size, {} moved furthest, by {}.", fastest, size));
        }
        if let Some(other) = Self::furthest(self.sizeable(), DIFFERENCE, !up).filter(|it| in_full && !it.is_level()) {
            sentences.push(say!("It went the other way for {}, where it {}.", self.name(&other), other.in_brief()));
        }
        sentences
    }
}
