//! Tries the other ways to read a question, where its words leave several open.
//!
//! Where they pick different groups, the question is declined. Where only a figure differs, the answer gives both.

use itertools::Itertools;
use vouch_evidence::{Evidence, Sentence, Status, say};
use vouch_query::plan::Order;
use vouch_query::{Expr, Plan, Unit};

use super::grouped::Grouped;
use super::{Answered, Answering, Stop};
use crate::Declined;
use crate::question::{Bound, Facts, Intent, Places, Quantity, Question, Statistic, Test, Threshold, header};

/// A column that holds the first measure as another reading has it.
pub struct Rival {
    column: String,
    /// Leads up to its figure.
    lead: String,
}

/// A denial that some rows neither pass nor fail.
struct Open {
    /// With those rows, and without them.
    wide: Expr,
    narrow: Expr,
    is_wide: bool,
    /// What those rows have.
    state: String,
}

impl Open {
    fn of(test: &Test) -> Option<Self> {
        let field = test.field()?;
        let is_three_way = |values: &[_]| field.distinct > 2 && values.len() == 1;
        let (yes, no) = (&field.affirmation, &field.absence);
        let equals = |value: &Option<_>| Some(Test::Is(field.clone(), vec![value.clone()?]));
        let neither = |is_wide| {
            let (wide, narrow) = (equals(yes)?.negated().expr(), equals(no)?.expr());
            Some(Self { wide, narrow, is_wide, state: format!("neither yes nor no for {}", field.name) })
        };
        match test {
            Test::Is(_, values) if is_three_way(values) && values.first() == no.as_ref() => neither(false),
            Test::Not(inner) | Test::Except(inner) if field.distinct > 2 && Some(&**inner) == equals(yes).as_ref() => {
                neither(true)
            }
            Test::Not(inner) | Test::Except(inner) if field.has_gaps && matches!(**inner, Test::Is(..)) => Some(Self {
                wide: Test::Except(inner.clone()).expr(),
                narrow: Test::Not(inner.clone()).expr(),
                is_wide: matches!(test, Test::Except(_)),
                state: format!("a missing {}", field.name),
            }),
            _ => None,
        }
    }
}

fn unclear<T>(message: String) -> Answered<T> {
    Err(Stop::Declined(Declined::new(Status::NeedsClarification, message)))
}

