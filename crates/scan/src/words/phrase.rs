//! Words for some rows of a study: `for mobile orders`, `in Texas`, `where age is under 10`.

use std::ops::Range;

use itertools::Itertools;
use vouch_query::names::{self, WordList};
use vouch_query::plan::Part;
use vouch_query::roles::hints::{ANY_PERSON, EARNINGS, ENTITY, MONEY, PERSON, TRAITS};
use vouch_query::{Expr, Unit, Value};

use super::{either, is_adjective, is_blank, is_many, is_possession, is_telling, range, unnumbered};
use crate::study::{Dimension, Order, Study};

/// A group whose name has more characters than this is not named twice in one finding.
const LONG_SUBJECT: usize = 48;

/// Who or what a row is down to: `for supplier Acme`.
const PARTIES: WordList = WordList(
    "carrier airline supplier vendor owner agent rep manager team campaign company operator manufacturer firm product",
);
const UNITS_OF_WORK: WordList = WordList(
    "store branch office site warehouse plant factory line machine shift department division region depot clinic \
     hospital school centre center route queue courier channel device platform browser",
);
const POLICIES: WordList = WordList("discount promotion promo coupon plan contract method overtime");
/// Things that one is "in".
const PLACES: WordList = WordList(
    "country state city region continent county district province territory neighborhood neighbourhood location market \
     department zone area island store branch office site warehouse",
);
/// A place with one of these in its name is said with `the`.
const AFTER_THE: WordList =
    WordList("united us usa uk uae netherlands philippines bahamas maldives republic islands midwest midlands");
/// Columns whose values can stand before a noun: `mobile orders`.
const SORTS: WordList =
    WordList("species device channel category type segment plan contract sex gender brand tier platform genre");
/// Flags that say what kind of person a row is.
const KINDS_OF_PERSON: WordList = WordList("student smoker owner homeowner citizen member veteran immigrant parent");

/// Flags that say when a row is from.
const OCCASIONS: [(&str, &str); 8] = [
    ("weekend", "at weekends"),
    ("weekday", "on weekdays"),
    ("holiday", "on holidays"),
    ("spring", "in spring"),
    ("summer", "in summer"),
    ("autumn", "in autumn"),
    ("fall", "in fall"),
    ("winter", "in winter"),
];

/// Some rows of a study, and the others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase {
    /// `for mobile orders`, `in Texas`, `where age is under 10`.
    pub inside: String,
    /// `for the rest`, `elsewhere`.
    pub outside: String,
    /// `mobile orders`, `orders in Texas`.
    pub subject: String,
    /// `device is mobile`.
    pub clause: String,
    /// The two as keys of a table: `mobile` and `the rest`.
    pub label: String,
    pub rest: String,
    /// What splits them.
    pub by: String,
    /// Someone runs or sets what splits them, as with a store or a discount, and unlike an age or the weather.
    pub is_managed: bool,
}

impl Phrase {
    /// Its subject, for a second mention.
    pub(crate) fn briefly(&self, study: &Study) -> String {
        if self.subject.len() > LONG_SUBJECT { format!("these {}", study.nouns()) } else { self.subject.clone() }
    }

    /// Which side of `condition` a row is on, and null where that is unknown.
    pub(crate) fn key(&self, condition: Expr) -> Expr {
        Expr::Case(vec![(condition.clone(), self.label.as_str().into()), (!condition, self.rest.as_str().into())], None)
    }
}

