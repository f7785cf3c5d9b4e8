//! Finds what each `higher`, `falls` or `the same` of a hypothesis is said of.

use itertools::Itertools;
use vouch_query::names::{self, Event};
use vouch_query::plan::Grain;
use vouch_query::{Supposed, roles};

use crate::grammar::Input;
use crate::grammar::claims::Part;
use crate::grammar::ways::{Form, Lean, Sort, Way};
use crate::lexicon::thesaurus::MERITS;
use crate::question::{Field, Kind, Quantity, Statistic, Test};
use crate::scope::Scope;

pub const NO_COMPARISON: &str = "That is not a comparison that vouch can read. Word it as “A has a higher X than B”.";

/// A measure, and how it is said to differ.
#[derive(Clone, Debug)]
pub struct Move {
    pub quantity: Quantity,
    pub supposed: Supposed,
    pub form: Form,
    /// The measure stood before the word, as in `sales fell` and unlike `reduce sales`.
    pub is_subject: bool,
    /// It follows `when`, `with` or the like, and so is the circumstance of another move.
    pub is_led: bool,
}

pub struct Claim<'a> {
    pub scope: &'a Scope<'a>,
    pub moves: Vec<Move>,
    /// In the text's order, with None for each part that a move has taken.
    pub parts: Vec<Option<Part>>,
}

impl<'a> Claim<'a> {
    pub fn of(input: &Input<'a>, mut parts: Vec<Part>) -> Result<Self, String> {
        if !(0..parts.len()).all(|at| may_pass_over(input, &parts, at)) {
            return Err(NO_COMPARISON.into());
        }
        // "Pay of men vs women" only says that they differ.
        if !parts.iter().any(|it| matches!(it, Part::Way(_) | Part::When))
            && parts.iter().any(|it| [Part::Than, Part::Compare].contains(it))
        {
            parts.push(Part::Way(Way { lean: Lean::Different, form: Form::Follows, sort: Sort::Any }));
        }
        let mut claim = Self { scope: input.scope, moves: Vec::new(), parts: parts.into_iter().map(Some).collect() };
        let than = claim.parts.iter().position(|part| *part == Some(Part::Than)).unwrap_or(usize::MAX);
        for at in 0..claim.parts.len() {
            let Some(Part::Way(way)) = claim.parts[at].clone() else { continue };
            claim.parts[at] = None;
            // In "older people pay more than younger ones" the last way only names the other side.
            if at > than && claim.moves.len() == 2 {
                claim.parts[at] = Some(Part::Rest);
                continue;
            }
            let found = claim.take_move(&way, at).ok_or(NO_COMPARISON)??;
            claim.moves.push(found);
        }
        if let Some(not) = claim.parts.iter().position(|part| *part == Some(Part::Not)) {
            claim.parts[not] = None;
            let denied = claim.moves.iter_mut().rfind(|it| !it.is_led).filter(|it| it.form != Form::Superlative);
            let denied = denied.ok_or(NO_COMPARISON)?;
            denied.supposed = match denied.supposed {
                Supposed::Higher => Supposed::Lower,
                Supposed::Lower => Supposed::Higher,
                Supposed::Different => Supposed::Same,
                Supposed::Same => Supposed::Different,
            };
        }
        Ok(claim)
    }

