//! What one row of a table is.

use super::hints::{ANY_PERSON, ENTITY, ID, LISTED, MONEY, NO_ROW_NOUN, PERSON, PERSONAL, PRICE};
use crate::names::{self, WordList};
use crate::plan::Grain;
use crate::{Column, Role, Table};

/// Documents whose rows are called lines.
const WITH_LINES: WordList = WordList("order invoice receipt basket");

/// A column of these that never repeats says what the rows are.
const NAMED: WordList = WordList(
    "country state county city town district school college university hospital company firm airline team store brand \
     species breed film movie book song newspaper",
);

/// `PRO number` and `distinct_id` identify a row, and do not say what it is.
const OF_CODES: WordList = WordList("distinct confirmation conf reference ref external internal pro inc seq");

/// What follows the noun in a file's name.
const FILLER: WordList = WordList("data export extract report list log table raw clean final all full sample copy new");

/// A longer word in a name is several.
const LONGEST_NOUN: usize = 12;

pub(super) fn of(table: &Table) -> String {
    if table.with_role(Role::Weight).next().is_some() {
        return "case".into();
    }
    let repeated: Vec<String> = table.with_role(Role::Entity).filter_map(thing_named_by).collect();
    let lines = repeated.iter().filter(|thing| WITH_LINES.has(thing)).min().map(|thing| format!("{thing} line"));
    let mut identified: Vec<String> = table.with_role(Role::Identifier).filter_map(thing_named_by).collect();
    identified.sort_by_key(|thing| (!ENTITY.has(thing), thing.clone()));
    let own_name = names::singular(&names::terms(&table.name).join(" "));
    let by_id = identified.iter().find(|thing| own_name.ends_with(*thing)).or(identified.first()).cloned();
    // A flight's number comes round again on other flights, where a customer's id stays with one customer.
    let has_repeated_id = |noun: &String| {
        table.with_role(Role::Entity).any(|it| it.name.len() > noun.len() && thing_named_by(it).as_ref() == Some(noun))
    };
    let by_name = from_table_name(table).filter(|noun| !has_repeated_id(noun));
    let is_known = |noun: &String| ENTITY.has(noun) || LISTED.has(noun) || PERSON.has(noun);
    let is_personal = is_personal(table);
    let by_name = by_name.filter(|noun| is_known(noun) || !is_personal || table.with_role(Role::Time).next().is_some());
    let by_id = by_id.filter(|noun| by_name.is_none() || !OF_CODES.has(noun));
    let by_type =
        table.columns.iter().any(|it| names::terms(&it.name) == ["transaction", "type"]).then(|| "transaction".into());
    let noun = by_id.or(lines).or(by_type).or_else(|| period(table)).or(by_name).or_else(|| person(table, &repeated));
    let noun = noun.or_else(|| (is_personal && repeated.is_empty()).then(|| "person".into()));
    // Where each teacher has several rows, a row is not a person.
    let people_repeat = table.with_role(Role::Entity).any(|it| ANY_PERSON.has_any(&names::words(&it.name)));
    noun.filter(|noun| noun != "person" || !people_repeat).unwrap_or_else(|| "row".into())
}

fn is_personal(table: &Table) -> bool {
    let has = |words: &&WordList| table.columns.iter().any(|column| words.has_any(&names::terms(&column.name)));
    PERSONAL.iter().filter(has).count() >= 2 && table.with_role(Role::Time).next().is_none()
}

/// `order` for `order_id`, and for `order` itself.
fn thing_named_by(column: &Column) -> Option<String> {
    match &names::terms(&column.name)[..] {
        [only] if only != "name" && ENTITY.has(only) => Some(only.clone()),
        [only] if column.role == Role::Identifier && column.mask.is_none() && NAMED.has(only) => Some(only.clone()),
        [thing @ .., noun, id]
            if ID.has(id)
                && (noun.len() > 3 || (noun.len() == 3 && !noun.ends_with('s')))
                && !WordList("row sys serial unique source phone record line tracking").has(noun) =>
        {
            Some([thing, std::slice::from_ref(noun)].concat().join(" "))
        }
        _ => None,
    }
}