impl Study {
    /// Words for the rows at these levels. Levels of a number must be neighbours.
    pub fn phrase(&self, by: &Dimension, levels: &[usize]) -> Phrase {
        let (first, last) = levels.iter().copied().minmax().into_option().unwrap_or_default();
        let is_range = by.order == Order::Numeric
            || (by.order == Order::Ranked && levels.len() > 2 && last - first + 1 == levels.len());
        let labels = levels.iter().map(|&level| unnumbered(&by.levels[level].label)).collect_vec();
        let label = if is_range { range(by, first..last + 1) } else { either(&labels, "or") };
        let other = (by.levels.len() == 2 && !is_range).then(|| unnumbered(&by.levels[1 - first].label));
        let says_yes = (other.is_some() && by.is_yes_or_no()).then(|| names::is_yes(&by.levels[first].value));
        let said = says_yes.map_or(label.as_str(), |is_yes| if is_yes { "yes" } else { "no" });
        let clause = match says_yes.zip(by.name.split_once(" is ").filter(|_| !by.name.starts_with('“'))) {
            Some((is_yes, (who, what))) => format!("{who} is {}{what}", if is_yes { "" } else { "not " }),
            None if let Some(clause) = says_yes.and_then(|is_yes| of_a_parents_flag(by, is_yes)) => clause,
            None => format!("{} {} {said}", by.name.trim_start_matches("is "), if is_many(by) { "are" } else { "is" }),
        };
        let (noun, nouns) = (self.table.row_noun.as_str(), self.nouns());
        let rows = Rows { by, noun, nouns, labels, label: &label, other, clause: &clause };
        let Wording { mut subject, inside, outside } = match says_yes {
            Some(is_yes) => rows.of_flag(is_yes),
            None if is_range => rows.of_range(first..last + 1),
            None => rows.of_calendar().unwrap_or_else(|| rows.of_groups()),
        };
        if PERSON.has(noun) && says_yes.is_none() {
            subject = subject.replacen(" where ", " whose ", 1).replacen(&format!(" whose {noun} "), " whose ", 1);
        }
        let other = says_yes.map(|is_yes| if is_yes { "no" } else { "yes" }).or(other);
        let (label, rest) =
            (said.to_owned(), other.unwrap_or(if said == "the rest" { "all others" } else { "the rest" }).to_owned());
        let is_managed = by.is_treatment() || [PARTIES, UNITS_OF_WORK, POLICIES].iter().any(|it| by.is_named(*it));
        Phrase { inside, outside, subject, clause, label, rest, by: by.name.clone(), is_managed }
    }
}

/// The parts of a [`Phrase`] that depend on the kind of column.
struct Wording {
    subject: String,
    inside: String,
    outside: String,
}

impl Wording {
    fn of(subject: String, outside: impl Into<String>) -> Self {
        Self { inside: format!("for {subject}"), subject, outside: outside.into() }
    }
}

struct Rows<'a> {
    by: &'a Dimension,
    noun: &'a str,
    nouns: String,
    labels: Vec<&'a str>,
    label: &'a str,
    /// The second of two groups.
    other: Option<&'a str>,
    clause: &'a str,
}

