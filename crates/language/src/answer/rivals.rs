//! Tries the other way to read a question, where its words leave two open.

use vouch_evidence::{Evidence, Sentence, Status, say};
use vouch_query::plan::Order;
use vouch_query::{Expr, Unit};

use super::grouped::Grouped;
use super::{Answered, Answering, Stop};
use crate::Declined;
use crate::question::{Field, Intent, Places, Quantity, Question, Statistic};

impl Answering<'_> {
    /// Stops where the statistic of a ranking was guessed, and the other likely one has another leader.
    pub(super) fn check_rival(&mut self) -> Answered<()> {
        let question = self.question;
        let is_open = question.is_guessed && question.intent == Intent::Summary && question.ranked_within == 0;
        let rank = question.rank.filter(|rank| is_open && rank.places == Places::At(1));
        let (Some(rank), Some(guess @ Quantity::Of(statistic, field))) = (rank, question.measures.first()) else {
            return Ok(());
        };
        let other = match statistic {
            Statistic::Sum => Statistic::Mean,
            _ if rank.is_descending => Statistic::Max,
            _ => Statistic::Min,
        };
        let rival = Quantity::Of(other, field.clone());
        let both = Question { measures: vec![guess.clone(), rival.clone()], ..question.clone() }.grouped();
        let mut leaders = Vec::new();
        for places in [[0, 1], [1, 0]] {
            let mut ranked = both.relisted();
            ranked.plan.filters.extend(both.keys.iter().map(|key| Expr::field(key.axis()).present()));
            let order = |at: usize| Order { by: Expr::field(&both.measures[at]), descending: rank.is_descending };
            ranked.plan.order = places.map(order).into();
            let first = self.run("See whether the leader depends on the statistic", &ranked.plan.limit(1))?;
            leaders.push(first.rows.first().cloned());
        }
        if leaders[0] == leaders[1] {
            return Ok(());
        }
        let [guess, rival] = [guess, &rival].map(|it| it.name(&question.cases));
        let message = format!("That could mean the {guess} or the {rival}, and their leaders differ. Say which.");
        Err(Stop::Declined(Declined::new(Status::NeedsClarification, message)))
    }

    /// A share leaves out the rows that lack the value. This adds the share of all rows, and gives its column.
    pub(super) fn add_share_of_all(&self, grouped: &mut Grouped) -> Option<(String, Field)> {
        let [Quantity::Share(whole, test)] = &self.question.measures[..] else { return None };
        let field = test.field().filter(|field| field.has_gaps && **whole == Quantity::Count)?;
        let all = whole.expr(&self.question.cases)?;
        let share = all.clone().only_where(&test.expr()).or_else(0) / all;
        Some((grouped.output("share_of_all", share, Unit::Share), field.clone()))
    }

    pub(super) fn share_of_all(
        &self,
        table: &Evidence,
        share: &str,
        (all, field): (String, Field),
    ) -> Option<Sentence> {
        let (rows, gap) = (self.question.cases.plural(), table.number(0, share)? - table.number(0, &all)?);
        let figure = table.figure(0, &all);
        (gap > 1e-9).then(|| {
            say!("If {} with a missing {} are counted too, the share of all is {}.", rows, &field.name, figure)
        })
    }
}
