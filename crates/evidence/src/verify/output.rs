//! What a column's name, unit, formula and values say about it.

use itertools::Itertools;
use vouch_query::gate::Filter;
use vouch_query::names::{is_no, is_yes};
use vouch_query::{Type, Unit, Value, names, roles};

use super::measure::{SUMMARIES, concept};
use super::method::{self, Source};
use super::names::DENIALS;
use super::scale::Scale;
use super::text::{self, Around, GRAMMAR, Token, Words};
use crate::Evidence;

/// No percentage that a person writes is larger.
const LARGEST_PERCENTAGE: f64 = 1_000.0;
/// A word of a column's own name says more than a word of its formula.
pub const NAMED: i32 = 2;
pub const IMPLIED: i32 = 1;

pub const IN_PERCENT: Words = Words("pct percent percentage perc pp");
pub const RATES: Words = Words("rate share ratio margin growth proportion fraction");
const COUNTS: Words = Words("n count cnt num number");
const CHANGES: Words = Words(
    "change growth delta yoy mom qoq wow improvement increase gain gained added lift uplift trend slope coef \
     coefficient effect",
);
const SIGNED: Words = Words("profit margin net income balance earnings corr correlation r rho");
/// A positive number in such a column is a fall.
const FALLS: Words = Words("drop decline decrease reduction loss losses lost fall shortfall deficit saving savings");
const DURATIONS: Words = Words("time days hours minutes mins seconds duration delay wait latency");
/// Beside those that [`roles::more_is_better`] knows.
pub const UNWELCOME: Words = Words(
    "attrition churn churned bad default defaults denial denied rejection risk crime readmission readmitted pollution \
     pollutant ozone co2 cpa cpc cac late overdue abandon abandoned abandonment bounce bounced cancel cancelled \
     cancellation fatal fatality death died defect error failure failed fraud breach breaches affected crashes \
     strikes arrests violent murder robbery debt delinquency delinquent dropout absence absent outage outages waste \
     spam uninsured infection infections positivity reopened returned violations stockout stockouts bugs gap flop \
     miss missed hospitalised hospitalized obesity lost",
);
/// Beside those that [`roles::more_is_better`] knows.
const WELCOME: Words = Words(
    "visitors visits sessions views users customers subscribers members riders rides trips passengers guests rentals \
     score scores points grade pay wage wages salary income earnings hourly return returns growth change gain share \
     coverage insured occupancy volume units sold quantity wins medals mpg mileage economy survival survived pass \
     passed otd ontime retention load output production kwh gross takings attendance conv conversion converted clicks \
     recovery approval approved admit callback uptime throughput productivity stars donations raised jobs life \
     completion engagement downloads arrivals demand purchases spend spent aov arpu arpa math reading profits goals \
     value success strength speed",
);

/// One output of a query.
pub struct Output<'a> {
    evidence: &'a Evidence,
    source: &'a Source,
    column: usize,
    title: &'a str,
    pub name: Vec<String>,
    /// The columns that it is computed from.
    sources: Vec<&'a str>,
    pub formula: Vec<Token>,
    largest: f64,
}

impl<'a> Output<'a> {
    pub fn new(evidence: &'a Evidence, column: usize, source: &'a Source) -> Self {
        let title = &evidence.columns[column];
        let sources = evidence.analysis.outputs.get(column).into_iter().flat_map(|lineage| &lineage.sources);
        let formula = source.formula(title);
        let formula = if formula.is_empty() && title.contains('(') { text::tokens(title) } else { formula.to_vec() };
        let largest =
            evidence.rows.iter().filter_map(|row| row.get(column)?.as_f64()).map(f64::abs).fold(0.0, f64::max);
        let (name, sources) = (names::words(title), sources.map(|at| at.column.as_str()).collect());
        Self { evidence, source, column, title, name, sources, formula, largest }
    }

    fn named(&self, words: Words) -> bool {
        words.has_any(&self.name)
    }

    fn computes(&self, words: Words) -> bool {
        self.formula.holds(0..self.formula.len(), words)
    }

    fn is_from(&self, words: Words) -> bool {
        self.sources.iter().any(|name| words.has_any(&names::words(name)))
    }