impl Rows<'_> {
    fn placed(&self, inside: String, outside: impl Into<String>) -> Wording {
        Wording { subject: format!("{} {inside}", self.nouns), inside, outside: outside.into() }
    }

    fn having(&self, what: String, outside: impl Into<String>) -> Wording {
        Wording::of(format!("{} {what}", self.nouns), outside)
    }

    fn plainly(&self, outside: impl Into<String>) -> Wording {
        self.placed(format!("where {}", self.clause), outside)
    }

    fn listed(&self) -> String {
        either(&self.labels, "and")
    }

    fn has_noun(&self) -> bool {
        !["row", "case"].contains(&self.noun)
    }

    /// Rows with no name of their own can go by the people that they are about.
    fn may_be_people(&self) -> bool {
        self.noun == "person" || !self.has_noun()
    }

    fn of_range(&self, levels: Range<usize>) -> Wording {
        let (by, label) = (self.by, self.label);
        let is_an_end = (levels.start == 0) != (levels.end == by.levels.len());
        match () {
            () if matches!(by.levels[levels.start].value, Value::Date(_)) => {
                let outside = if levels.start == 0 { "since then" } else { "before that" };
                self.placed(label.into(), if is_an_end { outside } else { "at other times" })
            }
            () if by.part == Some(Part::Hour) => self.placed(hours(by, levels), "at other hours"),
            () if by.name == "year" && by.part == Some(Part::Year) && !by.is_binned && levels.len() == 1 => {
                let other = (by.levels.len() == 2).then(|| by.levels[1 - levels.start].label.as_str());
                self.placed(format!("in {label}"), format!("in {}", other.unwrap_or("other years")))
            }
            () if let Some(things) = things_counted(by) => {
                let count = match label {
                    "0" | "under 1" => "no".into(),
                    _ => label.replace("or less", "or fewer").replace("under", "fewer than"),
                };
                let things = if count == "1" { names::singular(things) } else { things.into() };
                self.having(format!("with {count} {things}"), "for the rest")
            }
            () if by.name == "age" && by.unit == Unit::Plain && PERSON.has(self.noun) => {
                self.having(format!("aged {label}"), "for the rest")
            }
            () if by.order == Order::Numeric && by.levels.len() > 2 && is_an_end => {
                let sides =
                    if by.unit == Unit::Label { ["after that", "before that"] } else { ["above that", "below that"] };
                self.plainly(sides[usize::from(levels.start > 0)])
            }
            () => self.plainly("for the rest"),
        }
    }

    fn of_calendar(&self) -> Option<Wording> {
        Some(match self.by.part? {
            Part::Month => self.placed(format!("in {}", self.listed()), "in other months"),
            Part::Weekday => self.placed(format!("on {}", self.listed()), "on other days"),
            Part::Quarter => {
                let quarters = self.labels.iter().map(|label| format!("Q{label}"));
                self.placed(format!("in {}", vouch_evidence::Sentence::list(quarters)), "in other quarters")
            }
            _ => return None,
        })
    }

    fn of_flag(&self, is_yes: bool) -> Wording {
        let (name, is_person) = (&self.by.name, PERSON.has(self.noun));
        let flag = name.trim_start_matches("is ");
        match () {
            () if name.starts_with("has ") || is_possession(name) => {
                let [with, without] = if is_yes { ["with", "without"] } else { ["without", "with"] };
                let thing = name.trim_start_matches("has ");
                let thing = if self.by.counts_children { names::with_article(thing) } else { thing.into() };
                self.having(format!("{with} {thing}"), format!("for those {without}"))
            }
            () if !is_yes => self.plainly("otherwise"),
            () if let Some((own, others)) = people_of(flag).filter(|_| self.may_be_people()) => {
                Wording::of(own.into(), format!("for {others}"))
            }
            () if KINDS_OF_PERSON.has(flag) && (is_person || self.may_be_people()) => {
                Wording::of(names::plural(flag), "for the rest")
            }
            () if let Some((_, when)) = OCCASIONS.iter().find(|(occasion, _)| *occasion == flag) => {
                self.placed((*when).into(), "at other times")
            }
            () if is_adjective(flag) && self.has_noun() && (is_person || !TRAITS.has(flag)) => {
                Wording::of(format!("{flag} {}", self.nouns), "for the rest")
            }
            () => self.plainly("otherwise"),
        }
    }

    fn of_groups(&self) -> Wording {
        let (by, label, other) = (self.by, self.label, self.other);
        let last_word = by.name.rsplit(' ').next().unwrap_or_default();
        let sexes = other.and_then(people_of).and(people_of(label));
        // A few states are those of a process.
        let is_place = PLACES.has(last_word)
            && (last_word != "state" || by.levels.len() > 8)
            && self.labels.iter().chain(&other).all(|label| is_telling(label) && !is_blank(label));
        let thing = by.name.strip_suffix(" ID").unwrap_or(&by.name);
        let is_numbered =
            (ENTITY.has(thing) || ANY_PERSON.has(thing)) && label.contains(char::is_numeric) && by.levels.len() > 12;
        let is_adjunct = self.labels.len() == 1
            && (SORTS.has(last_word) || by.name.split(' ').contains(&label))
            && label.split(' ').count() <= 2
            && !self.may_be_people()
            && !label.to_lowercase().contains(self.noun)
            && !self.noun.contains(&label.to_lowercase())
            && by.levels.iter().all(|level| is_telling(unnumbered(&level.label)));
        match () {
            () if let Some((own, others)) =
                sexes.filter(|_| self.may_be_people() && WordList("sex gender").has(&by.name)) =>
            {
                Wording::of(own.into(), format!("for {others}"))
            }
            () if let Some(other) =
                other.filter(|other| [label, other].iter().any(|it| it.eq_ignore_ascii_case(&by.name))) =>
            {
                let group = |label: &str| {
                    if is_blank(label) {
                        format!("outside the {} group", by.name)
                    } else {
                        format!("in the {label} group")
                    }
                };
                self.placed(group(label), group(other))
            }
            () if is_place => {
                let places = self.labels.iter().map(|label| place(label)).collect_vec();
                let others = other.map_or("elsewhere".into(), |it| format!("in {}", place(it)));
                self.placed(format!("in {}", either(&places.iter().map(String::as_str).collect_vec(), "and")), others)
            }
            () if self.labels.iter().all(|it| it.to_lowercase().starts_with(&format!("{last_word} "))) => {
                self.placed(format!("for {}", self.listed()), "for the rest")
            }
            () if PARTIES.has(&by.name) || is_numbered => {
                let parties = if self.labels.len() == 1 { thing.into() } else { names::plural(thing) };
                let parties = format!("{parties} {}", self.listed());
                Wording { subject: format!("{} of {parties}", self.nouns), ..Wording::of(parties, "for the rest") }
            }
            () if is_adjunct => Wording::of(
                format!("{label} {}", self.nouns),
                other.map_or("for the rest".into(), |other| format!("for {other} ones")),
            ),
            () => self.plainly(other.map_or("for the rest".into(), |other| format!("where it is {other}"))),
        }
    }
}

