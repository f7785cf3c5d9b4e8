//! Rules for the words of a hypothesis. Unlike a question, it may hold a few words that name nothing in the data.

use vouch_query::plan::Comparison;

use super::conditions::{presence, test};
use super::fields::{column, field, rows};
use super::numbers::{number, unit, whole};
use super::parses::{At, Cover, Input, Parses};
use super::ways::{Form, Lean, MANY, Sort, Way, leaning, ways};
use super::{measures, time};
use crate::lexicon;
use crate::question::{Bound, Field, Quantity, Test};
use crate::scope::Sense;
use crate::text::PAUSE;
use crate::vocabulary::*;

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Set(Test),
    /// From the first period to the second.
    Range(Test, Test),
    Field(Field),
    Quantity(Quantity),
    Rows {
        is_plural: bool,
    },
    Way(Way),
    Than,
    Compare,
    /// "Most of the rows are …".
    Majority,
    Rest,
    Not,
    OverTime,
    Total,
    Mean,
    /// A verb that ties a measure to what is said of it: `is`, `has been`, `gets`.
    Be,
    /// Any other verb, or a comma.
    Verb,
    /// A word that leads on to a condition: `in`, `with`.
    Lead,
    /// The rest of the sentence is a circumstance.
    When,
    /// The place of a word that names nothing.
    Unknown(usize),
}

/// What each kind of part costs beyond its names. A word is a name sooner than a verb, and a verb sooner than unknown.
mod cost {
    pub const IDLE: u32 = 3;
    pub const NAMED: u32 = 10;
    pub const KEYWORD: u32 = 11;
    pub const VERB: u32 = 14;
    pub const UNKNOWN: u32 = 18;
}

/// Verbs that say no more than `have`.
const HAVING: &str = "carry|carries|show|shows|need|needs|require|requires|suffer|suffers|produce|\
    produces|generate|cause|causes|give|gives|raise|raises|open|opens|file|files|submit|log|run up|runs up|rack up|\
    bring in|brings in|mean|means|lead to|leads to|result in|results in|end in|ends in|end up|come with|comes with|\
    go with|goes with|attract|attracts|draw|draws|sees|experience|enjoy|achieve|achieves|incur|report|reports|book|\
    places|using|perform|performs|making|score|scores|win|wins|won|=";
const FILLERS: &str = "think|believe|suspect|guess|bet|true|true that|generally|usually|clearly|significantly|\
    noticeably|substantially|far|a lot|a bit|slightly|somewhat|way|much|even|still|just|people|often|frequently|\
    heavily|that|who|whose|which|and|or|to|of|between|about|number of|amount of|level of|levels|level|steadily|own|\
    away|ahead|along|looking|rate|rates|percentage|money";
const BECOMING: &str = "get|gets|getting|got|gotten|seem|seems|tend to|tends to|turn out|become|becomes|run|runs";
const LEADS: &str = "with|by|across|through|via|under|near|along with";
const OVER_THE_YEARS: &str =
    "over the year|over the years|over the decades|over the months|over the period|lately|recently";
const OTHERS: &str = "the rest|rest|others|everyone else|everything else|anyone else|elsewhere|all others|otherwise|\
    other|any other|all other|average|usual|those without|those who do not|those that do not|those who did not|\
    those who are not|those that are not|without|without one|without it|not";
const CHANCE: &str = "risk of|chance of|chances of|odds of|likelihood of|probability of|rate of|rates of|share of|\
    proportion of";

