//! Changes an earlier question by a few words: "by month instead", "only for Germany", "as a pie chart".

use super::terms::Head;
use super::{Composed, Draft, Keyed, NO_CAUSE, NO_SIDES, check, misfit};
use crate::grammar::{Cue, Link, Phrase};
use crate::question::{Field, Intent, Kind, Places, Quantity, Question, Rank, Statistic, Test};
use crate::scope::Scope;

/// Do these phrases lean on an earlier question?
pub fn is_fragment(phrases: &[Phrase]) -> bool {
    let is_marked = phrases.first() == Some(&Phrase::Link(Link::And))
        || phrases.iter().any(|phrase| matches!(phrase, Phrase::Cue(Cue::Instead | Cue::Only | Cue::Them)));
    let stands_alone = phrases.iter().any(|phrase| {
        matches!(
            phrase,
            Phrase::Field(_)
                | Phrase::Rows { .. }
                | Phrase::Quantity(_)
                | Phrase::Count
                | Phrase::Cue(Cue::Report | Cue::Exists)
        )
    });
    let is_whole_share =
        phrases.contains(&Phrase::Share) && phrases.iter().any(|phrase| matches!(phrase, Phrase::Test(_)));
    let asks_anew = phrases.contains(&Phrase::Which) && !phrases.contains(&Phrase::Cue(Cue::Them));
    !asks_anew && (is_marked || !(stands_alone || is_whole_share))
}

pub fn follow_up(scope: &Scope, phrases: Vec<Phrase>, earlier: &Question) -> Composed<Question> {
    let is_added = phrases.first() == Some(&Phrase::Link(Link::And)) && !phrases.contains(&Phrase::Cue(Cue::Instead));
    let is_group_share = phrases.contains(&Phrase::Share)
        && !phrases.iter().any(|phrase| matches!(phrase, Phrase::Test(_) | Phrase::Field(_)));
    let phrases = phrases.into_iter().filter(|phrase| !is_group_share || *phrase != Phrase::Share).collect();
    let mut draft = Draft::new(scope, phrases)?;
    let mut question = earlier.clone();
    if draft.has(Cue::Them) && (earlier.rank.is_some() || !earlier.sides.is_empty()) {
        return misfit("vouch cannot carry the rows of the last answer into a new question. Name them.");
    }
    draft.amend_rank(&mut question)?;
    draft.amend_measures(&mut question, is_group_share)?;
    draft.lift_filters(&mut question);
    draft.amend_groups(&mut question, is_added)?;
    draft.amend_filters(&mut question);
    draft.amend_intent(&mut question)?;
    if question.measures != earlier.measures {
        (question.rivals, question.settled, question.owners) = Default::default();
    }
    question.chart = draft.question.chart.or(question.chart.filter(|_| question.groups == earlier.groups));
    if question == *earlier
        && !draft.asks_for_chart()
        && draft.phrases.iter().all(|phrase| matches!(phrase, Phrase::Link(_) | Phrase::Cue(_)))
    {
        return misfit("That changes nothing in the last question.");
    }
    super::account::account_for(&draft.phrases, &question)?;
    super::units::keep_apart(scope, &mut question)?;
    check(scope, &question)?;
    super::keep_true_rows(scope, &mut question)?;
    Ok(question)
}