fn place(name: &str) -> String {
    let takes_the =
        !name.to_lowercase().starts_with("the ") && name.split(' ').any(|word| AFTER_THE.has(&word.to_lowercase()));
    if takes_the { format!("the {name}") } else { name.into() }
}

/// `the garage is approved`, `the branch has no drop box`.
fn of_a_parents_flag(by: &Dimension, is_yes: bool) -> Option<String> {
    let flag = names::spoken(&by.sources[0].column);
    let (who, last) = (by.name.strip_suffix(&format!(" {flag}"))?, flag.rsplit(' ').next()?);
    let not = if is_yes { "" } else { "not " };
    Some(match flag.strip_prefix("has ") {
        Some(thing) if is_yes && !names::is_plural(thing) && is_countable(thing) => {
            format!("the {who} has {}", names::with_article(thing))
        }
        Some(thing) => format!("the {who} has {}{thing}", if is_yes { "" } else { "no " }),
        None if is_adjective(last) => format!("the {who} is {not}{flag}"),
        None if KINDS_OF_PERSON.has(last) => format!("the {who} is {not}{}", names::with_article(&flag)),
        None => return None,
    })
}

fn is_countable(thing: &str) -> bool {
    let last = thing.rsplit(' ').next().unwrap_or(thing);
    !last.ends_with("ing") && !WordList("insurance support security protection diabetes wifi access").has(last)
}

/// Do the column's values say what a row is without its name: `mobile`, `female`?
pub(crate) fn names_a_sort(name: &str) -> bool {
    name.rsplit(' ').next().is_some_and(|last| SORTS.has(last) || WordList("status race party sentiment").has(last))
}

/// People of one sex, and the others. They may be children, unless the data says `women`.
fn people_of(sex: &str) -> Option<(&'static str, &'static str)> {
    match sex.to_lowercase().as_str() {
        "f" | "female" => Some(("females", "males")),
        "m" | "male" => Some(("males", "females")),
        "woman" | "women" => Some(("women", "men")),
        "man" | "men" => Some(("men", "women")),
        "girl" => Some(("girls", "boys")),
        "boy" => Some(("boys", "girls")),
        _ => None,
    }
}

/// `calls` for `number of calls`, where the dimension is a small count.
fn things_counted(by: &Dimension) -> Option<&str> {
    let things = ["number of ", "no ", "nr ", "total of ", "total "]
        .iter()
        .find_map(|start| by.name.strip_prefix(start))
        .unwrap_or(&by.name);
    let is_count = by.order == Order::Numeric
        && by.unit == Unit::Plain
        && by.levels.iter().all(|it| matches!(it.value, Value::Int(0..1_000)));
    let is_money = by.is_named(EARNINGS) || by.is_named(MONEY);
    (is_count && !is_money && names::is_plural(things) && things.split(' ').count() <= 3 && !things.contains(" in "))
        .then_some(things)
}

fn hours(by: &Dimension, levels: Range<usize>) -> String {
    match (levels.start == 0, levels.end == by.levels.len()) {
        (_, true) => format!("from {} on", by.hour(levels.start)),
        (true, false) => format!("before {}", by.hour(levels.end)),
        (false, false) => format!("between {} and {}", by.hour(levels.start), by.hour(levels.end)),
    }
}
