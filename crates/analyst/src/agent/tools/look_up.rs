//! `look_up_tables` and `look_up_values`.

use itertools::Itertools;
use serde::Deserialize;
use vouch_evidence::{Step, StepKind};
use vouch_query::plan::Function;
use vouch_query::{Expr, Plan, Table, Type, Unit, names};

use crate::agent::briefing::{self, Topic};
use crate::agent::preview;
use crate::agent::session::{Handled, Session};
use crate::profile::table_named;
use crate::{Error, Result};

const MOST_TABLES: usize = 8;
const MATCHES_FOR_EACH_WORD: usize = 3;
/// In bytes.
const ROOM: usize = 8_000;
const MOST_VALUES: u64 = 40;

#[derive(Deserialize)]
pub struct Tables {
    names: Vec<String>,
}

#[derive(Deserialize)]
pub struct Values {
    table: String,
    column: String,
    #[serde(default)]
    containing: String,
}

pub fn tables(session: &mut Session, Tables { names }: Tables) -> Result<Handled> {
    let listed = session.inquiry.analyst.database.catalog();
    let found = |name: &String| match table_named(&listed, name) {
        Ok(table) => vec![table],
        Err(_) => {
            Topic::new(name).matching(&listed).take(MATCHES_FOR_EACH_WORD).map(|table| table.name.clone()).collect()
        }
    };
    let wanted = names.iter().take(MOST_TABLES).flat_map(found).unique().take(MOST_TABLES).collect_vec();
    if wanted.is_empty() {
        return Err(Error::Request("No table or column has such a name. Try other words.".into()));
    }
    let catalog = session.inquiry.profile(&wanted)?;
    session.inquiry.step(Step::new(StepKind::LookUp, wanted.join(", ")));
    let tables = wanted.iter().filter_map(|name| catalog.table(name)).collect_vec();
    let described = briefing::describe(&catalog, &tables, &Topic::new(&names.join(" ")), ROOM);
    Ok(Handled::Idle(described.into_iter().map(|(_, text)| text).join("\n\n")))
}

pub fn values(session: &mut Session, Values { table, column, containing }: Values) -> Result<Handled> {
    session.bench.spend_query()?;
    let catalog = session.inquiry.analyst.database.catalog();
    let name = table_named(&catalog, &table)?;
    let table = catalog.table(&name).ok_or_else(|| Error::Request(format!("There is no table {name}.")))?;
    let column = column_named(table, &column)?;
    let value = Expr::column(&name, &column.name);
    let all =
        (Plan::table(&name).group(&column.name, value.clone()).output("row_count", Expr::count_rows(), Unit::Count))
            .descending(Expr::field("row_count"))
            .limit(MOST_VALUES);
    let purpose = format!("Look up the values of {}", column.name);
    let before = session.inquiry.run.evidence.iter().len();
    let text = if column.ty == Type::Text { value } else { value.call(Function::ToText) };
    let narrowed = (!containing.is_empty()).then(|| all.clone().filter(Expr::Contains(text.into(), containing)));
    let shown = match narrowed.map(|plan| session.inquiry.run_plan(&purpose, &plan)).transpose()? {
        Some(found) if found.row_count > 0 => preview::of(&found, preview::FULL),
        narrowed => {
            let shown = preview::of(&*session.inquiry.run_plan(&purpose, &all)?, preview::FULL);
            shown + narrowed.map_or("", |_| "\nNo value contains that text, so these are the most common of all.")
        }
    };
    let is_new = session.inquiry.run.evidence.iter().len() > before;
    Ok(if is_new { Handled::Progress(shown) } else { Handled::Idle(format!("You have seen these.\n{shown}")) })
}

fn column_named<'a>(table: &'a Table, name: &str) -> Result<&'a vouch_query::Column> {
    let name = name.trim_matches('"');
    let any_case = || table.columns.iter().find(|column| column.name.eq_ignore_ascii_case(name));
    table.column(name).or_else(any_case).ok_or_else(|| {
        let near = names::nearest(name, table.columns.iter().map(|column| column.name.as_str()), 3);
        let hint = if near.is_empty() { String::new() } else { format!(" The nearest are {}.", near.join(", ")) };
        Error::Request(format!("{} has no column {name}.{hint}", table.name))
    })
}
