//! Names of tables and columns as words.

mod events;
mod vocabulary;

use std::borrow::Cow;

use heck::ToSnakeCase;

pub use events::{Event, is_a_rating, is_no, is_yes, rate_name};
pub use vocabulary::WordList;

use crate::Unit;
use vocabulary::{
    ABBREVIATIONS, ACRONYMS, ENDINGS_OF_COMPOUNDS, LONE_UNITS, PARTS_OF_COMPOUNDS, PREFIXES, QUALIFIED, QUANTITIES,
    SCALES, UNIT_SYMBOLS, UNIT_WORDS,
};

/// Before a slash, the first of these are given for each of the second.
const RATED: WordList = WordList("cost price revenue value spend profit rent fee sales pay wage calories miles");
const RATED_BY: WordList = WordList(
    "unit each item piece click conv conversion lead order visit user customer employee person head capita share serving \
     hour hr day night week month mo year yr mile gallon sq sqft",
);

/// Ends the name of the table that gives a table with a column for each year again, with a row for each.
pub const BY_YEAR: &str = "_by_year";

pub fn by_year(wide: &str) -> String {
    format!("{wide}{BY_YEAR}")
}

/// The lower-case words of a name: `gdpPercap` and `GDP percap` both give `gdp`, `percap`.
pub fn words(name: &str) -> Vec<String> {
    let mut name = ["kWh", "kW", "MWh", "MPa", "kPa", "mmHg", "YoY", "MoM", "WoW", "QoQ"]
        .iter()
        .filter(|unit| name.contains(*unit))
        .fold(Cow::from(name), |name, unit| name.replace(unit, &unit.to_lowercase()).into());
    // `QBRs` and `SKUs_sold` hold a plural, and no word `Rs`.
    let is_a_plural = |&at: &usize| {
        let (before, after) = (&name[..at], &name[at + 1..]);
        before.chars().rev().take_while(char::is_ascii_uppercase).count() > 1 && !after.starts_with(char::is_lowercase)
    };
    for at in name.match_indices('s').map(|(at, _)| at).filter(is_a_plural).collect::<Vec<_>>() {
        name.to_mut().replace_range(at..=at, "S");
    }
    name.to_snake_case().split('_').filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The words of a name with its compounds split and its abbreviations written out: `avgtemp` gives `average`,
/// `temperature`.
pub fn terms(name: &str) -> Vec<String> {
    let words = words(&with_signs_written(name));
    let words = match &words[..] {
        [own @ .., yes, no] if !own.is_empty() && WordList("y yes").has(yes) && WordList("n no").has(no) => own,
        all => all,
    };
    let mut text = format!(" {} ", words.iter().flat_map(|word| split(word)).collect::<Vec<_>>().join(" "));
    for (short, long) in ABBREVIATIONS {
        if text.contains(short) {
            text = text.replace(&format!(" {short} "), &format!(" {long} "));
        }
    }
    text.split_whitespace().map(str::to_owned).collect()
}

/// `# of nights` is their number, and `cost / click` is for each. `Profit/Loss` is either.
fn with_signs_written(name: &str) -> Cow<'_, str> {
    let is_a_rate = |of: &str, per: &str| {
        words(of).last().is_some_and(|last| RATED.has(last))
            && words(per).first().is_some_and(|first| is_unit(first) || RATED_BY.has(first))
    };
    match (name.strip_prefix("# of "), name.split_once('/')) {
        (Some(counted), _) => format!("number of {counted}").into(),
        (_, Some((of, per))) if is_a_rate(of, per) => format!("{of} per {per}").into(),
        _ => name.into(),
    }
}

fn split(word: &str) -> Vec<&str> {
    if ["weekend", "homework", "housework", "network"].contains(&word) {
        return vec![word];
    }
    let halves = (2..word.len().saturating_sub(1)).filter_map(|at| word.split_at_checked(at));
    let mut known = halves.filter(|(a, b)| {
        (PARTS_OF_COMPOUNDS.has(a) && PARTS_OF_COMPOUNDS.has(b))
            || (PREFIXES.has(a) && QUALIFIED.has(b))
            || (ENDINGS_OF_COMPOUNDS.has(b) && (a.len() > 3 || PARTS_OF_COMPOUNDS.has(a)))
    });
    known.next().map_or_else(|| vec![word], |(a, b)| [split(a), vec![b]].concat())
}

