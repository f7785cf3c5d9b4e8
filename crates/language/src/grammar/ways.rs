//! The words by which a hypothesis says that something is higher, lower or the same.

use super::fields::{adjective, rows};
use super::parses::{At, Parses};
use crate::question::Field;
use crate::scope::Sense;

/// A word that says how something differs: `higher`, `falls`, `the cheapest`, `no different`.
#[derive(Clone, Debug, PartialEq)]
pub struct Way {
    pub lean: Lean,
    pub form: Form,
    pub sort: Sort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lean {
    Up,
    Down,
    Better,
    Worse,
    Different,
    Same,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `high`, `young`.
    Plain,
    Comparative,
    Superlative,
    /// `rises`, `reduce`.
    Changes,
    /// `has risen`, `is falling`: over time, unless it says with what.
    Changed,
    /// `depends on`: what follows is never what is measured.
    Follows,
}

/// What a word can be said of.
#[derive(Clone, Debug, PartialEq)]
pub enum Sort {
    Any,
    /// Of anything but a number of rows: `bigger orders` are not more orders.
    Quality,
    /// Also of the rows, which it then counts: `more`.
    Many,
    /// Of the rows' number alone: `more common`.
    Common,
    /// With no measure named, of this one: `older`, `bigger`.
    Own(Field),
}

/// Each class with which way it leans.
pub(super) const MANY: [(&str, Lean, Form); 4] = [
    ("more|more times|at least as", Lean::Up, Form::Comparative),
    ("less|fewer|at most as", Lean::Down, Form::Comparative),
    ("most", Lean::Up, Form::Superlative),
    ("least|fewest", Lean::Down, Form::Superlative),
];
const COMMON: [(&str, Lean, Form); 4] = [
    ("more common|more frequent|more popular|more numerous|commoner|busier", Lean::Up, Form::Comparative),
    ("less common|less frequent|less popular|rarer|quieter", Lean::Down, Form::Comparative),
    ("most common|most frequent|most popular|commonest|busiest", Lean::Up, Form::Superlative),
    ("least common|least frequent|least popular|rarest|quietest", Lean::Down, Form::Superlative),
];
const SIZES: [(&str, Lean, Form); 6] = [
    ("bigger|larger", Lean::Up, Form::Comparative),
    ("smaller", Lean::Down, Form::Comparative),
    ("biggest|largest", Lean::Up, Form::Superlative),
    ("smallest", Lean::Down, Form::Superlative),
    ("big|large", Lean::Up, Form::Plain),
    ("small", Lean::Down, Form::Plain),
];
const LENGTHS: [(&str, Lean, Form); 6] = [
    ("longer|slower", Lean::Up, Form::Comparative),
    ("shorter|faster|quicker|sooner", Lean::Down, Form::Comparative),
    ("longest|slowest", Lean::Up, Form::Superlative),
    ("shortest|fastest|quickest", Lean::Down, Form::Superlative),
    ("long", Lean::Up, Form::Plain),
    ("short", Lean::Down, Form::Plain),
];
const MERITS: [(&str, Lean, Form); 4] = [
    ("better", Lean::Better, Form::Comparative),
    ("worse|poorer", Lean::Worse, Form::Comparative),
    ("best", Lean::Better, Form::Superlative),
    ("worst", Lean::Worse, Form::Superlative),
];
const OTHER_WAYS: [(&str, Lean, Form); 20] = [
    ("higher|greater|deeper|stronger|steeper|heavier", Lean::Up, Form::Comparative),
    ("lower|weaker|lighter", Lean::Down, Form::Comparative),
    ("highest|greatest|deepest|top|peaks|peak", Lean::Up, Form::Superlative),
    ("lowest", Lean::Down, Form::Superlative),
    ("high|deep|heavy|many|lots of|a lot of|frequent", Lean::Up, Form::Plain),
    ("low|few|little|rarely|seldom", Lean::Down, Form::Plain),
    (
        "increase|increases|rise|rises|grow|grows|climb|climbs|go up|goes up|raise|raises|boost|boosts|lift|lifts|\
         add to|adds to|drive up|drives up|push up|pushes up|positively correlated|positively related|\
         go hand in hand|goes hand in hand|go together|move together",
        Lean::Up,
        Form::Changes,
    ),
    (
        "decrease|decreases|fall|falls|drop|drops|decline|declines|shrink|shrinks|go down|goes down|reduce|reduces|\
         cut|cuts|lower|lowers|prevent|prevents|bring down|brings down|negatively correlated|negatively related",
        Lean::Down,
        Form::Changes,
    ),
    ("improve|improves|help|helps", Lean::Better, Form::Changes),
    ("worsen|worsens|hurt|hurts|harm|harms", Lean::Worse, Form::Changes),
    (
        "increased|increasing|rose|risen|rising|grew|grown|growing|climbed|climbing|went up|gone up|going up|jumped|\
         trended up|trending up|trended upward|trending upward|is up|are up|picked up|on the rise",
        Lean::Up,
        Form::Changed,
    ),
    (
        "decreased|decreasing|fell|fallen|falling|dropped|dropping|declined|declining|shrank|shrunk|shrinking|\
         went down|gone down|going down|come down|trended down|trending down|trended downward|is down|are down",
        Lean::Down,
        Form::Changed,
    ),
    ("improved|improving", Lean::Better, Form::Changed),
    ("worsened|worsening|deteriorated", Lean::Worse, Form::Changed),
    ("changed", Lean::Different, Form::Changed),
    ("unchanged|flat|stable", Lean::Same, Form::Changed),
    (
        "affect|affects|influence|influences|impacts|effect|impact|bearing|difference|different|differently|matter|\
         matters|predict|predicts|drive|drives|relationship|relation|link|correlation|association",
        Lean::Different,
        Form::Comparative,
    ),
    (
        "depend|depends|vary|varies|differ|differs|related|correlated|correlates|linked|associated|to do with",
        Lean::Different,
        Form::Follows,
    ),
    ("same|similar|equal|equally|just as|as much|as many|as often|as frequently", Lean::Same, Form::Comparative),
    ("unrelated|independent|uncorrelated|unaffected|alike|regardless", Lean::Same, Form::Follows),
];

pub(super) fn leaning<'a>(at: At<'a>, classes: &[(&str, Lean, Form)]) -> Parses<'a, (Lean, Form)> {
    let each = classes.iter().map(|(class, lean, form)| at.expect(class).map(|()| (*lean, *form)));
    each.fold(at.yields_each([]), Parses::or)
}

