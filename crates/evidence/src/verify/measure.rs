//! A column of numbers: what it measures, and the words that speak of it.

use std::cmp::Ordering;

use itertools::Itertools;
use vouch_query::names::{is_no, is_yes};
use vouch_query::{Type, Unit, Value, names, roles};

use super::lean;
use super::method::{self, Source};
use super::names::{DENIALS, has_letters_of, is_skeleton};
use super::period::{Field, Period};
use super::scale::Scale;
use super::text::{self, Around, GRAMMAR, Token, Words};
use super::vocabulary::{is_akin, side_taken};
use crate::Evidence;

/// No percentage that a person writes is larger.
const LARGEST_PERCENTAGE: f64 = 1_000.0;
/// A word of a column's own name says more than a word of its formula.
pub const NAMED: i32 = 2;
const IMPLIED: i32 = 1;

const IN_PERCENT: Words = Words("pct percent percentage perc pp");
const RATES: Words = Words("rate share ratio margin growth proportion fraction");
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
/// The ways of summarising a column, as [`concept`] gives them.
pub const SUMMARIES: Words = Words("averag total median max min count share");

pub struct Measure {
    pub column: usize,
    pub name: Vec<String>,
    pub formula: Vec<Token>,
    cues: Vec<(String, i32)>,
    /// What its rows are not, as in `without_plan` or `FILTER (region <> 'south')`.
    pub denied: Vec<String>,
    pub scale: Scale,
    /// What a name such as `revenue_millions` has divided by.
    pub magnitude: f64,
    pub is_rate: bool,
    pub is_count: bool,
    pub is_change: bool,
    /// A change, or a difference or ratio of two groups.
    pub is_difference: bool,
    /// Its sign tells a gain from a loss.
    pub is_signed: bool,
    pub is_fall: bool,
    /// More of it is better.
    pub is_welcome: bool,
    /// Less of it is better.
    pub is_unwelcome: bool,
    pub is_duration: bool,
    /// A correlation or a slope, whose sign says whether two things go together.
    pub is_correlation: bool,
    /// It counts what did not happen, so a "not" may be part of its name.
    pub is_negative: bool,
    /// The stems of the columns that its own filter picks values of.
    split_by: Vec<String>,
    /// A factor against a baseline, such as an odds ratio, so that 1.2 is "20% higher".
    pub is_factor: bool,
}