    fn take_move(&mut self, way: &Way, at: usize) -> Option<Result<Move, String>> {
        // "More men than women" counts them.
        let counts_sets = way.sort == Sort::Many
            && self.measure_before(at, way).is_none()
            && matches!(self.parts.get(at + 1), Some(Some(Part::Set(_))))
            && self.parts[at..]
                .iter()
                .skip_while(|it| **it != Some(Part::Than))
                .any(|it| matches!(it, Some(Part::Set(_))))
            && !self.parts[..at].iter().any(|it| matches!(it, Some(Part::Set(_))));
        let found = match &way.sort {
            _ if counts_sets => Some((at, Quantity::Count)),
            Sort::Common => self.trait_among_others(at),
            // In "heavier ones cost more" the cost is the next word's.
            Sort::Own(_) if matches!(self.parts.get(at + 2), Some(Some(Part::Way(next))) if next.sort == Sort::Many) => {
                None
            }
            Sort::Own(_) => self.measure_at(at + 1, way).filter(|(_, it)| it.field().is_some()),
            _ if way.form == Form::Follows => self.measure_before(at, way),
            _ if way.form == Form::Plain => self.measure_after(at, way),
            // "Prices are higher near Christmas" is not about how often it is Christmas.
            _ if self.parts[..at].last() == Some(&Some(Part::Be))
                && let Some(subject) = self.measure_before(at, way).filter(|(_, it)| it.field().is_some())
                && self.measure_after(at, way).is_some_and(|(_, it)| it.part().is_some()) =>
            {
                Some(subject)
            }
            _ => self.measure_after(at, way).or_else(|| self.measure_before(at, way)),
        };
        let (place, quantity) = match (found, &way.sort) {
            (Some(found), _) => found,
            (None, Sort::Common) => (at, Quantity::Count),
            (None, Sort::Own(field)) => (at, mean_of(field)),
            (None, _) => (at, mean_of(&self.only_measure()?)),
        };
        self.parts[place] = None;
        let before = || self.parts[..place.min(at)].iter().rev().flatten();
        let is_led = before().take_while(|part| ![Part::Be, Part::Verb].contains(part)).any(|part| *part == Part::Lead)
            || (before().any(|part| *part == Part::When) && self.parts[0] != Some(Part::When))
            || (self.parts[0] == Some(Part::When) && self.moves.is_empty());
        let is_up = match way.lean {
            Lean::Up | Lean::Down => Some(way.lean == Lean::Up),
            Lean::Different | Lean::Same => None,
            Lean::Better | Lean::Worse => match more_is_better(&quantity) {
                Some(is_good) => Some(is_good == (way.lean == Lean::Better)),
                None => {
                    return Some(Err("vouch cannot tell whether better is higher here. Say higher or lower.".into()));
                }
            },
        };
        let supposed = match is_up {
            Some(true) => Supposed::Higher,
            Some(false) => Supposed::Lower,
            None if way.lean == Lean::Same => Supposed::Same,
            None => Supposed::Different,
        };
        Some(Ok(Move { quantity, supposed, form: way.form, is_subject: place < at, is_led }))
    }

    /// "Asthma is more common among smokers" is about its rate, where "vans are more common than cars" counts them.
    fn trait_among_others(&self, at: usize) -> Option<(usize, Quantity)> {
        let test = |part: &Option<Part>| match part {
            Some(Part::Set(test)) => Some(test.clone()),
            Some(Part::Field(field)) => Test::event(field),
            _ => None,
        };
        let (place, own) = (0..at).rev().find_map(|place| Some((place, test(&self.parts[place])?)))?;
        let after = &self.parts[at + 1..];
        let is_apart =
            after.iter().filter_map(test).all(|other| other.field() != own.field() && !other.is_about_time());
        (after.first() == Some(&Some(Part::Lead)) && is_apart).then(|| (place, Quantity::rate(own)))
    }

    /// A table with one figure for each period has nothing else that could have grown.
    fn only_measure(&self) -> Option<Field> {
        let is_periodic = self.scope.is_series() || self.scope.clock.as_ref().is_some_and(|it| it.finest > Grain::Day);
        let is_all_known = !self.parts.iter().flatten().any(|it| matches!(it, Part::Unknown(_) | Part::Rows { .. }));
        self.scope
            .fields()
            .into_iter()
            .filter(|it| it.is_measure())
            .exactly_one()
            .ok()
            .filter(|_| is_periodic && is_all_known)
    }

    /// `higher room prices`, `no effect on price`. A noun that only describes the measure is stepped over.
    fn measure_after(&self, at: usize, way: &Way) -> Option<(usize, Quantity)> {
        let takes_a_lead = matches!(way.lean, Lean::Different | Lean::Same);
        let is_stepped_over = |place: &usize| match &self.parts[*place] {
            Some(Part::Total | Part::Mean | Part::Rows { is_plural: false } | Part::Unknown(_)) => true,
            // "Scores lower on beauty", but not "is higher on hot days".
            Some(Part::Lead) => takes_a_lead || self.measure_before(at, way).is_none(),
            _ => false,
        };
        self.measure_at((at + 1..self.parts.len()).find(|place| !is_stepped_over(place))?, way)
    }