    /// Its own filters that keep values, or those that leave them out.
    fn filters(&self, negated: bool) -> impl Iterator<Item = &'a Filter> {
        let all = self.evidence.analysis.outputs.get(self.column).into_iter().flat_map(|lineage| &lineage.filters);
        all.filter(move |filter| filter.negated == negated)
    }

    /// A column that is narrowed in two ways sets one against the other.
    fn is_contrast(&self) -> bool {
        !self.filters(false).map(|filter| &filter.column).all_unique()
    }

    fn is_hundredfold(&self) -> bool {
        (0..self.formula.len()).any(|at| method::is_hundredfold(&self.formula, at))
    }

    fn is_growth(&self) -> bool {
        self.computes(Words("/")) && self.formula.iter().rev().take(2).map(|token| &token.word).eq(["1", "-"])
    }

    pub fn is_count(&self) -> bool {
        let is_whole = self.evidence.types.get(self.column) == Some(&Type::Integer);
        *self.evidence.unit(self.title) == Unit::Count
            || (is_whole && (self.named(COUNTS) || self.formula.word(0) == "count"))
    }

    pub fn scale(&self) -> Scale {
        let Self { evidence, source, formula, largest, .. } = self;
        let (title, largest, unit) = (self.title, *largest, evidence.unit(self.title));
        let from_percentages = self.is_from(IN_PERCENT);
        // Columns that are passed on as they are, under names in percent, keep to one scale.
        let is_beside_percentages = || {
            let is_past_one =
                |at: usize| evidence.rows.iter().any(|row| row[at].as_f64().is_some_and(|it| it.abs() > 1.0));
            let is_in_percent = |title: &str| {
                let formula = source.formula(title);
                !formula.holds(0..formula.len(), Words("/ avg mean sum count"))
                    && names::words(title).iter().any(|word| IN_PERCENT.has(word))
            };
            is_in_percent(title) && evidence.columns.iter().positions(|it| is_in_percent(it)).any(is_past_one)
        };
        match unit {
            Unit::Share | Unit::Points | Unit::Times => Scale::Fraction,
            Unit::Percent => Scale::Hundredths,
            Unit::Currency(_) | Unit::Count => Scale::Never,
            _ if self.is_hundredfold() => Scale::Hundredths,
            _ if self.is_count() => Scale::Never,
            _ if formula.is_empty() && self.named(IN_PERCENT) && source.constants.contains(&100.0) => Scale::Hundredths,
            _ if largest <= 1.0 && (from_percentages || is_beside_percentages()) => Scale::Either,
            _ if largest <= 1.0 => Scale::Fraction,
            _ if self.computes(Words("/")) && !from_percentages && !source.constants.contains(&100.0) => {
                Scale::Fraction
            }
            _ if largest < 10.0 && (self.named(CHANGES) || self.named(Words("ratio"))) && !self.named(IN_PERCENT) => {
                Scale::Fraction
            }
            _ if largest > LARGEST_PERCENTAGE && !self.named(IN_PERCENT) => Scale::Never,
            _ => Scale::Hundredths,
        }
    }

    pub fn is_rate(&self) -> bool {
        let looks_it = self.is_hundredfold() || self.largest <= 1.0 || self.named(IN_PERCENT) || self.named(RATES);
        matches!(self.evidence.unit(self.title), Unit::Share | Unit::Points | Unit::Percent)
            || self.is_growth()
            || (looks_it && self.scale() != Scale::Never)
    }

    pub fn magnitude(&self) -> f64 {
        let magnitudes =
            [("cents", 0.01), ("thousands k", 1e3), ("millions million m mm mn mt musd", 1e6), ("billions bn b", 1e9)];
        let divides_by =
            |by: f64| self.formula.windows(2).any(|pair| pair[0].word == "/" && pair[1].number() == Some(by));
        (magnitudes.iter().find(|(words, _)| self.named(Words(words))))
            .or_else(|| magnitudes.iter().find(|(_, by)| divides_by(*by)))
            .map_or(1.0, |(_, by)| *by)
    }

    /// The words that speak of it, each with its weight.
    pub fn cues(&self) -> Vec<(String, i32)> {
        let Self { evidence, title, name, sources, formula, .. } = self;
        let mut cues: Vec<(String, i32)> = Vec::new();
        let mut cue = |name: &str, weight| cues.extend(concepts(name).into_iter().map(|word| (word, weight)));
        cue(title, NAMED);
        sources.iter().for_each(|name| cue(name, IMPLIED));
        for filter in self.filters(false) {
            let names = filter.values.iter().filter(|value| !is_no(value)).map(|it| picked(&filter.column.column, it));
            names.for_each(|name| cue(&name, if self.is_contrast() { IMPLIED } else { NAMED }));
        }
        formula.iter().filter(|token| SUMMARIES.has(&concept(token))).for_each(|token| cue(&token.word, IMPLIED));
        // A formula may use other columns by their names.
        let is_used = |other: &&String| {
            let name = text::tokens(other);
            let is_name = |part: &[Token]| part.iter().map(|it| &it.word).eq(name.iter().map(|it| &it.word));
            other != title && formula.windows(name.len().max(1)).any(is_name)
        };
        evidence.columns.iter().filter(is_used).for_each(|other| cue(other, IMPLIED));
        if self.is_count() && (sources.is_empty() || name.iter().all(|word| COUNTS.has(word))) {
            let weight = if self.named(COUNTS) || title.contains('(') { NAMED } else { IMPLIED };
            evidence.analysis.tables.iter().for_each(|table| cue(table, weight));
        }
        if self.is_count() {
            cue("volume", IMPLIED);
        }
        if self.computes(Words("quantile percentile")) {
            cue("percentile", NAMED);
        }
        if self.named(DURATIONS) {
            cue(
                if self.named(Words("days hours minutes mins seconds")) { "time" } else { "time minutes hours" },
                IMPLIED,
            );
        }
        if self.computes(Words("corr")) {
            cue("corr", NAMED);
        }
        if self.is_rate() && self.computes(Words("over")) && !self.computes(Words("lag")) {
            cue("share", IMPLIED);
        }
        if self.computes(Words("/")) && !self.is_rate() {
            cue("average", IMPLIED);
        }
        if !self.denied().is_empty() {
            cues.extend(["other", "rest", "elsewher", "els", "without"].map(|word| (word.into(), NAMED)));
        }
        cues
    }

    pub fn denied(&self) -> Vec<String> {
        let left_out =
            self.filters(true).flat_map(|filter| filter.values.iter().map(|it| picked(&filter.column.column, it)));
        let after_denial = self.name.iter().skip_while(|word| !DENIALS.has(word)).skip(1).take(1).cloned();
        let lacking =
            self.filters(false).filter(|filter| filter.values.iter().all(is_no)).map(|it| it.column.column.clone());
        let denied = left_out.chain(lacking).chain(after_denial).flat_map(|name| concepts(&name));
        if self.is_contrast() { Vec::new() } else { denied.collect() }
    }

    pub fn is_negative(&self) -> bool {
        let denies = |word: &String| DENIALS.has(word) || word.starts_with("un") && !word.starts_with("unit");
        let mut all_names = [self.title].into_iter().chain(self.sources.iter().copied());
        !self.denied().is_empty()
            || all_names.any(|name| names::words(name).iter().any(denies))
            || self.computes(Words("no not null 0 false"))
    }

    pub fn split_by(&self) -> Vec<String> {
        self.filters(false)
            .flat_map(|filter| names::words(&filter.column.column))
            .map(|word| text::stem(&word))
            .collect()
    }

    pub fn is_change(&self) -> bool {
        let is_against =
            self.named(Words("vs versus relative")) || (self.named(Words("gap diff")) && self.named(Words("to from")));
        let is_relative = self.is_growth() || (is_against && !self.named(Words("ratio")));
        self.named(CHANGES) || self.computes(Words("lag")) || (is_relative && !self.is_contrast())
    }

    pub fn is_difference(&self) -> bool {
        self.is_change()
            || self.is_contrast()
            || self.named(Words("gap diff difference minus vs excess ratio times multiple"))
    }

    pub fn is_signed(&self) -> bool {
        let is_negative = |row: &Vec<Value>| row.get(self.column).and_then(Value::as_f64).is_some_and(|it| it < 0.0);
        self.is_change() || self.named(SIGNED) || self.evidence.rows.iter().any(is_negative)
    }

    pub fn is_fall(&self) -> bool {
        self.named(FALLS)
    }

    pub fn is_correlation(&self) -> bool {
        self.named(Words("corr correlation r rho slope")) || self.computes(Words("corr slope"))
    }

    pub fn is_duration(&self) -> bool {
        self.named(DURATIONS)
            || (self.sources.len() == 1 && self.is_from(DURATIONS) && !self.is_rate() && !self.is_count())
    }

    pub fn is_factor(&self) -> bool {
        self.named(Words("ratio")) && self.named(Words("odds hazard risk"))
    }

    /// None where nothing says whether more or less of it is better.
    pub fn is_more_better(&self) -> Option<bool> {
        let known = [self.title].iter().chain(&self.sources).find_map(|name| roles::more_is_better(name));
        let is_unwelcome = self.named(UNWELCOME)
            || (self.is_rate() && self.named(Words("no")))
            || known == Some(false)
            || (self.is_change() && self.is_from(UNWELCOME));
        // A sum of something good is good, but the share of rows that pass some test of it may not be.
        let is_of_good = known == Some(true)
            || self.is_from(WELCOME)
            || self.sources.iter().any(|name| name.to_lowercase().replace('_', "") == "ontime");
        let is_welcome = self.named(WELCOME)
            || self.name.concat().contains("ontime")
            || roles::more_is_better(self.title) == Some(true)
            || (is_of_good && !self.computes(Words("< > = case")));
        (is_welcome || is_unwelcome).then_some(!is_unwelcome)
    }
}

fn concepts(name: &str) -> Vec<String> {
    let tokens = text::tokens(&[names::words(name), names::terms(name)].concat().join(" "));
    let words = tokens.iter().filter(|token| token.word == "per" || !GRAMMAR.has(&token.word));
    words.map(concept).collect()
}

/// The name of the rows that a filter picks. `FILTER (smoker = 'yes')` goes by its column.
fn picked(column: &str, value: &Value) -> String {
    if is_yes(value) { column.to_owned() } else { value.to_string() }
}