/// One spelling for the words that mean the same in a column's name.
pub fn concept(token: &Token) -> String {
    let month = || Period::spelled_by(std::slice::from_ref(token))?.get(Field::Month);
    match token.stem.as_str() {
        "avg" | "mean" | "typic" | "per" | "each" | "apiec" => "averag",
        "sum" | "altogeth" | "combin" => "total",
        "maximum" => "max",
        "minimum" => "min",
        "pct" | "percent" | "percentag" | "proport" | "fraction" => "share",
        "n" | "cnt" | "num" | "number" => "count",
        "qti" | "qty" | "unit" => "quantiti",
        "sale" | "turnov" => "revenu",
        "amt" => "amount",
        "corr" | "r" | "rho" => "correl",
        "std" | "stddev" | "sd" | "stdev" => "deviat",
        "prev" | "prior" | "earlier" => "previous",
        "diff" | "gap" | "delta" => "differ",
        "grew" | "grow" | "grown" => "growth",
        "spent" | "spender" => "spend",
        "loss" | "lost" | "lose" | "unprofit" => "profit",
        "paid" | "salari" | "wage" | "earn" => "pay",
        "left" | "leaver" | "quit" => "leav",
        "stayer" | "remain" => "stay",
        "owe" => "balanc",
        stem => return month().map_or_else(|| stem.to_owned(), |month| format!("month {month}")),
    }
    .to_owned()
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

impl Measure {
    pub fn new(evidence: &Evidence, column: usize, source: &Source) -> Self {
        let title = &evidence.columns[column];
        let name = names::words(title);
        let named = |words: Words| name.iter().any(|word| words.has(word));
        let unit = evidence.unit(title);
        let lineage = evidence.analysis.outputs.get(column);
        let sources: Vec<&str> = lineage.iter().flat_map(|l| &l.sources).map(|at| at.column.as_str()).collect();
        let formula = source.formula(title);
        let formula = if formula.is_empty() && title.contains('(') { text::tokens(title) } else { formula.to_vec() };
        let computes = |words: Words| formula.holds(0..formula.len(), words);
        let numbers = || evidence.rows.iter().filter_map(|row| row.get(column)?.as_f64());
        let largest = numbers().map(f64::abs).fold(0.0, f64::max);

        let is_hundredfold = (0..formula.len()).any(|at| method::is_hundredfold(&formula, at));
        let is_count = *unit == Unit::Count
            || (evidence.types.get(column) == Some(&Type::Integer) && (named(COUNTS) || formula.word(0) == "count"));
        let from_percentages = sources.iter().flat_map(|name| names::words(name)).any(|word| IN_PERCENT.has(&word));
        // Columns that are passed on as they are, under names in percent, keep to one scale.
        let is_beside_percentages = || {
            let is_past_one =
                |at: usize| evidence.rows.iter().any(|row| row[at].as_f64().is_some_and(|it| it.abs() > 1.0));
            let is_in_percent = |title: &String| {
                let formula = source.formula(title);
                !formula.holds(0..formula.len(), Words("/ avg mean sum count"))
                    && names::words(title).iter().any(|word| IN_PERCENT.has(word))
            };
            is_in_percent(title) && evidence.columns.iter().positions(is_in_percent).any(is_past_one)
        };
        let scale = match unit {
            Unit::Share | Unit::Points | Unit::Times => Scale::Fraction,
            Unit::Percent => Scale::Hundredths,
            Unit::Currency(_) | Unit::Count => Scale::Never,
            _ if is_hundredfold => Scale::Hundredths,
            _ if is_count => Scale::Never,
            _ if formula.is_empty() && named(IN_PERCENT) && source.constants.contains(&100.0) => Scale::Hundredths,
            _ if largest <= 1.0 && (from_percentages || is_beside_percentages()) => Scale::Either,
            _ if largest <= 1.0 => Scale::Fraction,
            _ if computes(Words("/")) && !from_percentages && !source.constants.contains(&100.0) => Scale::Fraction,
            _ if largest < 10.0 && (named(CHANGES) || named(Words("ratio"))) && !named(IN_PERCENT) => Scale::Fraction,
            _ if largest > LARGEST_PERCENTAGE && !named(IN_PERCENT) => Scale::Never,
            _ => Scale::Hundredths,
        };
        let is_growth = computes(Words("/")) && formula.iter().rev().take(2).map(|token| &token.word).eq(["1", "-"]);
        let is_rate = matches!(unit, Unit::Share | Unit::Points | Unit::Percent)
            || is_growth
            || (scale != Scale::Never && (is_hundredfold || largest <= 1.0 || named(IN_PERCENT) || named(RATES)));

        let mut cues: Vec<(String, i32)> = Vec::new();
        let mut cue = |name: &str, weight| cues.extend(concepts(name).into_iter().map(|word| (word, weight)));
        cue(title, NAMED);
        sources.iter().for_each(|name| cue(name, IMPLIED));
        let filters: Vec<_> =
            lineage.iter().flat_map(|lineage| &lineage.filters).filter(|filter| !filter.negated).collect();
        // A column that is narrowed in two ways sets one against the other.
        let is_contrast = filters.iter().map(|filter| &filter.column).duplicates().next().is_some();
        for filter in &filters {
            let names = filter.values.iter().filter(|value| !is_no(value)).map(|it| picked(&filter.column.column, it));
            names.for_each(|name| cue(&name, if is_contrast { IMPLIED } else { NAMED }));
        }
        formula.iter().filter(|token| SUMMARIES.has(&concept(token))).for_each(|token| cue(&token.word, IMPLIED));
        // A formula may use other columns by their names.
        let is_used = |other: &&String| {
            *other != title
                && formula
                    .windows(text::tokens(other).len().max(1))
                    .any(|part| part.iter().map(|it| &it.word).eq(text::tokens(other).iter().map(|it| &it.word)))
        };
        evidence.columns.iter().filter(is_used).for_each(|other| cue(other, IMPLIED));
        if is_count && (sources.is_empty() || name.iter().all(|word| COUNTS.has(word))) {
            let weight = if named(COUNTS) || title.contains('(') { NAMED } else { IMPLIED };
            evidence.analysis.tables.iter().for_each(|table| cue(table, weight));
        }
        if is_count {
            cue("volume", IMPLIED);
        }
        if computes(Words("quantile percentile")) {
            cue("percentile", NAMED);
        }
        if named(DURATIONS) {
            cue(if named(Words("days hours minutes mins seconds")) { "time" } else { "time minutes hours" }, IMPLIED);
        }
        if computes(Words("corr")) {
            cue("corr", NAMED);
        }
        if is_rate && computes(Words("over")) && !computes(Words("lag")) {
            cue("share", IMPLIED);
        }
        if computes(Words("/")) && !is_rate {
            cue("average", IMPLIED);
        }

        let left_out = lineage.iter().flat_map(|lineage| &lineage.filters).filter(|filter| filter.negated);
        let left_out = left_out.flat_map(|filter| filter.values.iter().map(|it| picked(&filter.column.column, it)));
        let after_denial = name.iter().skip_while(|word| !DENIALS.has(word)).skip(1).take(1).cloned();
        let lacking =
            filters.iter().filter(|filter| filter.values.iter().all(is_no)).map(|it| it.column.column.clone());
        let mut denied = left_out.chain(lacking).chain(after_denial).flat_map(|name| concepts(&name)).collect_vec();
        denied.retain(|_| !is_contrast);
        cues.extend(
            ["other", "rest", "elsewher", "els", "without"]
                .iter()
                .filter(|_| !denied.is_empty())
                .map(|&word| (word.into(), NAMED)),
        );

        let magnitudes =
            [("cents", 0.01), ("thousands k", 1e3), ("millions million m mm mn mt musd", 1e6), ("billions bn b", 1e9)];
        let divides_by = |by: f64| formula.windows(2).any(|pair| pair[0].word == "/" && pair[1].number() == Some(by));
        let is_relative = is_growth
            || ((named(Words("vs versus relative")) || named(Words("gap diff")) && named(Words("to from")))
                && !named(Words("ratio")));
        let is_change = named(CHANGES) || computes(Words("lag")) || (is_relative && !is_contrast);
        let more_is_better = [title.as_str()].iter().chain(&sources).find_map(|name| roles::more_is_better(name));
        let all_names = [title.as_str()].iter().chain(&sources).flat_map(|name| names::words(name)).collect_vec();
        // A sum of something good is good, but the share of rows that pass some test of it may not be.
        let is_of_good = more_is_better == Some(true)
            || all_names.iter().any(|word| WELCOME.has(word))
            || sources.iter().any(|name| name.to_lowercase().replace('_', "") == "ontime");
        let is_test = computes(Words("< > = case"));
        let is_of_ill = sources.iter().flat_map(|name| names::words(name)).any(|word| UNWELCOME.has(&word));
        let is_unwelcome = named(UNWELCOME)
            || (is_rate && named(Words("no")))
            || more_is_better == Some(false)
            || (is_change && is_of_ill);
        let own_source = sources.iter().exactly_one().map(|source| names::words(source)).unwrap_or_default();
        Self {
            column,
            scale,
            magnitude: (magnitudes.iter().find(|(words, _)| named(Words(words))))
                .or_else(|| magnitudes.iter().find(|(_, by)| divides_by(*by)))
                .map_or(1.0, |(_, by)| *by),
            is_rate,
            is_count,
            is_change,
            is_difference: is_change
                || is_contrast
                || named(Words("gap diff difference minus vs excess ratio times multiple")),
            is_signed: is_change || named(SIGNED) || numbers().any(|number| number < 0.0),
            is_fall: named(FALLS),
            is_welcome: !is_unwelcome
                && (named(WELCOME)
                    || name.concat().contains("ontime")
                    || roles::more_is_better(title) == Some(true)
                    || (is_of_good && !is_test)),
            is_unwelcome,
            is_correlation: named(Words("corr correlation r rho slope")) || computes(Words("corr slope")),
            is_negative: !denied.is_empty()
                || all_names
                    .iter()
                    .any(|word| DENIALS.has(word) || word.starts_with("un") && !word.starts_with("unit"))
                || computes(Words("no not null 0 false")),
            split_by: filters
                .iter()
                .flat_map(|filter| names::words(&filter.column.column))
                .map(|word| text::stem(&word))
                .collect(),
            is_duration: named(DURATIONS)
                || (!is_rate && !is_count && own_source.iter().any(|word| DURATIONS.has(word))),
            is_factor: named(Words("ratio")) && named(Words("odds hazard risk")),
            cues,
            denied,
            name,
            formula,
        }
    }

    /// How strongly a word speaks of this column. A name may cut a word short, as `dep` does.
    pub fn weight(&self, concept: &str) -> i32 {
        let is_short_for = |cue: &str| (3..=4).contains(&cue.len()) && concept.starts_with(cue) && !SUMMARIES.has(cue);
        let matching = self.cues.iter().filter(|(cue, _)| cue == concept || is_short_for(cue));
        let is_like = || {
            let is_form = |cue: &str| is_akin(cue, concept) && !SUMMARIES.has(cue) && !GRAMMAR.has(cue);
            let is_cut = |cue: &str| {
                cue.chars().next() == concept.chars().next() && is_skeleton(cue) && has_letters_of(concept.chars(), cue)
            };
            (!concept.contains(' ') && self.cues().any(|cue| is_form(cue) || is_cut(cue)))
                || side_taken(concept).is_some_and(|(matter, side)| self.side_of(matter) == Some(side))
        };
        matching.map(|(_, weight)| *weight).max().unwrap_or_else(|| IMPLIED * i32::from(is_like()))
    }

    /// Its side of a matter such as leaving or staying. Its name says more than its formula.
    pub fn side_of(&self, matter: usize) -> Option<bool> {
        let mut sides = self.cues().filter_map(|cue| Some((cue, side_taken(cue).filter(|side| side.0 == matter)?.1)));
        sides.next().map(|(cue, side)| side != self.denied.iter().any(|denied| denied == cue))
    }

    fn cues(&self) -> impl Iterator<Item = &str> {
        self.cues.iter().map(|(cue, _)| cue.as_str())
    }

    pub fn is_split_by(&self, stem: &str) -> bool {
        self.split_by.iter().any(|own| own == stem)
    }

    /// Is it a sum, or a share of one, and so a measure of size?
    pub fn is_total(&self) -> bool {
        (self.formula.word(0) == "sum" && !self.is_rate)
            || self.weight("total") == NAMED
            || (self.is_rate && self.formula.holds(0..self.formula.len(), Words("over")) && !self.is_change)
    }

    /// The end that each of its cells is, if they are maxima or minima.
    pub fn own_end(&self) -> Option<Ordering> {
        let ends = [
            ("max highest largest peak longest oldest hottest", Ordering::Greater),
            ("min lowest smallest shortest youngest coldest", Ordering::Less),
        ];
        let is_picked = self.formula.holds(0..self.formula.len(), Words("filter"));
        // A last word `min` is minutes.
        let is_it = |words: Words| {
            self.name.iter().enumerate().any(|(at, word)| words.has(word) && (word != "min" || at == 0))
                || words.has(self.formula.word(0))
                || (self.formula.len() == 2 && words.has(self.formula.word(1)))
        };
        ends.into_iter().find(|(words, _)| is_it(Words(words)) && !is_picked).map(|(_, end)| end)
    }

    /// Does its sign say "more" or "less"?
    pub fn is_shift(&self) -> bool {
        self.is_change || self.is_correlation || (self.is_fall && self.is_rate)
    }

    /// Is the word in the column's own name, and not only in its formula?
    pub fn is_called(&self, concept: &str) -> bool {
        self.weight(concept) == NAMED
    }

    /// Can a cell of one be set against a cell of the other?
    pub fn is_like(&self, other: &Self) -> bool {
        (self.is_rate, self.is_count, self.is_difference) == (other.is_rate, other.is_count, other.is_difference)
    }

    /// Do both summarise the same thing, as a total and an average of revenue do?
    pub fn shares_subject(&self, other: &Self) -> bool {
        let subjects = |measure: &Self| measure.cues.iter().filter(|(cue, _)| !SUMMARIES.has(cue)).count();
        self.cues.iter().any(|(cue, _)| !SUMMARIES.has(cue) && other.weight(cue) > 0)
            || subjects(self) + subjects(other) == 0
    }

    /// The share of the rows that lie below its cells, if it is a median or a percentile.
    pub fn quantile(&self) -> Option<f64> {
        match self.formula.word(0) {
            "median" => Some(0.5),
            "quantile" | "percentile" | "approx" => self.formula.iter().filter_map(Token::number).find(|n| *n < 1.0),
            _ => None,
        }
    }

    /// Does it measure what an adjective such as "cheaper" or "oldest" speaks of? None for any other word.
    pub fn has_quality(&self, adjective: &str) -> Option<bool> {
        let nouns = lean::quality(adjective)?;
        let is_it = self.cues().any(|cue| nouns.has(cue)) || (self.is_duration && nouns.has("time"));
        Some(
            is_it
                && (!self.is_count && !self.is_named(RATES) && !self.is_named(IN_PERCENT) && !self.is_change
                    || nouns.has("fatal")),
        )
    }

    pub fn is_named(&self, words: Words) -> bool {
        self.name.iter().any(|word| words.has(word))
    }
}
