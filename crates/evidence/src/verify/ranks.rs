//! Checks "highest", "second lowest", "the top three" and "followed by".

use std::cmp::Ordering;
use std::ops::Range;

use itertools::Itertools;

use super::Fault;
use super::amount::{cardinal, ordinal, past_hyphen};
use super::bind::Cell;
use super::columns::Place;
use super::directions::{Directions, Outcome, Side};
use super::lean::{self, LOSSES, Lean};
use super::ranked::Subject;
use super::reading::Reading;
use super::text::{Around, Token, Words};

/// The places in an order that a word such as "highest" allows, counted from one.
pub struct Rank {
    pub at: usize,
    pub lean: Lean,
    pub of_size: bool,
    pub places: Range<usize>,
    /// "One of the highest" is anywhere in the upper half.
    pub is_vague: bool,
}

impl Reading<'_> {
    /// The figure that gives the value of the rank at this place: "the highest is 5", "the highest, at 5".
    pub fn figure_of_rank(&self, at: usize) -> Option<usize> {
        let (tokens, mut phrase) = (&self.tokens[..], self.layout.phrase(at));
        if tokens.word(phrase.end) == "than" {
            phrase.end = self.layout.phrase(phrase.end).end;
        }
        let is_superlative = |other: usize| !self.taken[other] && lean::superlative(tokens, other).is_some();
        // In "the weakest of the top five", the second only says among which.
        let is_field = |other: usize| {
            Words("of among in").has(tokens.lead_in(other, Words("the")))
                && (other.saturating_sub(4)..other).any(is_superlative)
        };
        if is_field(at) {
            return None;
        }
        let is_rank = |other: usize| is_superlative(other) && !is_field(other);
        let is_nearest = |start: usize| !(at + 3..start).any(is_rank) && !(start..at.saturating_sub(2)).any(is_rank);
        // In "5% off the peak", the 5% is not the peak's.
        let is_apart = |start: usize| tokens.holds(start..at, Words("from off below above since"));
        let in_phrase =
            self.figures.iter().positions(|figure| phrase.contains(&figure.start) && !is_apart(figure.start));
        let own = in_phrase.min_by_key(|&figure| self.figures[figure].start.abs_diff(at)).or_else(|| {
            self.figures.iter().position(|figure| {
                let gap = phrase.end..figure.start;
                let is_next =
                    gap.clone().all(|at| Words(", ( : — - at in on with a an just only").has(tokens.word(at)));
                let describes = self.layout.phrase(figure.start).start == phrase.end
                    && Words(", :").has(tokens.word(phrase.end))
                    && self.mentions.iter().all(|mention| !gap.contains(&mention.tokens.start));
                !gap.is_empty() && (is_next || describes)
            })
        });
        // "Its rate, 5%, is the highest", "At 5%, it is the highest".
        let is_lone = self.figures.len() == 1 && self.figures[0].start < phrase.start;
        let is_set_off = || {
            Words(", ( at").has(tokens.before(self.figures[0].start, 1))
                && self.layout.clause(at).contains(&self.figures[0].start)
                && tokens.word(phrase.start) != "and"
        };
        own.or((is_lone && is_set_off()).then_some(0)).filter(|&figure| is_nearest(self.figures[figure].start))
    }

    fn rank_at(&self, at: usize) -> Option<Rank> {
        let tokens = &self.tokens[..];
        let is_named = |at: usize| self.mentions.iter().any(|mention| mention.tokens.start == at);
        let has_object = is_named(at + 1) || (tokens.word(at + 1) == "the" && is_named(at + 2));
        // To trail, with nothing to trail named, is to be near the end.
        if Words("trails trailed lags lagged trail lag").has(tokens.word(at)) {
            let is_bare = Words("at with on in , .").has(tokens.word(at + 1));
            return is_bare.then_some(Rank { at, lean: Lean::Behind, of_size: true, places: 1..2, is_vague: true });
        }
        let (mut lean, of_size) = lean::superlative(tokens, at)?;
        // "A leads B" compares two rows, and "led by A" ranks one.
        if has_object && lean::comparative(tokens, at).is_some() {
            return None;
        }
        let own_place = ordinal(tokens, at).or((tokens.word(at) == "runner").then_some((2, at)));
        // "Second highest" is one rank, and so is "third and fourth".
        let is_listed = tokens.before(at, 1) == "and" && at > 1 && ordinal(tokens, at - 2).is_some();
        let qualifies =
            (at + 1..at + 4).any(|at| lean::superlative(tokens, at).is_some() && ordinal(tokens, at).is_none());
        if own_place.is_some() && (is_listed || qualifies) {
            return None;
        }
        let back = tokens.back_over(at, Words("- to from the")).filter(|&back| !self.taken[back]);
        let place = back.and_then(|back| {
            ordinal(tokens, back).or_else(|| ordinal(tokens, back.checked_sub(1)?).filter(|(_, end)| *end == back + 1))
        });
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
        if own_place.is_some() && !Words("per by in on for").has(tokens.word(at + 1)) {
            // "A is lowest, and B is second" keeps the end that was named.
            let earlier = (0..at).rev().filter(|&at| ordinal(tokens, at).is_none() && tokens.word(at) != "last");
            lean =
                earlier.into_iter().find_map(|at| lean::superlative(tokens, at)).map_or(lean, |(earlier, _)| earlier);
        }
        let places = match place.or(own_place) {
            Some((place, _)) => place..place.saturating_add(1),
            None => 1..among.unwrap_or(1).saturating_add(1),
        };
        Some(Rank { at, lean, of_size, places, is_vague: is_vague && among.is_none() })
    }

    /// "No year was busier than 2007" and "nothing beats a subcompact" put a row first.
    fn unbeaten(&self, at: usize) -> Option<Rank> {
        let (lean, is_direct) = lean::comparative(&self.tokens, at).filter(|_| !self.taken[at])?;
        let denial = self.denial(at).filter(|&denial| !Words("not nor neither").has(self.tokens.word(denial)))?;
        let object = if is_direct { at } else { (at + 1..at + 4).find(|&at| self.tokens.word(at) == "than")? };
        let mut starts = self.mentions.iter().map(|mention| mention.tokens.start);
        let is_of_all = starts.clone().all(|start| !(denial..at).contains(&start));
        (is_of_all && starts.any(|start| (object..object + 3).contains(&start))).then_some(Rank {
            at,
            lean,
            of_size: false,
            places: 1..2,
            is_vague: false,
        })
    }

    pub(super) fn check_ranks(&self, cells: &[Option<Cell>], directions: &mut Directions) -> Result<(), Fault> {
        let stated = self.stated(directions);
        let ranks = self
            .all()
            .filter_map(|at| if stated.contains(&at) { self.rank_at(at) } else { self.unbeaten(at) })
            .collect_vec();
        let own_figures = ranks.iter().map(|rank| self.figure_of_rank(rank.at)).collect_vec();
        for (index, rank) in ranks.iter().enumerate() {
            let figure = own_figures[index].and_then(|figure| cells[figure]);
            // "The strongest, peaking at 160" gives one figure for both words.
            let takes =
                |(other, own): (&Rank, &Option<usize>), at| *own == Some(at) && self.tokens.word(other.at) != "peaking";
            let is_anothers =
                |at: usize| own_figures[index] != Some(at) && ranks.iter().zip(&own_figures).any(|it| takes(it, at));
            let free = (0..cells.len()).map(|at| cells[at].filter(|_| !is_anothers(at))).collect_vec();
            let among_rows = |places: Vec<Place>| {
                let outcome = |place: Place| {
                    self.among_rows(rank, place, self.subject(&ranks, index, place.0, figure, cells), figure)
                };
                places.into_iter().filter_map(outcome).collect_vec()
            };
            let (likely, possible) = self.ranked_measures(rank, figure, &free, cells);
            let others = [self.of_whole_result(rank), self.along_key(rank, figure), self.among_columns(rank, figure)];
            let (sure, unsure): (Vec<_>, Vec<_>) = others.into_iter().flatten().partition(|(_, is_sure)| *is_sure);
            let outcomes =
                |readings: Vec<(Outcome, bool)>| readings.into_iter().map(|(outcome, _)| outcome).collect_vec();
            let mut likely = if sure.is_empty() { among_rows(likely) } else { outcomes(sure) };
            if figure.is_some_and(|cell| self.may_be_turned(rank, cell)) {
                likely = vec![Outcome::Open];
            } else if self.may_be_no_rank(rank) {
                likely.iter_mut().filter(|it| matches!(it, Outcome::Fails(_))).for_each(|it| *it = Outcome::Open);
            }
            directions.add(rank.at, likely, || among_rows(possible).into_iter().chain(outcomes(unsure)).collect())?;
        }
        Ok(())
    }

    /// Might a verb turn "most" or "least" around: "was hit least, at -40%", "keeps the most, refunding 3%"?
    fn may_be_turned(&self, rank: &Rank, cell: Cell) -> bool {
        let (tokens, at, phrase) = (&self.tokens[..], rank.at, self.layout.phrase(rank.at));
        let is_adverb = Words("most least").has(tokens.word(at)) && !tokens.get(at + 1).is_some_and(Token::is_content);
        let is_read = |at: usize| {
            self.measure(cell.place).weight(&self.concepts[at]) > 0
                || lean::course(tokens, at).is_some()
                || self.sign_word(at).is_some()
        };
        let has_own_verb = tokens.word(phrase.end + 1).ends_with("ing")
            && is_read(phrase.end + 1)
            && !Words("is was are were").has(tokens.before(at, 2));
        is_adverb && !phrase.clone().any(is_read) && (cell.value < 0.0 || has_own_verb)
    }

    /// Might the word be part of a name ("the top grade"), or rank only some of the rows ("among weekdays")?
    fn may_be_no_rank(&self, rank: &Rank) -> bool {
        let (tokens, at) = (&self.tokens[..], rank.at);
        let noun = tokens.get(at + 1).filter(|noun| noun.is_content() && cardinal(tokens, at + 1).is_none());
        let is_said_of =
            Words("is was are were as remains has had have").has(tokens.lead_in(at, Words("the our its a")));
        let names_rows = noun.is_some_and(|noun| self.dimensions().any(|(_, _, key)| key.stems.contains(&noun.stem)));
        let is_name =
            Words("top bottom leading peak").has(tokens.word(at)) && noun.is_some() && !is_said_of && !names_rows;
        let is_narrowed = self.all().any(|at| {
            let group = at + 1 + usize::from(tokens.word(at + 1) == "the");
            (tokens.word(at) == "among" || (at == 0 && tokens.word(at) == "of"))
                && self.unknown.get(group) == Some(&true)
                && group < rank.at
        });
        let is_majority = Words("bulk majority lion").has(tokens.word(at))
            || (at == 0 && tokens.word(at) == "most" && tokens.word(1) == "of");
        is_name
            || is_narrowed
            || is_majority
            || (self.is_term(at) && self.tables.iter().all(|table| table.rows().len() > 1))
    }

    /// Is the larger the lower number, as of "the biggest loss" and "the deepest hole"?
    pub fn is_by_size_of_fall(&self, at: usize, place: Place, figure: Option<Cell>) -> bool {
        let (tokens, measure, phrase) = (&self.tokens[..], self.measure(place), self.layout.phrase(at));
        let Some((lean, of_size)) = lean::superlative(tokens, at) else { return false };
        let end = (at + 2..phrase.end)
            .find(|&at| Words("in for at with after").has(tokens.word(at)) && tokens.before(at, 1) != "-");
        let after = at + 1..end.unwrap_or(phrase.end);
        let is_adverb = Words("most least fastest slowest furthest farthest hardest").has(tokens.word(at));
        let is_of_fall = match Words("highest lowest peak peaked").has(tokens.word(at)) {
            true => LOSSES.has(tokens.word(at + 1)),
            false => self.speaks_of_fall(after.clone()) || (is_adverb && self.speaks_of_fall(at.saturating_sub(3)..at)),
        };
        let table = self.tables[place.0];
        let is_all_negative = table.rows().all(|row| table.number(row, place.1) < Some(0.0));
        let is_of_size = (of_size
            || (measure.is_difference && lean::is_degree_of(Words("wide narrow great"), tokens.word(at))))
            && tokens.word(at).ends_with("est")
            && figure.filter(|cell| cell.place == place).map_or(is_all_negative, |cell| cell.value < 0.0)
            && !after.clone().any(|at| lean::movement(tokens.word(at)).is_some() || tokens.word(at) == "growth")
            && (!self.is_plainly_named(place, after) || measure.is_difference);
        measure.is_signed
            && !measure.is_fall
            && !matches!(lean, Lean::Better | Lean::Worse | Lean::Either)
            && (is_of_fall || is_of_size)
    }

    /// "The top five" and "the four busiest" may be all that a limit kept. They then say which end that was.
    fn of_whole_result(&self, rank: &Rank) -> Option<(Outcome, bool)> {
        let (tokens, at) = (&self.tokens[..], rank.at);
        let counts = [past_hyphen(tokens, at + 1), at.saturating_sub(1), at.saturating_sub(3)];
        let is_counted = |at: usize, rows: usize| cardinal(tokens, at).is_some_and(|(count, _)| count == rows as f64);
        self.measured().find_map(|place| {
            let table = self.tables[place.0];
            let (_, kept) =
                table.source.kept_end(table.evidence).filter(|(column, _)| *column == self.measure(place).column)?;
            // "All four of the worst", but not "of the four, the worst".
            let is_whole = counts.iter().any(|&count| {
                is_counted(count, table.rows().len()) && (count + 1 >= at || tokens.word(count + 1) == "of")
            });
            let side =
                self.side(at, rank.lean, place).map(|side| side.reversed(self.is_by_size_of_fall(at, place, None)));
            let holds = tokens.word(at) == "top" || side.is_some_and(|side| side.end == kept);
            let cells = table.rows().filter_map(|row| Cell::of(table, place, row)).collect();
            let why_not = || format!("{} keeps the other end of {}", table.evidence.id, table.title(place.1));
            (is_whole && table.rows().len() > 1)
                .then(|| (side.map_or(Outcome::Open, |side| side.outcome(holds, cells, why_not)), true))
        })
    }

    /// "The top quartile" and "the oldest band" pick a row by its key. It comes with whether that is surely meant.
    fn along_key(&self, rank: &Rank, figure: Option<Cell>) -> Option<(Outcome, bool)> {
        let (tokens, cell) = (&self.tokens[..], figure?);
        let (table, word) = (self.tables[cell.place.0], tokens.word(rank.at));
        let key = table.axis()?;
        let end = match rank.lean {
            Lean::More | Lean::Faster => Ordering::Greater,
            Lean::Less | Lean::Slower => Ordering::Less,
            _ => return None,
        };
        let is_unnamed = self.mentions.iter().filter(|mention| mention.table == cell.place.0).all(|mention| {
            table.dimensions[mention.dimension].column != key.column || !key.holds(cell.row, &mention.keys)
        });
        let nouns = rank.at + 1..tokens.len().min(rank.at + 3);
        let is_of_quality = lean::quality(word).is_some_and(|nouns| key.stems.iter().any(|stem| nouns.has(stem)));
        let names_key = !rank.of_size || Words("top bottom").has(word);
        let names_key = names_key && nouns.clone().any(|at| key.stems.contains(&tokens[at].stem));
        let is_sure = is_of_quality
            || (names_key
                && !self.is_plainly_named(cell.place, nouns.start..nouns.start + 1)
                && matches!(rank.lean, Lean::More | Lean::Less)
                && !Words("most least").has(word));
        let holds = table.rows().all(|row| key.position(row).partial_cmp(&key.position(cell.row)) != Some(end));
        let why_not = || format!("the row{} is not the {word}", table.name_of(cell.row));
        let outcome = if holds { Outcome::Holds(vec![cell]) } else { Outcome::Fails(Fault::new(why_not())) };
        (is_unnamed || is_of_quality).then_some((outcome, is_sure))
    }

    /// "Home Office is the weakest segment", where each segment is a column. It comes with whether that is surely
    /// meant.
    fn among_columns(&self, rank: &Rank, figure: Option<Cell>) -> Option<(Outcome, bool)> {
        let (tokens, phrase) = (&self.tokens[..], self.layout.phrase(rank.at));
        let peers = |own: Place| {
            let are_correlations = move |other: Place| {
                own.0 == other.0 && self.measure(own).is_correlation && self.measure(other).is_correlation
            };
            self.measured().filter(move |&other| other != own && (self.is_twin(own, other) || are_correlations(other)))
        };
        let named = self.spoken_of(phrase.start..rank.at).into_iter().exactly_one().ok();
        let own = named.or(figure.map(|cell| cell.place)).filter(|&own| peers(own).next().is_some())?;
        let (table, measure) = (self.tables[own.0], self.measure(own));
        let is_split = tokens.get(rank.at + 1).is_some_and(|noun| measure.is_split_by(&noun.stem));
        // "Print leads at this branch".
        let is_subject = named.is_some()
            && matches!(rank.lean, Lean::Ahead | Lean::Behind)
            && Words("at in among").has(tokens.word(rank.at + 1));
        let is_sure = is_split || is_subject || table.rows().len() == 1;
        if !is_sure && !matches!(rank.lean, Lean::Ahead | Lean::Behind) && self.unknown.get(rank.at + 1) != Some(&true)
        {
            return None;
        }
        let side = self.side(rank.at, rank.lean, own)?;
        let value =
            |row, (_, at): Place| table.number(row, at).map(|it| if measure.is_correlation { it.abs() } else { it });
        let rows = self.named_rows(own.0, phrase);
        let place_in = |row| {
            1 + peers(own).filter(|&peer| value(row, peer).partial_cmp(&value(row, own)) == Some(side.end)).count()
        };
        let is_every = self.tokens.holds(self.all(), Words("all every each both"));
        let rows = figure.filter(|cell| cell.place.0 == own.0 && !is_every).map_or(rows, |cell| vec![cell.row]);
        let holds = rows.iter().all(|&row| rank.places.contains(&place_in(row)));
        let cells = rows.iter().filter_map(|&row| Cell::of(table, own, row)).collect();
        let why_not = || format!("{} is not the {} of its kind", table.title(own.1), tokens.word(rank.at));
        Some((side.outcome(holds, cells, why_not), is_sure))
    }

    /// None where this measure says nothing of the rank.
    fn among_rows(&self, rank: &Rank, place: Place, subject: Option<Subject>, figure: Option<Cell>) -> Option<Outcome> {
        let (tokens, table, measure) = (&self.tokens[..], self.tables[place.0], self.measure(place));
        let word = self.words(rank.at..rank.at + 1);
        let is_of_falls = self.is_by_size_of_fall(rank.at, place, figure);
        let Some(side) = self.side(rank.at, rank.lean, place).map(|side| side.reversed(is_of_falls)) else {
            return Some(Outcome::Open);
        };
        let kept =
            table.source.kept_end(table.evidence).filter(|(column, _)| *column == measure.column).map(|(_, end)| end);
        let is_among_kept = tokens.holds(self.all(), Words("these those listed shown them top list here table group"))
            || self.all().any(|at| {
                cardinal(tokens, at).is_some_and(|(count, _)| count > 1.0 && count == table.rows().len() as f64)
            });
        if kept.is_some_and(|kept| kept != side.end) && !is_among_kept {
            let end = if kept == Some(Ordering::Greater) { "highest" } else { "lowest" };
            let (id, title) = (&table.evidence.id, table.title(place.1));
            return Some(side.outcome(false, Vec::new(), || {
                format!("{id} keeps only the {end} {title}, so it cannot show the {word}")
            }));
        }
        // In a column of maxima, each row has its own: "it peaked at 5", "even the smallest Gentoo".
        let is_of_a_member = self.mentions.iter().any(|mention| mention.tokens.start == rank.at + 1);
        let is_rows_own = !word.ends_with("est")
            || Words("its their 's").has(tokens.before(rank.at, 1))
            || is_of_a_member
            || (self.is_term(rank.at) && !Words("has had have with").has(tokens.lead_in(rank.at, Words("the"))));
        let is_single = table.rows().len() == 1;
        if let Some(end) =
            measure.own_end().filter(|&end| is_single || (is_rows_own && end == side.end && rank.places == (1..2)))
        {
            let cell = figure.filter(|cell| cell.place == place)?;
            return Some(
                side.outcome(end == side.end, vec![cell], || format!("{} is not the {word}", table.title(place.1))),
            );
        }
        // The row with the smallest maximum says nothing of its smallest member.
        if is_of_a_member && word.ends_with("est") && measure.own_end() == Some(side.end.reverse()) {
            return Some(Outcome::Open);
        }
        let is_lone = table.rows().len() < 2 && kept.is_none();
        if table.unsound(place.1).is_some() || (table.evidence.is_truncated() && kept.is_none()) || is_lone {
            return None;
        }
        let rises = measure.is_signed && lean::movement(tokens.word(rank.at + 1)) == Some(1.0);
        let subject = Subject { sign: if is_of_falls { Some(-1.0) } else { rises.then_some(1.0) }, ..subject? };
        let outcome = self.in_order(rank, place, &subject, side);
        let may_be_own = measure.own_end() == Some(side.end)
            && !Words("has had have with").has(tokens.lead_in(rank.at, Words("the")))
            && figure.is_some_and(|cell| cell.place == place);
        Some(if may_be_own && matches!(outcome, Outcome::Fails(_)) { Outcome::Open } else { outcome })
    }

    fn in_order(&self, rank: &Rank, place: Place, subject: &Subject, side: Side) -> Outcome {
        let table = self.tables[place.0];
        let holds = |end: Ordering, scope: &Vec<usize>| subject.takes(table, place.1, rank, end, scope);
        let is_borne_out = subject.scopes.iter().any(|scope| holds(side.end, scope));
        // First among its like by one key and last by another, it could be called either.
        let is_either = subject.scopes.iter().any(|scope| holds(side.end.reverse(), scope) && !holds(side.end, scope));
        let Some(&row) = subject.rows.iter().flatten().next().filter(|_| !(is_borne_out && is_either)) else {
            return Outcome::Open;
        };
        let rows = subject.rows.iter().chain(&subject.followers).flatten();
        side.outcome(is_borne_out, rows.filter_map(|&row| Cell::of(table, place, row)).collect(), || {
            let order = subject.ordered(table, place.1, row, side.end, &subject.scopes[0]);
            let listed = order.iter().take(rank.places.end.saturating_add(subject.followers.len()).clamp(2, 6));
            let listed = listed.map(|&row| table.describe(row, place.1)).join(", then ");
            format!(
                "the order does not bear out \"{}\": in {}, {listed}",
                self.words(rank.at..rank.at + 1),
                table.evidence.id
            )
        })
    }
}
