//! From a plain question to a query plan. Nothing here touches an engine or does I/O.

/// Questions worth asking of the profiled tables, each of which the parser can answer.
pub fn suggestions(_catalog: &vouch_query::Catalog, _today: chrono::NaiveDate) -> Vec<String> {
    Vec::new()
}