    /// `cost more`, `the price of houses is higher`.
    fn measure_before(&self, at: usize, way: &Way) -> Option<(usize, Quantity)> {
        let found = |place| self.measure_at(place, way);
        // "Smokers are higher" measures nothing, where "students default more" and "churn is higher" do.
        let is_a_subject = |(place, quantity): &(usize, Quantity)| {
            let is_alone = !self.parts[..*place].iter().any(|it| matches!(it, Some(Part::Set(_))));
            !matches!(self.parts[*place], Some(Part::Quantity(_)))
                && quantity.part().is_some()
                && is_alone
                && more_is_better(quantity).is_none()
        };
        let clause = || (0..at).rev().take_while(|place| self.parts[*place] != Some(Part::Verb)).filter_map(found);
        let mut measures = clause().filter(|it| !is_a_subject(it));
        let counts = || clause().find(|(_, it)| it.is_count());
        measures.find(|(_, it)| !it.is_count()).or_else(|| counts().filter(|_| way.form == Form::Changed))
    }

    fn measure_at(&self, place: usize, way: &Way) -> Option<(usize, Quantity)> {
        let counts = way.sort == Sort::Many || way.form == Form::Changed;
        let quantity = match self.parts.get(place)?.as_ref()? {
            Part::Quantity(quantity) => quantity.clone(),
            Part::Field(field)
                if way.sort != Sort::Many && way.sort != Sort::Any && self.scope.counts_children(field) =>
            {
                return None;
            }
            Part::Field(field) if field.is_number() && !field.is_time() => mean_of(field),
            Part::Field(field) if field.kind == Kind::Thing && counts => Quantity::count_of(field),
            // A parcel is not returned any faster.
            _ if way.sort == Sort::Quality && matches!(way.lean, Lean::Up | Lean::Down) => return None,
            Part::Field(field) => Quantity::rate(Test::event(field)?),
            Part::Set(test) if test.is_event() => Quantity::rate(test.clone()),
            Part::Rows { is_plural: true } if counts => Quantity::Count,
            _ => return None,
        };
        Some((place, quantity))
    }
}

fn mean_of(field: &Field) -> Quantity {
    Quantity::Of(Statistic::Mean, field.clone())
}

fn more_is_better(quantity: &Quantity) -> Option<bool> {
    match (quantity.field(), quantity.part()) {
        (Some(field), _) => {
            let words = names::words(&field.name);
            let is_a_merit = MERITS.has_any(&words)
                || roles::hints::PAY.has_any(&words)
                || (field.name.ends_with("score") && !words.contains(&"risk".into()));
            roles::more_is_better(&field.name).or(is_a_merit.then_some(true))
        }
        (_, Some(Test::Is(field, values))) => Some(Event::of(&field.column.as_ref()?.column, values.first()?)?.is_good),
        _ => None,
    }
}

/// A word that names nothing may be a noun for the rows, as in `Android users`, or describe a measure, as in `trading
/// volume`. Anywhere else it may be a condition or turn the sense, as in `at night` and `lose more`.
fn may_pass_over(input: &Input, parts: &[Part], at: usize) -> bool {
    let Part::Unknown(word) = parts[at] else { return true };
    let (said, is_plural) = (input.text.said(word..word + 1), names::is_plural(&input.text.words[word].text));
    let (before, after) = (at.checked_sub(1).map(|at| &parts[at]), parts.get(at + 1));
    let is_a_name = word > 0 && said.starts_with(char::is_uppercase);
    let is_a_measure = |part: &Part| match part {
        Part::Field(field) => field.is_number(),
        part => matches!(part, Part::Quantity(_)),
    };
    // "Resolved faster" is the time to resolution.
    let names_the_step = |part: &Part| {
        let Part::Way(Way { sort: Sort::Own(field), .. }) = part else { return false };
        input.text.words[word].text.get(..5).is_some_and(|start| field.name.contains(start))
    };
    if parts.iter().any(names_the_step) {
        return true;
    }
    let is_a_noun = match before {
        None => !matches!(after, Some(Part::Rows { .. } | Part::Set(_) | Part::Unknown(_))),
        Some(Part::Set(_) | Part::Rest) => true,
        Some(Part::Way(way)) => matches!(way.sort, Sort::Own(_) | Sort::Common),
        Some(Part::Field(_)) => is_plural,
        _ => false,
    };
    let is_before_a_way =
        matches!(after, Some(Part::Way(way)) if !matches!(way.form, Form::Changes | Form::Changed) || !is_plural);
    !is_a_name && !is_before_a_way && (is_a_noun || (!is_plural && after.is_some_and(is_a_measure)))
}