impl Input<'_> {
    /// Does it say how large the gap is, as in "twice as" and "5 days longer"?
    pub fn sizes_the_gap(&self) -> bool {
        let is_a_gap = |at: At<'_>| {
            let unit = |at| {
                At::take(at, |word| {
                    (is_in(PERCENT, &word.text) || is_in("times|x|point|points", &word.text)).then_some(())
                })
                .or(unit(at).map(|_| ()))
            };
            let sized = number(at)
                .maybe_past(unit)
                .when(|_, end| end.sees("as") || ways(end).when(|way, _| way.form == Form::Comparative).is_some());
            let has_a_unit =
                number(at).next(unit).is_some() && !at.is_after("than|over|under|above|below|least|most|of|for|with");
            at.sees("twice|double|doubled|triple|tripled|halved|half as") || (has_a_unit && sized.is_some())
        };
        (0..self.text.words.len()).any(|place| is_a_gap(self.at(place)))
    }

    /// The ways to read the whole hypothesis, or the place of the word that stops them.
    pub fn claims(&self) -> Result<Vec<Cover<Part>>, usize> {
        self.covers(|at| {
            let parts = named(at).cost(cost::NAMED).or(ways(at).map(Part::Way).cost(cost::KEYWORD)).or(small_words(at));
            parts.map(|part| vec![part]).or(likelihoods(at)).or(excesses(at)).or(idle(at).map(|()| Vec::new()))
        })
    }
}