/// A name as a person would say it inside a sentence. A unit at its end is left to [`unit_in`].
pub fn spoken(name: &str) -> String {
    if let Some(said) = without_aside(name).or_else(|| name.strip_suffix("/s").map(spoken)) {
        return said;
    }
    // `PM2.5` and `G+A` are symbols, and no words.
    if name.len() <= 5 && (name.contains('+') || (name.contains('.') && name.ends_with(char::is_numeric))) {
        return name.to_owned();
    }
    let mut terms = terms(name);
    // So are `pH2` and `d13C`.
    if name.len() <= 4
        && name.chars().all(char::is_alphanumeric)
        && terms.len() > 1
        && terms.iter().any(|it| it.len() == 1)
    {
        return name.to_owned();
    }
    terms.truncate(unit_at_end(name, &terms).map_or(terms.len(), |(start, _)| start));
    match terms.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => return name.to_owned(),
        ["the", _, ..] => drop(terms.remove(0)),
        ["number" | "n", next, ..] if next != "of" && !(terms[0] == "n" && next.ends_with("ed")) => {
            drop(terms.splice(..1, ["number".into(), "of".into()]))
        }
        ["order" | "invoice" | "line" | "basket" | "cart", "total"] => {}
        [_, .., "total" | "average"] => terms.rotate_right(1),
        _ => {}
    }
    let cased = |term: String| match term.strip_suffix('s').map(|one| one.to_uppercase() + "s") {
        _ if is_acronym_in(name, &term) || ACRONYMS.has(&term) => term.to_uppercase(),
        Some(plural) if plural.len() > 2 && name.contains(&plural) => plural,
        _ => term,
    };
    let said = terms.into_iter().map(cased).collect::<Vec<_>>().join(" ");
    match name.split_once('-') {
        Some((prefix, _)) if WordList("sub non pre post co re e").has(&prefix.to_lowercase()) => {
            said.replacen(' ', "-", 1)
        }
        _ => said,
    }
}

/// A name without the code, the scale or the gloss in brackets after it: `Arable land (% of land area) [AG.LND]`.
fn without_aside(name: &str) -> Option<String> {
    let (own, aside) = split_aside(name)?;
    let is_code = (aside.contains('.') && !aside.contains(|c: char| c.is_lowercase() || c == ' '))
        || aside.parse().is_ok_and(|id: u32| id > 999 && !(1900..2100).contains(&id));
    let is_scale = aside
        .split_once(['-', '–'])
        .is_some_and(|(least, most)| ["0", "1"].contains(&least) && most.parse::<u8>().is_ok());
    let (last, aside_words) = (own.rsplit(' ').next()?, words(aside));
    let is_gloss = aside_words.len() > 2 && last.len() > 2 && last.chars().all(|c| c.is_ascii_uppercase());
    match () {
        () if own.eq_ignore_ascii_case("custom field") => Some(spoken(aside)),
        () if aside.starts_with("% of") => Some(spoken(own) + " share"),
        () if is_code || is_scale || is_gloss || SCALES.has_any(&aside_words) || unit_aside(name).is_some() => {
            Some(spoken(own.strip_suffix(", total").unwrap_or(own)))
        }
        () => None,
    }
}

fn split_aside(name: &str) -> Option<(&str, &str)> {
    // `Water L/kg` has its unit in no brackets.
    let is_a_quotient = |(_, last): &(&str, &str)| {
        last.split_once('/')
            .is_some_and(|(of, per)| is_unit(&of.to_lowercase()) && (is_unit(per) || WordList("s h m2 m3").has(per)))
    };
    let in_brackets = name.strip_suffix([')', ']']).and_then(|it| it.rsplit_once(['(', '[']));
    let (own, aside) = in_brackets.or_else(|| name.rsplit_once(' ').filter(is_a_quotient))?;
    own.contains(char::is_alphabetic).then(|| (own.trim_end_matches([' ', '_']), aside))
}

/// The unit in brackets after a name. `Price (min)` is the least price, and `Wait (min)` is in minutes.
fn unit_aside(name: &str) -> Option<&str> {
    let (own, aside) = split_aside(name)?;
    let is_least = aside.eq_ignore_ascii_case("min") && name.ends_with(')') && !QUANTITIES.has_any(&words(own));
    (is_unit(aside) && !is_least).then_some(aside)
}