pub(super) fn ways(at: At<'_>) -> Parses<'_, Way> {
    let scope = at.scope();
    let of = |classes, sort: Option<Sort>| {
        leaning(at, classes).keep(|(lean, form)| Some(Way { lean, form, sort: sort.clone()? }))
    };
    let own = |(field, rises): (Field, bool), form| Way {
        lean: if rises { Lean::Up } else { Lean::Down },
        form,
        sort: Sort::Own(field),
    };
    let degrees = [Form::Plain, Form::Comparative, Form::Superlative].into_iter().enumerate();
    let adjectives = degrees.map(|(degree, form)| adjective(at, degree).map(|it| own(it, form)));
    let adjectives = adjectives.fold(at.yields_each([]), Parses::or);
    let graded = leaning(at, &MANY).and(|at| adjective(at, 0));
    let graded = graded.map(|((lean, form), (field, rises))| own((field, rises == (lean == Lean::Up)), form));
    let general = of(&MANY, Some(Sort::Many)).or(of(&COMMON, Some(Sort::Common))).or(of(&OTHER_WAYS, Some(Sort::Any)));
    // A speed is higher where a time is lower.
    let is_of_speed = at.has_name(|sense| matches!(sense, Sense::Field(field) if field.name.contains("speed")));
    let qualities =
        [&SIZES[..], if is_of_speed { &[] } else { &LENGTHS }, &MERITS].map(|it| of(it, Some(Sort::Quality)));
    let implying = |classes, field: &dyn Fn() -> Option<Field>| {
        leaning(at, classes).keep(|(lean, form)| Some(Way { lean, form, sort: Sort::Own(field()?) }))
    };
    let implied = implying(&SIZES, &|| scope.size()).or(implying(&LENGTHS, &|| scope.time_taken())).or(implying(
        &MERITS,
        &|| scope.measuring("rating score"),
    )
    .when(|_, end| rows(end).is_some()));
    adjectives.or(graded).or(qualities.into_iter().fold(general, Parses::or).cost(2)).or(implied.cost(4))
}