/// The last plural in the name, unless it is what the table measures: `q1_orders`, but not `house_prices`.
fn from_table_name(table: &Table) -> Option<String> {
    let terms = names::terms(table.name.rsplit('.').next()?.trim_end_matches(|c: char| c.is_ascii_digit()));
    let plural = terms.iter().rev().find(|term| is_plural_noun(term))?;
    let noun = names::singular(plural);
    // A word before another name is as likely to say where the file came from.
    let is_filler = |term: &String| FILLER.has(term) || !term.chars().all(char::is_alphabetic);
    let is_last = terms.iter().rev().find(|term| !is_filler(term)) == Some(plural);
    if !is_last && ![LISTED, ENTITY, PERSON, MONEY].iter().any(|list| list.has(&noun)) {
        return None;
    }
    // Words that are run together: `londonhouses`.
    let mut endings = (2..noun.len()).filter_map(|at| noun.get(at..)).filter(|_| noun.len() > 7);
    let noun = match endings
        .find(|end| (end.len() > 3 || *end == "car") && [LISTED, ENTITY, PRICE].iter().any(|list| list.has(end)))
    {
        Some(end) => end.to_owned(),
        None if noun.len() > LONGEST_NOUN => return None,
        None => noun,
    };
    let is_measured = table.columns.iter().any(|column| {
        let name = names::singular(&names::spoken(&column.name));
        let name = name.strip_prefix("total ").unwrap_or(&name).to_owned();
        let is_part = name == noun || (name.len() > 3 && (noun.starts_with(&name) || noun.ends_with(&name)));
        is_part && !matches!(column.role, Role::Identifier | Role::Entity)
    });
    let is_figure = noun.ends_with("rate")
        || noun.ends_with("rating")
        || (noun.ends_with("sale") && noun != "sale")
        || PRICE.has(&noun);
    let is_figure = is_figure || (MONEY.has(&noun) && !WordList("payment expense refund donation bill").has(&noun));
    (!is_measured && !is_figure && !NO_ROW_NOUN.has(plural)).then_some(noun)
}

/// A short word that ends like a plural is as likely a name or an abbreviation.
fn is_plural_noun(term: &str) -> bool {
    let is_long = term.len() > 4 && names::is_plural(term) && term.chars().all(char::is_alphabetic);
    is_long || WordList("cars jobs apps bugs pets bids runs").has(term)
}

/// A table with one row for each day, week or month.
fn period(table: &Table) -> Option<String> {
    table.with_role(Role::Time).find_map(|column| {
        let stats = column.stats.as_ref().filter(|stats| stats.distinct == stats.rows && stats.rows > 5)?;
        let span = stats.max.as_timestamp()? - stats.min.as_timestamp()?;
        let step = span.num_days() as f64 / (stats.rows - 1) as f64;
        // Trading days leave out weekends.
        let fits =
            |grain: &Grain| (0.97..if *grain == Grain::Day { 1.5 } else { 1.03 }).contains(&(step / grain.days()));
        Grain::ALL
            .into_iter()
            .find(fits)
            .filter(|_| span.num_seconds() % 3600 == 0)
            .map(|grain| grain.name().to_owned())
    })
}

/// With no dates, a table that describes a kind of person has a row for each.
fn person(table: &Table, repeated: &[String]) -> Option<String> {
    if table.with_role(Role::Time).next().is_some() {
        return None;
    }
    // A flag `student` says that some rows are not.
    let terms = table
        .columns
        .iter()
        .filter(|it| it.event.is_none() || it.role == Role::Outcome)
        .flat_map(|column| names::terms(&column.name));
    let people = terms.filter_map(|term| match term.as_str() {
        "churn" | "churned" => Some("customer".to_owned()),
        "attrition" => Some("employee".to_owned()),
        _ => PERSON.has(&term).then_some(term),
    });
    people.filter(|noun| !repeated.contains(noun)).min()
}
