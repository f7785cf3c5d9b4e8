//! Checks "highest", "second lowest", "the top three" and "followed by".

use std::cmp::Ordering;
use std::ops::Range;

use itertools::Itertools;

use super::Fault;
use super::amount::{cardinal, ordinal, past_hyphen};
use super::bind::Cell;
use super::columns::Place;
use super::lean::{self, LOSSES, Lean};
use super::measure::UNWELCOME;
use super::ranked::Subject;
use super::reading::Reading;
use super::table::Table;
use super::text::{Around, Token, Words};
use super::ties::Directions;

/// The places in an order that a word such as "highest" allows, counted from one.
pub struct Rank {
    pub at: usize,
    lean: Lean,
    of_size: bool,
    pub places: Range<usize>,
    /// "One of the highest" is anywhere in the upper half.
    is_vague: bool,
}

impl Reading<'_> {
    /// The figure that gives the value of the rank at this place: "the highest is 5", "the highest, at 5".
    pub fn figure_of_rank(&self, at: usize) -> Option<usize> {
        let (tokens, phrase) = (&self.tokens[..], self.layout.phrase(at));
        let in_phrase = self.figures.iter().positions(|figure| phrase.contains(&figure.start));
        in_phrase.min_by_key(|&figure| self.figures[figure].start.abs_diff(at)).or_else(|| {
            self.figures.iter().position(|figure| {
                let is_next = figure.start > phrase.end
                    && (phrase.end..figure.start)
                        .all(|at| Words(", ( : — - at in with a an just only").has(tokens.word(at)));
                let own = self.layout.phrase(figure.start);
                is_next
                    || (own.start == phrase.end
                        && figure.start > phrase.end
                        && Words(", :").has(tokens.word(own.start))
                        && self
                            .mentions
                            .iter()
                            .all(|mention| !(own.start..figure.start).contains(&mention.tokens.start))
                        && (tokens.word(own.start + 1) == "with" || tokens.word(own.start + 1).ends_with("ing")))
            })
        })
    }

    fn ranks(&self) -> Vec<Rank> {
        let tokens = &self.tokens[..];
        let rank = |at: usize| {
            // To trail, with nothing to trail named, is to have any place but the first.
            if Words("trails trailed lags lagged").has(tokens.word(at)) && Words("at with").has(tokens.word(at + 1)) {
                return Some(Rank { at, lean: Lean::Ahead, of_size: true, places: 2..usize::MAX, is_vague: false });
            }
            let (mut lean, of_size) =
                lean::superlative(tokens, at).filter(|_| !self.taken[at] && !lean::is_denied(tokens, at))?;
            let object = (at + 1..at + 3).find(|&at| self.mentions.iter().any(|mention| mention.tokens.start == at));
            // "A leads B" compares two rows, and "led by A" ranks one.
            if lean::comparative(tokens, at).is_some()
                && object.is_some_and(|name| name == at + 1 || tokens.word(at + 1) == "the")
            {
                return None;
            }
            // "The oldest band" names a row of a table by age.
            if Words("youngest oldest").has(tokens.word(at))
                && self.dimensions().any(|(_, _, key)| key.stems.iter().any(|stem| stem == "age"))
            {
                return None;
            }
            let back = tokens.back_over(at, Words("- to from the"));
            let place = back.and_then(|back| {
                ordinal(tokens, back)
                    .or_else(|| ordinal(tokens, back.checked_sub(1)?).filter(|(_, end)| *end == back + 1))
            });
            let own_place = ordinal(tokens, at);
            // "Second highest" is one rank, and so is "third and fourth".
            let is_listed = tokens.before(at, 1) == "and" && at > 1 && ordinal(tokens, at - 2).is_some();
            let qualifies =
                (at + 1..at + 4).any(|at| lean::superlative(tokens, at).is_some() && ordinal(tokens, at).is_none());
            if own_place.is_some() && (is_listed || qualifies) {
                return None;
            }
            let place =
                place.filter(|_| back.is_some_and(|back| !self.taken[back])).or(own_place).map(|(place, _)| place);
            let count = |at: usize| {
                cardinal(tokens, at).filter(|_| {
                    self.figures.iter().all(|f| !f.span().contains(&at))
                        && self.mentions.iter().all(|m| !m.tokens.contains(&at))
                })
            };
            let among = count(past_hyphen(tokens, at + 1))
                .or_else(|| count(at.checked_sub(1)?))
                .or_else(|| count(at.checked_sub(3)?).filter(|(count, _)| *count > 1.0 && tokens.before(at, 2) == "of"))
                .map(|(count, _)| count as usize);
            let is_vague = Words("among amongst near").has(tokens.lead_in(at, Words("the")))
                || (tokens.before(at, 3), tokens.before(at, 2)) == ("one", "of")
                || tokens.lead_in(at, Words("-")) == "next";
            if Words("half quarter quartile decile quintile").has(tokens.word(at + 1))
                || tokens.word(at + 2) == "%" && Words("top bottom").has(tokens.word(at))
            {
                return None;
            }
            if lean == Lean::Ahead && place.is_some() && own_place.is_some() {
                // "A is lowest, and B is second" keeps the end that was named.
                lean = (0..at).rev().find_map(|at| lean::superlative(tokens, at)).map_or(lean, |(earlier, _)| earlier);
            }
            // "The most sceptical" has the most scepticism.
            let root = tokens.word(at + 1).get(..6).filter(|_| lean == Lean::Either);
            let mut names = self.measured().flat_map(|place| &self.measure(place).name);
            if root.is_some_and(|root| names.any(|name| name.starts_with(root))) {
                lean = if tokens.word(at) == "most" { Lean::More } else { Lean::Less };
            }
            let places = place.map_or(1..among.unwrap_or(1).saturating_add(1), |place| place..place.saturating_add(1));
            Some(Rank { at, lean, of_size, places, is_vague: is_vague && among.is_none() })
        };
        self.all().filter_map(rank).collect()
    }

    pub(super) fn check_ranks(&self, cells: &[Option<Cell>], directions: &mut Directions) -> Result<(), Fault> {
        let ranks = self.ranks();
        for (index, rank) in ranks.iter().enumerate() {
            let figure = self.figure_of_rank(rank.at).and_then(|figure| cells[figure]);
            let verdict = |rank: &Rank, place: Place| {
                let subject = self.subject(&ranks, index, place.0, figure, cells);
                self.check_rank(rank, place, subject, figure).filter(|_| self.may_rank(rank, place))
            };
            let places = self.ranked_measures(rank, figure, cells);
            let mut verdicts = places.iter().filter_map(|&place| verdict(rank, place)).collect_vec();
            // "The highest rated" and "the biggest spender" may be of any column.
            let next = past_hyphen(&self.tokens, rank.at + 1);
            let is_participle = ["ed", "ing", "er"].iter().any(|end| self.tokens.word(next).ends_with(end));
            if is_participle && self.is_unknown(next) && (figure.is_none() || index + 1 < ranks.len()) {
                verdicts.extend(self.measured().filter_map(|place| verdict(rank, place)));
            } else if !verdicts.is_empty() && verdicts.iter().all(Result::is_err) {
                let flipped = Rank { lean: rank.lean.flipped(), places: rank.places.clone(), ..*rank };
                let assumed = places.iter().filter(|&&place| rank.lean.is_assumed(self.measure(place)));
                verdicts.extend(assumed.filter_map(|&place| verdict(&flipped, place)));
                let others = self.other_measures(rank, &places, figure, cells);
                verdicts.extend(others.into_iter().filter_map(|place| verdict(rank, place)));
            }
            if self.is_in_unknown_terms(rank) {
                verdicts.retain(|verdict| verdict.is_ok() != (rank.lean == Lean::Either));
            }
            directions.add(rank.at, verdicts)?;
        }
        Ok(())
    }

    /// Does the rank say what the evidence cannot refute: "thirstiest", "among weekdays"? Or, as "most consistent" may
    /// be either end, what it cannot confirm?
    fn is_in_unknown_terms(&self, rank: &Rank) -> bool {
        let tokens = &self.tokens[..];
        rank.lean == Lean::Either
            || lean::is_guessed(tokens.word(rank.at))
            || (tokens.word(0) == "among" && tokens.word(2) == "," && self.is_unknown(1))
    }

    fn is_unknown(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(Token::is_content)
            && !self.taken[at]
            && self.spoken_of(at..at + 1).is_empty()
            && !self.dimensions().any(|(_, _, key)| key.stems.contains(&self.tokens[at].stem))
    }

    /// What else a rank may be of, where no figure of its own shows that: the columns of the figures near it, and any
    /// at all if it has a noun that the evidence lacks.
    fn other_measures(&self, rank: &Rank, tried: &[Place], figure: Option<Cell>, cells: &[Option<Cell>]) -> Vec<Place> {
        if figure.is_some_and(|cell| tried.contains(&cell.place)) {
            return Vec::new();
        }
        let clause = self.layout.clause(rank.at);
        let near = self.figures.iter().zip(cells).filter(|(figure, _)| clause.contains(&figure.start));
        let near = near.filter_map(|(_, cell)| cell.map(|cell| cell.place)).collect_vec();
        let is_shown = near.iter().any(|place| tried.contains(place));
        let is_open = !is_shown && self.is_unknown(past_hyphen(&self.tokens, rank.at + 1));
        self.measured().filter(|place| is_open || (!is_shown && near.contains(place))).collect()
    }

    /// No count is "cheapest", only a change is "the biggest drop", and places and running totals are in order already.
    fn may_rank(&self, rank: &Rank, place: Place) -> bool {
        let (measure, tokens) = (self.measure(place), &self.tokens[..]);
        let is_of_quality = measure.has_quality(tokens.word(rank.at)).is_some();
        let is_of_change = Words("drop fall decline decrease rise increase jump").has(tokens.word(rank.at + 1));
        let is_unfit = (is_of_quality && measure.is_count)
            || (is_of_change && !(measure.is_difference || measure.is_signed || measure.is_fall));
        !is_unfit && !measure.is_named(Words("rank rnk cum cumulative running"))
    }

    fn ranked_measures(&self, rank: &Rank, figure: Option<Cell>, cells: &[Option<Cell>]) -> Vec<Place> {
        let (tokens, phrase) = (&self.tokens[..], self.layout.phrase(rank.at));
        let ends = |at: &usize| {
            Words("with at is was are were").has(tokens.word(*at)) || self.figures.iter().any(|f| f.start == *at)
        };
        let mut places = self.spoken_of(rank.at + 1..(rank.at + 1..phrase.end).find(ends).unwrap_or(phrase.end));
        // "Highest for new homes" does not count homes.
        let names_rows = Words("for among").has(tokens.word(rank.at + 1));
        places.retain(|&place| self.may_rank(rank, place) && !(names_rows && self.measure(place).is_count));
        let shown = figure.map(|cell| cell.place);
        if let Some(shown) = shown.filter(|shown| places.contains(shown)) {
            return vec![shown];
        }
        if !places.is_empty() {
            // "The biggest drop" is in whichever column the figure for it is.
            places.extend(shown.filter(|&shown| {
                self.measure(shown).is_change
                    || places.iter().all(|&place| {
                        self.measure(shown).shares_subject(self.measure(place)) && self.measure(shown).is_rate
                    })
            }));
            return places;
        }
        let clause = self.layout.clause(rank.at);
        let in_clause = self.figures.iter().zip(cells).filter(|(figure, _)| clause.contains(&figure.start));
        match shown.filter(|&shown| self.may_rank(rank, shown)) {
            Some(shown) => places.push(shown),
            None => places.extend(in_clause.filter_map(|(_, cell)| cell.map(|cell| cell.place))),
        }
        let is_sized = rank.of_size
            && rank.lean != Lean::Ahead
            && places.iter().all(|&place| self.measure(place).is_rate && !self.measure(place).is_change);
        if is_sized && !places.is_empty() && !Words("top tops topped bottom").has(tokens.word(rank.at)) {
            places.extend(self.measured().filter(|&place| !self.measure(place).is_rate));
        }
        let spoken = self.spoken_of(phrase.start..rank.at);
        if !spoken.iter().any(|place| places.contains(place)) {
            places.extend(spoken.into_iter().filter(|&place| shown.is_none() || !self.measure(place).is_count));
        }
        let changes = self.measured().filter(|&place| self.measure(place).is_change && shown.is_some()).collect();
        [places, self.spoken_of(clause), self.spoken_of(self.all()), changes]
            .into_iter()
            .map(|places| places.into_iter().filter(|&place| self.may_rank(rank, place)).collect_vec())
            .find(|places| !places.is_empty())
            .unwrap_or_else(|| self.likeliest(rank.of_size || tokens.word(rank.at) == "most"))
    }

    /// None where this measure says nothing of the rank.
    fn check_rank(
        &self,
        rank: &Rank,
        place: Place,
        subject: Option<Subject>,
        figure: Option<Cell>,
    ) -> Option<Result<(), Fault>> {
        let (tokens, table, measure) = (&self.tokens[..], self.tables[place.0], self.measure(place));
        let word = self.words(rank.at..rank.at + 1);
        let is_of_fall = (rank.at + 1..self.layout.phrase(rank.at).end.clamp(rank.at + 4, rank.at + 5))
            .any(|at| LOSSES.has(tokens.word(at)) || lean::movement(tokens.word(at)) == Some(-1.0))
            || (rank.at.saturating_sub(3)..rank.at).any(|at| {
                LOSSES.has(tokens.word(at))
                    || (Words("most fastest").has(tokens.word(rank.at))
                        && lean::movement(tokens.word(at)) == Some(-1.0))
            });
        let is_reversed = is_of_fall
            && measure.is_signed
            && !measure.is_fall
            && matches!(rank.lean, Lean::More | Lean::Less | Lean::Faster)
            && (rank.of_size || !Words("highest lowest peak peaked").has(tokens.word(rank.at)));
        // "Crime was at its worst" says that less is better, where the column's name does not.
        let is_of_ill = matches!(rank.lean, Lean::Better | Lean::Worse)
            && !measure.is_unwelcome
            && !measure.is_duration
            && tokens.holds(self.layout.phrase(rank.at).start..rank.at, UNWELCOME);
        let side = rank.lean.side(measure).map(|side| if is_reversed || is_of_ill { side.reverse() } else { side });
        let kept =
            table.source.kept_end(table.evidence).filter(|(column, _)| *column == measure.column).map(|(_, end)| end);
        let is_among_kept = tokens.holds(self.all(), Words("these those listed shown them top five ten"));
        if side.is_some() && kept.is_some() && side != kept && !is_among_kept {
            let end = if kept == Some(Ordering::Greater) { "highest" } else { "lowest" };
            return Some(Err(Fault::new(format!(
                "{} keeps only the {end} {}, so it cannot show the {word}",
                table.evidence.id,
                table.title(place.1)
            ))));
        }
        let own_end = [
            ("max highest largest top peak longest", Ordering::Greater),
            ("min lowest smallest shortest", Ordering::Less),
        ];
        let own_end = own_end
            .into_iter()
            .find(|(words, _)| measure.is_named(Words(words)) || Words(words).has(measure.formula.word(0)))
            .map(|(_, end)| end);
        let is_of_rows =
            Words("has had have with").has(tokens.lead_in(rank.at, Words("the"))) && table.rows().len() > 1;
        if own_end.is_some() && !is_of_rows {
            let is_wrong = figure.is_some_and(|cell| cell.place == place)
                && matches!(rank.lean, Lean::More | Lean::Less)
                && side != own_end
                && !is_reversed;
            if is_wrong && table.rows().len() == 1 {
                return Some(Err(Fault::new(format!("{} is not the {word}", table.title(place.1)))));
            }
            if side == own_end {
                return None;
            }
        }
        let subject = Subject { is_among_losses: is_reversed, ..subject? };
        if table.unsound(place.1).is_some()
            || (table.evidence.is_truncated() && kept.is_none())
            || table.keys().next().is_none() && table.rows().len() < 2
        {
            return None;
        }
        let sides = side.map_or(vec![Ordering::Greater, Ordering::Less], |side| vec![side]);
        let tries = sides.iter().cartesian_product(&subject.scopes);
        if tries.clone().any(|(side, scope)| holds(table, place.1, &subject, rank, *side, scope)) {
            return Some(Ok(()));
        }
        let row = *subject.rows.iter().flatten().next()?;
        let order = ordered(table, place.1, row, sides[0], &subject.scopes[0]);
        let listed = order
            .iter()
            .take(rank.places.end.saturating_add(subject.followers.len()).clamp(2, 6))
            .map(|&row| table.describe(row, place.1))
            .join(", then ");
        let id = &table.evidence.id;
        Some(Err(Fault::new(format!("the order does not bear out \"{word}\": in {id}, {listed}"))))
    }
}