/// Is it a unit, and nothing else? A capital alone may be a sex or a grade.
pub fn is_unit(text: &str) -> bool {
    let is_known =
        |unit: &str| [UNIT_SYMBOLS, UNIT_WORDS, LONE_UNITS].iter().any(|units| units.has(&unit.to_lowercase()));
    let is_a_capital = text.len() == 1 && text.contains(char::is_uppercase);
    let is_a_price = text.split_once('/').is_some_and(|(sign, _)| ["$", "€", "£"].contains(&sign));
    !is_a_capital && !text.contains(' ') && (is_a_price || text.split('/').next().is_some_and(is_known))
}

/// Capitals mark an acronym, unless a whole name of some length is written in them.
fn is_acronym_in(name: &str, term: &str) -> bool {
    term.len() > 1 && name.contains(&term.to_uppercase()) && (name.len() == 2 || name.chars().any(char::is_lowercase))
}

/// The unit that a name states: `weight_kg`, `Cost ($)`, `speed in knots`.
pub fn unit_in(name: &str) -> Option<Unit> {
    let symbol = name.chars().find(|c| "$€£¥₹%".contains(*c));
    match symbol {
        Some('%') => Some(Unit::Percent),
        Some(symbol) => Some(Unit::Currency(symbol.into())),
        None if let Some(quotient) = unit_aside(name).filter(|unit| unit.contains('/')) => {
            Some(Unit::Named(quotient.into()))
        }
        None => unit_at_end(name, &terms(name))
            .map(|(_, unit)| unit)
            .or_else(|| Some(Unit::Named(unit_aside(name)?.into()))),
    }
}

/// The unit, and where its words start. In `day minutes` the last word is what is measured, so it is no unit.
fn unit_at_end(name: &str, terms: &[String]) -> Option<(usize, Unit)> {
    let [.., before, last] = terms else { return None };
    if terms.len() > 2 && WordList("t kg lb bu").has(before) && WordList("ha ac acre").has(last) {
        return Some((terms.len() - 2, Unit::Named(format!("{before}/{last}"))));
    }
    let follows_in = before == "in" && terms.len() > 2;
    let unit = match last.as_str() {
        _ if terms.iter().rev().skip(1).take(2).any(|term| term == "per") && UNIT_SYMBOLS.has(last) => return None,
        _ if WordList("per square sq cubic").has(before) => return None,
        "usd" | "dollars" => Unit::Currency("$".into()),
        "eur" | "euros" => Unit::Currency("€".into()),
        "c" | "f" if before == "temperature" => Unit::Named(format!("°{}", last.to_uppercase())),
        "gbp" => Unit::Currency("£".into()),
        word if UNIT_SYMBOLS.has(word) && (QUANTITIES.has(before) || !is_acronym_in(name, word)) => {
            let written = ["kWh", "MWh", "KB", "MB", "GB"].into_iter().find(|it| it.eq_ignore_ascii_case(word));
            Unit::Named(written.unwrap_or(word).into())
        }
        "h" if before == "time" => Unit::Named(last.clone()),
        "g" | "m" | "s" | "min" if QUANTITIES.has(before) && (last != "min" || before == "duration") => {
            Unit::Named(last.clone())
        }
        word if UNIT_WORDS.has(word) && (follows_in || QUANTITIES.has(before)) => Unit::Named(word.into()),
        _ => return None,
    };
    Some((terms.len() - 1 - usize::from(follows_in), unit))
}

const IRREGULAR: [(&str, &str); 6] = [
    ("person", "people"),
    ("child", "children"),
    ("series", "series"),
    ("species", "species"),
    ("staff", "staff"),
    ("analysis", "analyses"),
];

pub fn plural(noun: &str) -> String {
    if let Some((sort @ ("type" | "kind" | "category" | "cause" | "mode"), of)) = noun.split_once(" of ") {
        return format!("{} of {of}", plural(sort));
    }
    if let Some((stem, many)) = IRREGULAR.iter().find_map(|(one, many)| Some((noun.strip_suffix(one)?, many))) {
        return format!("{stem}{many}");
    }
    match noun.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if is_plural(noun) => noun.to_owned(),
        _ if ["s", "x", "ch", "sh"].iter().any(|end| noun.ends_with(end)) => format!("{noun}es"),
        _ => format!("{noun}s"),
    }
}

