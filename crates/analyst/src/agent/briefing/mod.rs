//! The description of the data that a model starts from, condensed to a fixed size however large the schema is.

mod relevance;
mod table;

use itertools::Itertools;
use vouch_query::{Catalog, Dialect, Table};

use super::preview::within;
use crate::Result;
use crate::inquiry::Inquiry;
pub use relevance::Topic;
pub use table::Detail;

/// In bytes. With the instructions and the tools, a first request then stays under 8,000 tokens.
const ROOM: usize = 12_000;
/// A schema of up to this many tables is described whole, as a question's words often miss the table that it needs.
const SMALL_SCHEMA: usize = 30;
/// Of a larger schema. Each costs a read of the table.
const MOST_RELEVANT: usize = 10;
const MOST_EXAMPLES: usize = 4;

pub struct Briefing {
    pub text: String,
    /// Every table is described in full, so there is nothing to look up.
    pub is_whole: bool,
}

/// Describes `first`, and then the tables that bear most on `subject`. `context` is the model's, in tokens.
pub fn brief(inquiry: &Inquiry, subject: &str, first: &[String], context: usize) -> Result<Briefing> {
    // A token holds about three bytes, so this leaves two thirds of a small context for the work.
    let room = ROOM.min(context);
    let (topic, listed) = (Topic::new(subject), inquiry.analyst.database.catalog());
    let ranked = topic.ranked(&listed);
    let most = if listed.tables.len() <= SMALL_SCHEMA { SMALL_SCHEMA } else { MOST_RELEVANT };
    let order = first.iter().chain(ranked.iter().map(|table| &table.name)).unique().cloned().collect_vec();
    let catalog = inquiry.profile(&order[..most.min(order.len())])?;
    let chosen = order.iter().take(most).filter_map(|name| catalog.table(name)).collect_vec();

    let mut parts = vec![setting(inquiry)];
    let notes = notes(&catalog, &topic, room / 5);
    let for_names = if chosen.len() < order.len() { room / 8 } else { 0 };
    let quoted = within(chosen.iter().flat_map(|table| table::quoted_values(table, &topic)), room / 20).join("; ");
    let mut tables = describe(&catalog, &chosen, &topic, room.saturating_sub(notes.len() + quoted.len() + for_names));
    let is_whole = tables.len() == order.len() && tables.iter().all(|(detail, _)| *detail == Detail::Full);
    if is_whole {
        // In an order that no question changes, so that a provider can cache it.
        tables.sort_by(|(_, a), (_, b)| a.cmp(b));
    }
    let others = &order[tables.len().min(order.len())..];
    parts.extend(tables.into_iter().map(|(_, text)| text));
    if !others.is_empty() {
        let named = within(others.iter().cloned(), room / 10);
        let more = if named.len() < others.len() {
            format!(" and {} more", others.len() - named.len())
        } else {
            String::new()
        };
        parts.push(format!("Other tables, which look_up_tables describes: {}{more}.", named.join(", ")));
    }
    parts.extend((!notes.is_empty()).then_some(notes));
    parts.extend((!quoted.is_empty()).then(|| format!("Values that the request may mean: {quoted}")));
    Ok(Briefing { text: parts.join("\n\n"), is_whole })
}

pub fn setting(inquiry: &Inquiry) -> String {
    let dialect = match inquiry.analyst.database.catalog().dialect {
        Dialect::DuckDb => "DuckDB, where / is true division",
        Dialect::Postgres => "PostgreSQL, where / between integers truncates",
        Dialect::Trino => "Trino, where / between integers truncates",
    };
    format!("Today is {}. The SQL dialect is {dialect}.", inquiry.analyst.options.today.format("%A %Y-%m-%d"))
}

/// The leading tables that fit in `room` bytes. Naming every column of many comes before showing the values of few.
pub fn describe(catalog: &Catalog, tables: &[&Table], topic: &Topic, room: usize) -> Vec<(Detail, String)> {
    let bare = tables.iter().map(|table| table::describe(catalog, table, topic, Detail::Names, room / 2));
    let mut described = within(bare, room).into_iter().map(|text| (Detail::Names, text)).collect_vec();
    let mut spare = room.saturating_sub(described.iter().map(|(_, text)| text.len() + 2).sum());
    for detail in [Detail::Brief, Detail::Full] {
        for (table, current) in tables.iter().zip(&mut described) {
            let fuller = table::describe(catalog, table, topic, detail, usize::MAX);
            if let Some(left) = (spare + current.1.len()).checked_sub(fuller.len()) {
                (spare, *current) = (left, (detail, fuller));
            }
        }
    }
    described
}

/// The user's own metrics and approved queries, the most relevant first.
pub fn notes(catalog: &Catalog, topic: &Topic, room: usize) -> String {
    let metrics = catalog.metrics.iter().map(|metric| {
        let names = [&metric.name].into_iter().chain(&metric.synonyms).join(" or ");
        let meaning = metric.meaning.as_ref().map(|meaning| format!(" ({meaning})")).unwrap_or_default();
        format!("The user defines {names} as {} on {}{meaning}.", metric.sql, metric.table)
    });
    let examples = catalog.examples.iter().map(|example| {
        format!(
            "The user approved this query for \"{}\": {}",
            example.question,
            example.sql.split_whitespace().join(" ")
        )
    });
    let by_relevance = |text: &String| std::cmp::Reverse(topic.shared_words(text));
    let examples = examples.sorted_by_cached_key(by_relevance).take(MOST_EXAMPLES);
    let notes = metrics.chain(examples).filter(|text| text.len() < room).sorted_by_cached_key(by_relevance);
    within(notes, room).join("\n")
}