fn named(at: At<'_>) -> Parses<'_, Part> {
    let scope = at.scope();
    // "With income" does not leave out the few who have none.
    let having = at.expect("with|have|has|had|got").maybe("a|an|any|some").next(presence);
    let having = having.when(|test, _| test.field().is_some_and(|it| !it.is_number() || scope.is_often_zero(it)));
    let numbered = column(at).when(|field, _| field.ty.is_number() && !field.is_continuous() && !at.follows_plural());
    let numbered = numbered.and(whole).map(|(field, number)| Test::Is(field, vec![(number as i64).into()]));
    // "4 bedroom houses".
    let counted = whole(at).and(column).when(|(_, field), _| field.ty.is_number() && !field.is_continuous());
    let numbered = numbered.or(counted.map(|(number, field)| Test::Is(field, vec![(number as i64).into()])));
    let sets = test(at).or(having.cost(1)).or(numbered.cost(4)).map(Part::Set);
    let price =
        at.expect("sell for|sells for|sold for|go for|goes for|fetch|worth").keep(|()| scope.measuring("price value"));
    let life = at.expect("live|lives").when(|(), end| end.sees("longer|longest|shorter"));
    let price = price.or(life.keep(|()| scope.measuring("expectancy lifespan")));
    let size = at.expect("size|value").keep(|()| scope.size()).cost(3);
    let rates = measures::quantity(at).or(at.expect(CHANCE).next(event).map(Quantity::rate));
    sets.or(time::range(at).map(|(first, last)| Part::Range(first, last)))
        .or(field(at).or(price).or(size).map(Part::Field))
        .or(rates.map(Part::Quantity))
        .or(rows(at).map(|(_, is_plural)| Part::Rows { is_plural }))
}

/// Something that happens to a row or does not.
fn event(at: At<'_>) -> Parses<'_, Test> {
    let led = at.maybe("be|being").skip(DENIED).maybe_past(verb).skip(DENIED);
    let counted = |at| {
        column(at).keep(|field| {
            let has_none = field.is_number() && matches!(field.range, Some((0.0, _)));
            Test::event(&field).or(has_none.then_some(Test::Compare(field, Comparison::Greater, Bound::Number(0.0))))
        })
    };
    led.next(|at| test(at).or(counted(at).cost(1)))
}

/// `less likely to churn`.
fn likelihoods(at: At<'_>) -> Parses<'_, Vec<Part>> {
    let likelier = at.expect("likelier to").map(|()| (Lean::Up, Form::Comparative));
    let same = at.expect("as|just as|equally").map(|()| (Lean::Same, Form::Comparative));
    let degree = leaning(at, &MANY).or(same).expect("likely to|prone to|at risk of");
    let way = |(lean, form)| Part::Way(Way { lean, form, sort: Sort::Any });
    let parts =
        degree.or(likelier).and(event).map(|(degree, event)| vec![way(degree), Part::Quantity(Quantity::rate(event))]);
    parts.cost(cost::NAMED + cost::KEYWORD)
}

/// A verb that is `higher than` in one word.
fn excesses(at: At<'_>) -> Parses<'_, Vec<Part>> {
    let sorts =
        at.choose(&[("exceed|exceeds|exceeded|surpass|surpasses", Sort::Any), ("outnumber|outnumbers", Sort::Common)]);
    sorts
        .map(|sort| vec![Part::Way(Way { lean: Lean::Up, form: Form::Comparative, sort }), Part::Than])
        .cost(cost::KEYWORD)
}

fn verb(at: At<'_>) -> Parses<'_, ()> {
    [HAVING, BECOMING, LIGHT, LINKING, LASTING]
        .iter()
        .fold(at.expect(BE).or(at.expect(HAVE)), |all, it| all.or(at.expect(it)))
}

fn small_words(at: At<'_>) -> Parses<'_, Part> {
    let links = at.choose(&[
        (VERSUS, Part::Than),
        (BE, Part::Be),
        (HAVE, Part::Be),
        ("when|whenever|where|if|as", Part::When),
        (PLACE, Part::Lead),
        (AMONG, Part::Lead),
        (LEADS, Part::Lead),
        (PAUSE, Part::Verb),
        ("not|no|nothing", Part::Not),
        ("compare", Part::Compare),
    ]);
    let links = links.or(at.expect("as").when(|(), _| at.has_behind("as")).map(|()| Part::Than));
    let links = links.when(|part, _| *part != Part::When || !(at.sees("as") && at.has_behind("as")));
    let majority = at.expect("most|the majority|a majority|more than half|over half").when(|(), _| at.place == 0);
    let links = links.or(majority.map(|()| Part::Majority)).when(|part, end| *part != Part::Not || !end.is_at_end());
    let keywords = at.choose(&[
        (OVER_TIME, Part::OverTime),
        (OVER_THE_YEARS, Part::OverTime),
        (SUM, Part::Total),
        (MEAN, Part::Mean),
    ]);
    let rest = at
        .expect(OTHERS)
        .when(|(), end| {
            at.has_behind("than|vs|versus|compared|against") && (end.is_at_end() || !at.sees("without|not"))
        })
        .map(|()| Part::Rest);
    let unknown = at.take(|word| lexicon::is_unknown(word).then_some(Part::Unknown(at.place)));
    (links.cost(cost::IDLE + 1))
        .or(keywords.or(rest).cost(cost::KEYWORD))
        .or(per_row(at).map(|()| Part::Mean).cost(cost::IDLE))
        .or(verb(at).map(|()| if at.sees(BECOMING) { Part::Be } else { Part::Verb }).cost(cost::VERB))
        .or(unknown.cost(cost::UNKNOWN))
}

fn per_row(at: At<'_>) -> Parses<'_, ()> {
    let per_row = at.expect(PER).next(rows).when(|(_, is_plural), _| !is_plural).map(|_| ());
    // "Pay less per room", of a price per room.
    let is_in_a_name = |word: &str| {
        let unit = format!("per {word}");
        at.has_name(|sense| matches!(sense, Sense::Field(field) if field.name.ends_with(&unit)))
    };
    per_row.or(at.expect(PER).next(|at| at.take(|word| is_in_a_name(&word.text).then_some(()))))
}

fn idle(at: At<'_>) -> Parses<'_, ()> {
    let asides = at.expect(FILLERS).or(at.expect(AFTER_NAME)).or(at.expect(AFTER_NUMBER)).or(at.expect(ASIDE));
    (at.expect(IDLE)
        .when(|(), _| !at.sees("as"))
        .or(at.expect("that|who|whose|which|and|or|to|of|between"))
        .cost(cost::IDLE))
    .or(asides.or(at.expect(MEDIAN)).cost(cost::VERB))
}
