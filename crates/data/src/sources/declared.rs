//! The keys that a database file declares, carried over to the catalog.

use foldhash::HashMap;
use itertools::Itertools;
use vouch_query::{Cardinality, Catalog, Join, JoinOrigin, Table};

#[derive(Default)]
pub(super) struct Declared {
    pub keys: Vec<Vec<String>>,
    pub foreign_keys: Vec<ForeignKey>,
}

pub(super) struct ForeignKey {
    pub columns: Vec<String>,
    pub parent: String,
    pub parent_columns: Vec<String>,
}

/// `tables` has, for each table of one database, its name there, its place in the catalog and what it declares.
///
/// A schema may spell a name in another case, or refer to what is gone or is no key. Such a reference is no join.
pub(super) fn apply(catalog: &mut Catalog, tables: &[(String, usize, Declared)]) {
    for (_, place, declared) in tables {
        let table = &mut catalog.tables[*place];
        table.keys = declared.keys.iter().filter_map(|key| spelled(table, key)).unique().collect();
    }
    let places: HashMap<String, usize> = tables.iter().map(|(name, place, _)| (name.to_lowercase(), *place)).collect();
    for (_, place, declared) in tables {
        let joins = declared.foreign_keys.iter().filter_map(|key| {
            let (child, parent) = (&catalog.tables[*place], &catalog.tables[*places.get(&key.parent.to_lowercase())?]);
            let (columns, parent_columns) = (spelled(child, &key.columns)?, spelled(parent, &key.parent_columns)?);
            let has_key = |table: &Table, columns: &[String]| {
                table.keys.iter().any(|key| key.iter().all(|part| columns.contains(part)))
            };
            (has_key(parent, &parent_columns) && columns.len() == parent_columns.len()).then(|| Join {
                child: child.name.clone(),
                parent: parent.name.clone(),
                cardinality: if has_key(child, &columns) { Cardinality::OneToOne } else { Cardinality::ManyToOne },
                on: columns.into_iter().zip(parent_columns).collect(),
                origin: JoinOrigin::Declared,
            })
        });
        catalog.joins.extend(joins.collect_vec());
    }
}

fn spelled(table: &Table, names: &[String]) -> Option<Vec<String>> {
    let find = |name: &String| table.columns.iter().find(|column| column.name.eq_ignore_ascii_case(name.trim()));
    names
        .iter()
        .map(|name| Some(find(name)?.name.clone()))
        .collect::<Option<Vec<_>>>()
        .filter(|names| !names.is_empty())
}