/// The rows that share `row`'s keys along `scope`, from the given end.
fn ordered(table: &Table, measure: usize, row: usize, side: Ordering, scope: &[usize]) -> Vec<usize> {
    let is_peer =
        |other: &usize| scope.iter().all(|&at| table.dimensions[at].of_row[*other] == table.dimensions[at].of_row[row]);
    let peers = table.rows().filter(is_peer).filter(|&other| !table.is_total(other));
    let valued = peers.filter_map(|row| Some((row, table.number(row, measure)? * f64::from(side as i8))));
    valued.sorted_by(|a, b| b.1.total_cmp(&a.1)).map(|(row, _)| row).collect()
}

fn holds(table: &Table, measure: usize, subject: &Subject, rank: &Rank, side: Ordering, scope: &[usize]) -> bool {
    // A tie takes every place that it spans.
    let takes = |row: usize, scope: &[usize], places: &Range<usize>| {
        let mut order = ordered(table, measure, row, side, scope);
        order.retain(|&row| {
            !subject.is_among_losses || side == Ordering::Less || table.number(row, measure) < Some(0.0)
        });
        let places = if rank.is_vague { 1..order.len().div_ceil(2).max(2) + 1 } else { places.clone() };
        let is_alone = order.len() == 1 && table.rows().len() > 1;
        !is_alone
            && order
                .iter()
                .positions(|&other| table.number(other, measure) == table.number(row, measure))
                .any(|at| places.contains(&(at + 1)))
    };
    let group_takes = |group: &Vec<usize>, places: Range<usize>| {
        let varies = |at: &usize| group.iter().map(|&row| table.dimensions[*at].of_row[row]).unique().count() > 1;
        let open: Vec<usize> = table.keys().map(|(at, _)| at).filter(varies).collect();
        match group[..] {
            [row] => takes(row, scope, &places),
            // Of a name with several rows: it takes the place in each, or has the row that takes it among all.
            _ => {
                !group.is_empty()
                    && (group.iter().all(|&row| takes(row, &open, &places))
                        || group.iter().any(|&row| takes(row, &[], &places)))
            }
        }
    };
    let shared = rank.places.start..rank.places.end.max(rank.places.start.saturating_add(subject.rows.len()));
    subject.rows.iter().all(|group| group_takes(group, shared.clone()))
        && subject
            .followers
            .iter()
            .enumerate()
            .all(|(at, group)| group_takes(group, shared.end.saturating_add(at)..shared.end.saturating_add(at + 1)))
}