impl Answering<'_> {
    pub(super) fn check_rivals(&mut self) -> Answered<()> {
        let question = self.question;
        for rival in self.rival_measures() {
            if !self.has_same_leaders(&rival)? {
                return unclear(self.doubt(&rival));
            }
        }
        for threshold in question.thresholds.iter().filter(|it| it.is_guessed) {
            self.check_threshold(threshold)?;
        }
        self.check_overlap()
    }

    fn rival_measures(&self) -> Vec<Quantity> {
        let rivals = self.question.rivals.iter().cloned().chain(self.without_code());
        rivals.filter(|_| self.question.intent == Intent::Summary).collect()
    }

    /// The first measure without a value that may stand for "unknown", unless the question picks the values itself.
    fn without_code(&self) -> Option<Quantity> {
        let Quantity::Of(statistic, field) = self.question.measures.first()? else { return None };
        let expr = Expr::Case(vec![(Test::real(field, &self.question.filters)?.expr(), field.expr.clone())], None);
        let name = format!("{} without the likely code {}", field.name, field.code?);
        Some(Quantity::Of(*statistic, Facts { name, expr, code: None, ..Facts::clone(field) }.into()))
    }

    /// Does another statistic put the same groups in the places that are asked for?
    fn has_same_leaders(&mut self, rival: &Quantity) -> Answered<bool> {
        let question = self.question;
        let Some(rank) = question.rank.filter(|_| question.ranked_within == 0) else { return Ok(true) };
        let (Places::At(places) | Places::First(places)) = rank.places;
        let both =
            Question { measures: vec![question.measures[0].clone(), rival.clone()], ..question.clone() }.grouped();
        let mut leaders = Vec::new();
        for columns in [[0, 1], [1, 0]] {
            let mut ranked = both.relisted();
            ranked.plan.filters.extend(both.keys.iter().map(|key| Expr::field(key.axis()).present()));
            let order = |at: usize| Order { by: Expr::field(&both.measures[at]), descending: rank.is_descending };
            ranked.plan.order = columns.map(order).into();
            leaders.push(self.run("See whether the leaders depend on the statistic", &ranked.plan.limit(places))?);
        }
        Ok(leaders[0].rows.iter().all(|row| leaders[1].rows.contains(row)))
    }

    fn doubt(&self, rival: &Quantity) -> String {
        let first = &self.question.measures[0];
        if self.without_code().as_ref() == Some(rival)
            && let Some(field) = first.field()
            && let Some(code) = field.code
        {
            let real = if code.is_several() { "under" } else { "not" };
            return format!(
                "The order turns on the values of {code}, which may stand for “unknown”. Add “where {} is {real} {}”, \
                 or ask for all groups.",
                field.name, code.0
            );
        }
        let [guess, rival] = [first, rival].map(|it| it.name(&self.question.cases));
        format!("That could mean the {guess} or the {rival}, and their leaders differ. Say which.")
    }

    fn count(&mut self, purpose: &str, rows: Plan, count: Expr) -> Answered<f64> {
        Ok(self.run(purpose, &rows.output("count", count, Unit::Count))?.number(0, "count").unwrap_or(0.0))
    }

    /// Stops where a bound on each group's total keeps other groups than the same bound on single rows.
    fn check_threshold(&mut self, threshold: &Threshold) -> Answered<()> {
        let Some(field) = threshold.quantity.field() else { return Ok(()) };
        let by_total = Question { groups: Vec::new(), thresholds: vec![threshold.clone()], ..self.question.clone() };
        let of_a_row = Test::Compare(field.clone(), threshold.comparison, Bound::Number(threshold.bound));
        let by_row = Question { thresholds: Vec::new(), ..by_total.clone() }.rows().filter(of_a_row.expr());
        let (purpose, keys) =
            ("See whether the bound is on totals or on rows", threshold.key.expr.clone().count_distinct());
        let passing = self.count(purpose, by_row, keys.clone())?;
        if passing == 0.0 || passing == self.count(purpose, by_total.rows(), keys)? {
            return Ok(());
        }
        unclear(format!("That could be a bound on the total {} or on single rows. Say “total”, or “ever”.", field.name))
    }

    /// Stops where a row would have to stand on two sides.
    fn check_overlap(&mut self) -> Answered<()> {
        let question = self.question;
        for [a, b] in question.sides.iter().array_combinations().filter(|[a, b]| !a.tests_same_as(b) && !a.excludes(b))
        {
            let both = question.rows().filter(a.expr()).filter(b.expr());
            if self.count("Count the rows that are on both sides", both, Expr::count_rows())? > 0.0 {
                return unclear(format!(
                    "For some rows {} and {}. Ask about each by itself, or about those who are both.",
                    a.clause(),
                    b.clause()
                ));
            }
        }
        Ok(())
    }

    /// The mean for each parent with those that have no rows counted too, and what they are called.
    fn over_all_owners(&self) -> Option<(Expr, String)> {
        let Question { measures, owners, filters, cases, thresholds, .. } = self.question;
        let Quantity::Per(Statistic::Mean, each, key) = &measures[0] else { return None };
        let describes_them = |test: &Expr| test.source_columns().iter().all(|at| owners.contains(&at.table));
        let all =
            filters.iter().map(Test::expr).filter(describes_them).fold(Plan::table(owners.first()?), Plan::filter);
        let count = Expr::Scalar(Box::new(all.output("count", Expr::count_rows(), Unit::Count)));
        let total = each.expr(cases)?.only_where(&key.expr.clone().present());
        (each.adds_up() && thresholds.is_empty()).then(|| (total / count, key.plural()))
    }

    /// Where no figure counts the parents that have no rows, says so.
    pub(super) fn without_idle_owners(&self, rivals: &[Rival]) -> Option<Sentence> {
        let Quantity::Per(_, _, key) = &self.question.measures[0] else { return None };
        let is_left_out =
            !self.question.owners.is_empty() && !rivals.iter().any(|it| it.column.starts_with("over_all"));
        is_left_out.then(|| say!("That is over the {} that have any.", key.plural()))
    }

    /// Adds a column for each other reading of the first measure.
    pub(super) fn add_rivals(&self, grouped: &mut Grouped) -> Vec<Rival> {
        let (question, cases) = (self.question, &self.question.cases);
        let (rows, first) = (cases.plural(), &question.measures[0]);
        let is_plain = |it: &Quantity| it.expr(cases).is_some() && !matches!(it, Quantity::Metric(_));
        let Some(own) = first.expr(cases).filter(|_| question.measures.iter().all(is_plain)) else { return Vec::new() };
        let mut others: Vec<(String, Expr, String)> = Vec::new();
        let (real, mut place_of_real) = (self.without_code(), None);
        for rival in self.rival_measures() {
            if real.as_ref() == Some(&rival) {
                place_of_real = Some(others.len());
            }
            let nested = || {
                let alone = Question { measures: vec![rival.clone()], ..question.clone() }.grouped();
                alone.keys.is_empty().then(|| Expr::Scalar(Box::new(alone.plan)))
            };
            let name = rival.name(cases);
            let lead = format!("The {name} {}", self.verb(&name));
            others.extend(rival.expr(cases).or_else(nested).map(|expr| (rival.header(cases), expr, lead)));
        }
        if let Some(settled) = question.settled.as_ref().filter(|_| question.rank.is_none()) {
            let lead = format!("The rate among the {rows} that are no longer open is");
            others.push(("of_the_settled".into(), own.clone().only_where(&settled.expr()), lead));
        }
        if let Some((expr, owners)) = self.over_all_owners().filter(|_| grouped.keys.is_empty()) {
            others.push((
                header(&format!("over all {owners}")),
                expr,
                format!("If {owners} that have none are counted too, it is"),
            ));
        }
        let counted = |open: &Open| {
            let (header, how) =
                if open.is_wide { ("without_the_unclear", "left out") } else { ("with_the_unclear", "counted too") };
            (header.to_owned(), format!("If {rows} with {} are {how}, it is", open.state))
        };
        if let Quantity::Share(whole, test) = first
            && let (Quantity::Count, Some(all)) = (&**whole, whole.expr(cases))
        {
            let share = |part: &Expr| all.clone().only_where(part).or_else(0) / all.clone();
            if let Some(field) = test.field().filter(|field| field.has_gaps && grouped.keys.is_empty()) {
                let lead = format!("If {rows} with a missing {} are counted too, the share of all is", field.name);
                others.push(("share_of_all".into(), share(&test.expr()), lead));
            } else if let Some(open) = Open::of(test).filter(|_| grouped.keys.is_empty()) {
                let (header, lead) = counted(&open);
                others.push((header, share(if open.is_wide { &open.narrow } else { &open.wide }), lead));
            }
        }
        let open =
            question.filters.iter().enumerate().filter_map(|(at, test)| Some((at, Open::of(test)?))).exactly_one();
        if let Some((at, open)) = open.ok().filter(|_| grouped.keys.is_empty() && question.thresholds.is_empty()) {
            let narrowed = |expr: Expr| expr.only_where(&open.narrow);
            if !open.is_wide {
                grouped.plan.filters[at] = open.wide.clone();
                let exprs =
                    grouped.plan.outputs.iter_mut().map(|it| &mut it.expr).chain(others.iter_mut().map(|it| &mut it.1));
                exprs.for_each(|expr| *expr = narrowed(expr.clone()));
            }
            let (header, lead) = counted(&open);
            others.push((header, if open.is_wide { narrowed(own) } else { own }, lead));
        }
        let rival = |(header, expr, lead): (String, Expr, String)| Rival {
            column: grouped.output(&header, expr, first.unit()),
            lead,
        };
        let mut rivals = others.into_iter().map(rival).collect_vec();
        // A code is no value, so the figure without it is the one that is told, charted and ranked by.
        let code = first.field().and_then(|field| field.code);
        if let Some((rival, code)) = place_of_real.and_then(|at| rivals.get_mut(at)).zip(code) {
            std::mem::swap(&mut grouped.measures[0], &mut rival.column);
            rival.lead = format!("That leaves out the likely code {code}. The figure with it is");
        }
        rivals
    }
}

/// A sentence for each reading whose figures differ from those in this column.
pub fn rival_sentences(table: &Evidence, column: &str, rivals: &[Rival]) -> Vec<Sentence> {
    let differs = |rival: &&Rival| {
        let numbers =
            (0..table.rows.len()).filter_map(|row| table.number(row, column).zip(table.number(row, &rival.column)));
        numbers.into_iter().any(|(a, b)| (a - b).abs() > 1e-9 * a.abs())
    };
    let sentence = |rival: &Rival| match table.rows.len() {
        1 => say!("{} {}.", &rival.lead, table.figure(0, &rival.column)),
        _ => say!("{} in the table too.", &rival.lead),
    };
    rivals.iter().filter(differs).map(sentence).collect()
}
