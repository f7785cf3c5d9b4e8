//! A database's tables, comments and keys, in two queries however many there are.

use std::collections::HashMap;

use tokio_postgres::types::Type as Wire;
use vouch_query::{Cardinality, Catalog, Column, Dialect, Join, JoinOrigin, Table, Type, Value};

use super::{Postgres, type_of};
use crate::server::Rows;
use crate::{Limits, Result};

pub(super) fn read(server: &Postgres, limits: &Limits) -> Result<Catalog> {
    let mut catalog = Catalog { dialect: Dialect::Postgres, ..Catalog::default() };
    let (mut places, mut names) = (HashMap::new(), HashMap::new());
    let comment = |cell: &Value| cell.as_str().map(str::to_owned);

    for row in Rows::of(server, include_str!("columns.sql"), limits)? {
        let [Value::Int(id), schema, table, Value::Bool(visible), Value::Int(rows), of_table, rest @ ..] = &row[..]
        else {
            continue;
        };
        let [number, name, Value::Int(wire), Value::Bool(is_text), of_column] = rest else { continue };
        let place = *places.entry(*id).or_insert_with(|| {
            catalog.tables.push(Table {
                name: if *visible { table.to_string() } else { format!("{schema}.{table}") },
                path: vec![schema.to_string(), table.to_string()],
                row_count: u64::try_from(*rows).ok().filter(|rows| *rows > 0),
                meaning: comment(of_table),
                ..Table::default()
            });
            catalog.tables.len() - 1
        });
        let known = Wire::from_oid(*wire as u32).map(|wire| type_of(&wire));
        let ty = known.unwrap_or(if *is_text { Type::Text } else { Type::Other });
        let column = Column { name: name.to_string(), ty, meaning: comment(of_column), ..Column::default() };
        catalog.tables[place].columns.push(column);
        names.insert((*id, number.to_string()), name.to_string());
    }

    // None for a table or a column that is not listed, and for a key on an expression.
    let key = |id: &Value, numbers: &Value| -> Option<(usize, Vec<String>)> {
        let Value::Int(id) = id else { return None };
        let columns = numbers.as_str()?.split(' ').map(|number| names.get(&(*id, number.to_owned())).cloned());
        Some((*places.get(id)?, columns.collect::<Option<_>>()?))
    };
    for row in Rows::of(server, include_str!("keys.sql"), limits)? {
        let Some((child, own)) = key(&row[0], &row[1]) else { continue };
        if row[2].is_null() {
            catalog.tables[child].keys.push(own);
        } else if let Some((parent, theirs)) = key(&row[2], &row[3]) {
            let (child, parent) = (&catalog.tables[child], &catalog.tables[parent]);
            let unique = child.keys.iter().any(|key| key.iter().all(|column| own.contains(column)));
            catalog.joins.push(Join {
                child: child.name.clone(),
                parent: parent.name.clone(),
                on: own.into_iter().zip(theirs).collect(),
                cardinality: if unique { Cardinality::OneToOne } else { Cardinality::ManyToOne },
                origin: JoinOrigin::Declared,
            });
        }
    }
    Ok(catalog)
}