impl Draft<'_> {
    /// "Top 3", "and the lowest?", "sorted ascending".
    fn amend_rank(&mut self, question: &mut Question) -> Composed {
        let Some(at) = self.terms.iter().position(|term| term.extreme.is_some()) else { return Ok(()) };
        let Some(extreme) = self.terms[at].extreme.take() else { return Ok(()) };
        let is_ranking = question.rank.is_some()
            || extreme.places.is_some()
            || (!question.groups.is_empty()
                && self.terms[at].head == Head::None
                && !matches!(question.measures.first(), Some(Quantity::Of(Statistic::Min | Statistic::Max, _))));
        if !is_ranking {
            self.terms[at].statistics = vec![if extreme.is_descending { Statistic::Max } else { Statistic::Min }];
        } else if question.groups.is_empty()
            && self.terms[at].field().is_none()
            && !matches!(question.intent, Intent::Rows { by: Some(_), .. })
        {
            return misfit("The last answer has no groups to rank.");
        } else {
            let places = extreme.places.or(question.rank.map(|rank| rank.places)).unwrap_or(Places::At(1));
            question.rank = Some(Rank { is_descending: extreme.is_descending, places });
        }
        Ok(())
    }

    fn amend_measures(&mut self, question: &mut Question, is_group_share: bool) -> Composed {
        let lone =
            self.terms.iter().position(|term| term.head == Head::None && !term.statistics.is_empty() && !term.count);
        let statistic = lone.map(|at| self.terms.remove(at).statistics[0]);
        self.take_terms()?;
        // After "top cities by sales", "by profit" names what they are ranked by.
        if self.measures.is_empty()
            && let Some(key) = self.keys.pop_if(|key| {
                key.how == Keyed::By
                    && key.field.is_measure()
                    && (key.field.is_continuous() || key.field.kind == Kind::Amount && question.rank.is_some())
            })
        {
            if question.groups.is_empty() {
                return misfit(format!("vouch makes no bands of {}.", key.field.name));
            }
            self.measure(Quantity::usual(&key.field), true, Default::default());
        }
        if self.measures.is_empty()
            && self.keys.is_empty()
            && self.terms.iter().any(|term| matches!(term.head, Head::Rows { is_plural: true, .. }))
            && self.tests.is_empty()
            && !self.has(Cue::Anomalies)
        {
            self.measure(Quantity::Count, true, Default::default());
        }
        // "And orders?" counts them, unless they can take the place of what was ranked.
        if self.measures.is_empty()
            && self.tests.is_empty()
            && question.rank.is_none()
            && !self.has(Cue::Anomalies)
            && let Some(key) = self.keys.pop_if(|key| key.how == Keyed::Subject && key.field.kind == Kind::Thing)
        {
            self.measure(Quantity::count_of(&key.field), true, Default::default());
        }
        self.take_per()?;
        self.take_thresholds()?;
        question.thresholds.append(&mut self.question.thresholds);
        let kept =
            if let Some(Quantity::Of(statistic, _)) = question.measures.first() { Some(*statistic) } else { None };
        if !self.measures.is_empty() {
            if !matches!(
                question.intent,
                Intent::Summary
                    | Intent::Trend
                    | Intent::Why
                    | Intent::Change(_)
                    | Intent::Steps(_)
                    | Intent::Difference
                    | Intent::RunningTotal
            ) {
                (question.intent, question.rank) = (Intent::Summary, None);
            }
            // "And profit?" after an average keeps the average.
            let measures = self.measures.iter().map(|measured| match (measured.quantity.field(), kept) {
                (Some(field), Some(statistic)) if measured.is_implied && statistic != Statistic::Sum => {
                    Quantity::Of(statistic, field.clone())
                }
                _ => measured.quantity.clone(),
            });
            question.measures = measures.collect();
        }
        for measure in &mut question.measures {
            *measure = match (statistic, &*measure) {
                (Some(statistic), Quantity::Of(_, field)) if field.is_number() || statistic.ignores_repeats() => {
                    Quantity::Of(statistic, field.clone())
                }
                (Some(statistic), Quantity::Per(_, each, key)) => Quantity::Per(statistic, each.clone(), key.clone()),
                (Some(_), _) => return misfit("The last answer has no column to take that statistic of."),
                (None, whole) if is_group_share && (whole.adds_up() || whole.is_count()) => {
                    Quantity::GroupShare(Box::new(whole.clone()))
                }
                (None, _) if is_group_share => return misfit("The last answer does not add up, so it has no shares."),
                (None, same) => same.clone(),
            };
        }
        Ok(())
    }

    /// "What about all countries?" takes back a filter on the country.
    fn lift_filters(&mut self, question: &mut Question) {
        if !self.has(Cue::All) {
            return;
        }
        self.keys.retain(|key| {
            let count = question.filters.len();
            question.filters.retain(|test| test.field() != Some(&key.field));
            question.filters.len() == count || key.how != Keyed::Subject
        });
    }

    /// New groups replace the old, unless they are added with "and". A period replaces only a period.
    fn amend_groups(&mut self, question: &mut Question, is_added: bool) -> Composed {
        self.take_sort();
        question.sort = self.question.sort.or(question.sort);
        let mut keys: Vec<Field> = self
            .keys
            .iter()
            .filter(|key| key.how != Keyed::Subject || key.field.kind != Kind::Thing || question.rank.is_some())
            .map(|key| key.field.clone())
            .collect();
        if self.has(Cue::OverTime) {
            let Some(field) = self.scope.timeline() else { return misfit("No column holds dates.") };
            keys.push(field);
        }
        if keys.is_empty() {
            return Ok(());
        }
        let is_instead =
            self.has(Cue::Instead) || self.has(Cue::Only) || self.keys.iter().any(|key| key.how == Keyed::Subject);
        let is_like = |old: &Field| keys.iter().any(|new| new.is_time() == old.is_time());
        let has_like = question.groups.iter().any(is_like);
        let is_analysis = matches!(question.intent, Intent::Trend | Intent::Steps(_));
        question.groups.retain(|old| match () {
            () if keys.contains(old) || (old.is_time() && is_like(old)) => false,
            () if is_added => true,
            () if has_like || is_analysis => !is_like(old),
            () => !is_instead && old.is_time(),
        });
        if question.rank.is_some() && !is_instead && !is_like(&keys[0]) || (question.rank.is_some() && is_added) {
            question.ranked_within += keys.len();
        } else {
            question.ranked_within = 0;
        }
        question.groups.extend(keys);
        if matches!(question.intent, Intent::Steps(_)) {
            question.groups.sort_by_key(|key| key.is_time());
        }
        if matches!(question.intent, Intent::Values | Intent::Rows { .. }) {
            (question.intent, question.rank) = (Intent::Summary, None);
            if question.measures.is_empty() {
                question.measures.push(Quantity::Count);
            }
        }
        Ok(())
    }

    /// A test replaces those of its field, and a period the period.
    fn amend_filters(&mut self, question: &mut Question) {
        let is_like = |a: &Test, b: &Test| a.tests_same_as(b) || (a.is_about_time() && b.is_about_time());
        let new: Vec<Test> = self.tests.drain(..).map(|(_, test)| test).collect();
        let is_replaced = |old: &Test| {
            new.iter().chain(&self.question.sides).any(|test| is_like(test, old) && !matches!(test, Test::Except(_)))
        };
        // "Vs last year" sets the earlier filter against the new one.
        let earlier_side = question
            .filters
            .iter()
            .find(|old| is_replaced(old))
            .filter(|_| self.compares() && self.question.sides.is_empty() && new.len() == 1)
            .cloned();
        question.filters.retain(|old| !is_replaced(old));
        if question.sides.iter().any(is_replaced) {
            question.sides.clear();
            if matches!(question.intent, Intent::Difference | Intent::Ratio | Intent::Change(_)) {
                question.intent = Intent::Summary;
            }
        }
        match earlier_side {
            Some(side) => question.sides = [vec![side], new].concat(),
            None if self.compares() && new.len() == 1 && !new[0].is_about_time() => {
                question.sides = vec![new[0].clone(), new[0].clone().negated()]
            }
            None => question.filters.extend(new),
        }
        if !self.question.sides.is_empty() {
            question.filters.extend((!question.sides.is_empty()).then(|| Test::either(question.sides.clone())));
            question.sides = std::mem::take(&mut self.question.sides);
        }
    }

    fn amend_intent(&mut self, question: &mut Question) -> Composed {
        let intent = self.cue(|cue| match cue {
            Cue::Why => Some(Intent::Why),
            Cue::Trend => Some(Intent::Trend),
            Cue::Anomalies => Some(Intent::Anomalies),
            Cue::Running => Some(Intent::RunningTotal),
            _ => None,
        });
        let is_unhandled = |cue| {
            matches!(
                cue,
                Cue::Growth
                    | Cue::Change(_)
                    | Cue::Steps(_)
                    | Cue::Difference
                    | Cue::Ratio
                    | Cue::Relation
                    | Cue::Distribution
                    | Cue::Who
                    | Cue::Describe
                    | Cue::More(_)
            )
            .then_some(())
        };
        match intent {
            Some(Intent::Why)
                if question.span().is_none()
                    && !question.sides.iter().any(Test::is_about_time)
                    && question.intent != Intent::Trend
                    && !self.speaks_of_change() =>
            {
                return misfit(NO_CAUSE);
            }
            Some(intent) => {
                (question.intent, question.rank, question.presumed) = (intent, None, self.question.presumed)
            }
            None if self.cue(is_unhandled).is_some() => {
                return misfit("vouch cannot apply that to the last question. Ask it in full.");
            }
            None => {}
        }
        if self.has(Cue::Compare) && question.sides.is_empty() {
            return misfit(NO_SIDES);
        }
        Ok(())
    }
}