pub fn singular(noun: &str) -> String {
    if let Some((stem, one)) = IRREGULAR.iter().find_map(|(one, many)| Some((noun.strip_suffix(many)?, one))) {
        return format!("{stem}{one}");
    }
    let endings = [("movies", "movie"), ("ies", "y"), ("sses", "ss"), ("tuses", "tus"), ("xes", "x"), ("ches", "ch")];
    let endings = endings.into_iter().chain([("shes", "sh"), ("s", "")]).filter(|_| is_plural(noun));
    let mut stems = endings.filter_map(|(many, one)| Some(format!("{}{one}", noun.strip_suffix(many)?)));
    stems.next().unwrap_or_else(|| noun.to_owned())
}

/// Judged by the ending of its last word.
pub fn with_article(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" })
}

pub fn is_plural(noun: &str) -> bool {
    let word = noun.rsplit(' ').next().unwrap_or(noun);
    let has_ending =
        word.len() > 3 && word.ends_with('s') && !["ss", "us", "is", "gas"].iter().any(|end| word.ends_with(end));
    has_ending || IRREGULAR.iter().any(|(_, many)| word == *many)
}

/// Below this Jaro-Winkler similarity, a name is no likely misspelling of another.
const NEAR: f64 = 0.7;

/// Up to `most` of the candidates that look like `name`, the nearest first.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>, most: usize) -> Vec<&'a str> {
    let name = name.to_lowercase();
    let mut scored: Vec<_> = candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&name, &candidate.to_lowercase()), candidate))
        .filter(|(score, _)| *score >= NEAR)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.dedup();
    scored.into_iter().take(most).map(|(_, candidate)| candidate).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn says_names_as_a_person_would() {
        for (name, said) in [
            ("unit_qty", "unit quantity"),
            ("maxTemp", "max temperature"),
            ("shipcost", "ship cost"),
            ("CustomerID", "customer ID"),
            ("PriceEU", "price EU"),
            ("Sub-Region", "sub-region"),
            ("NET_AMT", "net amount"),
            ("Freight Total ($)", "total freight"),
            ("num_visits", "number of visits"),
            ("parcel_weight_kg", "parcel weight"),
            ("wait time in minutes", "wait time"),
            ("night_minutes", "night minutes"),
            ("cost_per_km", "cost per km"),
            ("rent_per_sq_ft", "rent per sq ft"),
            ("is_weekend", "is weekend"),
            ("percwhite", "percent white"),
            ("order_total", "order total"),
            ("Forest (% of land area)", "forest share"),
            ("GDP (current US$)", "GDP"),
            ("Births, total (years) [SP.DYN.X1]", "births"),
            ("CTR (link click-through rate)", "CTR"),
            ("Sales (last year)", "sales last year"),
            ("Torque [Nm]", "torque"),
            ("Enrolled (M)", "enrolled m"),
            ("PM2.5", "PM2.5"),
            ("Paid_Y.N", "paid"),
            ("größe", "größe"),
            ("#", "#"),
            ("# of nights", "number of nights"),
            ("Price/kg", "price per kg"),
            ("Cost / conv.", "cost per conv"),
            ("Profit/Loss", "profit loss"),
            ("Sq. Ft.", "sq ft"),
            ("Network", "network"),
            ("SKUs_sold", "SKUs sold"),
            ("cycle_time_h", "cycle time"),
            ("Water L/kg", "water"),
            ("Wind m/s", "wind"),
        ] {
            assert_eq!(spoken(name), said);
        }
    }

    #[test]
    fn reads_the_unit_that_it_drops() {
        assert_eq!(unit_in("parcel_weight_kg"), Some(Unit::Named("kg".into())));
        assert_eq!(unit_in("rent_eur"), Some(Unit::Currency("€".into())));
        assert_eq!(unit_in("Water L/kg"), Some(Unit::Named("L/kg".into())));
        assert_eq!(unit_in("night_minutes"), None);
        assert_eq!(unit_in("price_min"), None);
        assert_eq!([unit_in("Price (min)"), unit_in("Wait (min)")], [None, Some(Unit::Named("min".into()))]);
    }

    #[test]
    fn turns_nouns_between_one_and_many() {
        for (one, many) in [("city", "cities"), ("day", "days"), ("class", "classes"), ("sales person", "sales people")]
        {
            assert_eq!((plural(one), singular(many)), (many.to_owned(), one.to_owned()));
            assert_eq!((plural(many), singular(one)), (many.to_owned(), one.to_owned()));
        }
    }
}
