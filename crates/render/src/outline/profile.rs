//! A profile: each table's columns, how the tables join, and what a model would see.

use itertools::Itertools;
use vouch_evidence::numbers;
use vouch_query::{Catalog, Column, Join, JoinOrigin, Mask, Role, Stats, Type, Unit, Value};

use super::{Block, Item, Parts, Prose, Table};
use crate::plain::{clean, counted};

/// More common values than this no longer fit on a line.
const MOST_COMMON: usize = 3;
/// The characters shown of one value of a text column.
const LONGEST_VALUE: usize = 28;

pub fn add<'a>(parts: &mut Parts<'a>, catalog: &'a Catalog) {
    let (profiled, listed): (Vec<_>, Vec<_>) = catalog.tables.iter().partition(|table| table.is_profiled());
    for table in profiled {
        let rows: Vec<_> = table.columns.iter().map(row).collect();
        let columns = Table::of_text(&["Column", "Type", "Role", "Missing", "Values"], &rows);
        let meanings = table.columns.iter().filter_map(|column| {
            Some(Item::new(Prose::plain(&format!("{}: {}", column.name, column.meaning.as_ref()?))))
        });
        let meaning = Block::Paragraph(Prose::plain(table.meaning.as_deref().unwrap_or_default()));
        parts.add(
            &table.name,
            [Block::Aside(size(table)), meaning, Block::table(columns), Block::List(meanings.collect())],
        );
    }
    if !listed.is_empty() {
        let count = |rows: Option<u64>| rows.map(|rows| numbers::grouped(rows as f64, 0)).unwrap_or_default();
        let rows = listed.iter().map(|t| vec![t.name.clone(), t.columns.len().to_string(), count(t.row_count)]);
        parts.add("Tables", [Block::table(Table::of_text(&["Table", "Columns", "Rows"], &rows.collect_vec()))]);
    }
    parts
        .add("Joins", [Block::List(catalog.joins.iter().map(|join| Item::new(Prose::plain(&joined(join)))).collect())]);
    let metrics = catalog.metrics.iter().map(|metric| {
        Item::new(Prose::plain(&format!("{} = {}", metric.name, metric.sql)))
            .detail(metric.meaning.as_deref().map(Prose::plain))
    });
    parts.add("Metrics", [Block::List(metrics.collect())]);
    parts.add("What a model would see", seen_by_a_model(catalog));
}

fn size(table: &vouch_query::Table) -> String {
    let mut facts = Vec::from_iter(table.row_count.map(|rows| counted(rows, "row")));
    facts.push(counted(table.columns.len(), "column"));
    if !["", "row"].contains(&table.row_noun.as_str()) {
        facts.push(format!("one row for each {}", table.row_noun));
    }
    let sample = table.columns.iter().filter_map(|column| column.stats.as_ref()).find(|stats| stats.sampled);
    facts.extend(sample.map(|stats| format!("values from a sample of {}", counted(stats.rows, "row"))));
    clean(&facts.join(" · "))
}

fn row(column: &Column) -> Vec<String> {
    let ty = match column.ty {
        Type::Boolean => "boolean",
        Type::Integer => "integer",
        Type::Decimal => "decimal",
        Type::Text => "text",
        Type::Date => "date",
        Type::Timestamp => "timestamp",
        Type::Time => "time",
        Type::Other => "other",
    };
    let role = match column.role {
        Role::Identifier => "identifier",
        Role::Entity => "entity",
        Role::Category => "category",
        Role::OrderedCategory => "ordered",
        Role::Outcome => "outcome",
        Role::Amount => "amount",
        Role::Level => "level",
        Role::Time => "time",
        Role::TimePart => "time part",
        Role::Weight => "weight",
        Role::Text => "text",
        Role::Constant => "constant",
    };
    let stats = column.stats.as_ref();
    let missing = stats.filter(|stats| stats.missing > 0).map(|stats| share(stats.missing, stats.rows));
    let values = stats.map(|stats| values(column, stats)).unwrap_or_default();
    vec![column.name.clone(), ty.into(), role.into(), missing.unwrap_or_default(), values]
}

fn share(part: u64, whole: u64) -> String {
    match part as f64 / whole.max(1) as f64 {
        ..0.001 => "<0.1%".into(),
        share => numbers::in_prose(share, &Unit::Share),
    }
}

/// A range for what is measured, the common values for what is named.
fn values(column: &Column, stats: &Stats) -> String {
    let distinct = counted(stats.distinct, "value");
    let is_measure = matches!(column.role, Role::Amount | Role::Level | Role::Weight);
    let written = |value: &Value| match value {
        Value::Text(text) if text.chars().count() > LONGEST_VALUE => {
            text.chars().take(LONGEST_VALUE - 1).chain(['…']).collect()
        }
        _ if is_measure => numbers::cell_in_prose(value, &column.unit),
        _ => value.to_string(),
    };
    let range = format!("{} to {}", written(&stats.min), written(&stats.max));
    let common = stats.common.iter().take(MOST_COMMON);
    match (column.mask, column.role) {
        _ if stats.missing == stats.rows => "none".into(),
        (Some(mask), _) => format!("{distinct}, masked: {}", masked(mask)),
        (_, Role::Constant) => format!("always {}", written(stats.common.first().map_or(&stats.min, |top| &top.0))),
        _ if is_measure && !stats.min.is_null() => match stats.median {
            Some(median) => format!("{range}, median {}", numbers::in_prose(median, &column.unit)),
            None => range,
        },
        (_, Role::Time | Role::TimePart) if column.ty != Type::Text && !stats.min.is_null() => range,
        _ if stats.common.is_empty() && stats.min.is_null() => distinct,
        _ if stats.common.is_empty() => format!("{distinct}, {range}"),
        (_, Role::Identifier | Role::Entity | Role::Text) => {
            format!("{distinct}, such as {}", written(&stats.common[0].0))
        }
        _ => {
            let shares =
                common.map(|(value, count)| format!("{} {}", written(value), share(*count, stats.rows))).join(", ");
            if stats.distinct > MOST_COMMON as u64 { format!("{distinct}: {shares}, …") } else { shares }
        }
    }
}

fn masked(mask: Mask) -> &'static str {
    match mask {
        Mask::Email => "e-mail addresses",
        Mask::Phone => "phone numbers",
        Mask::Address => "street or IP addresses",
        Mask::NationalId => "identity numbers",
        Mask::Card => "card numbers",
        Mask::BankAccount => "bank accounts",
        Mask::Secret => "secrets",
        Mask::FreeText => "personal details inside text",
        Mask::Requested => "named in the notes file",
    }
}

fn joined(join: &Join) -> String {
    let (child, parent): (Vec<&str>, Vec<&str>) = join.on.iter().map(|(c, p)| (c.as_str(), p.as_str())).unzip();
    let origin = match join.origin {
        JoinOrigin::Declared => "",
        JoinOrigin::Inferred => " (inferred)",
        JoinOrigin::Notes => " (from the notes file)",
    };
    format!("{}.{} → {}.{}{origin}", join.child, child.join("+"), join.parent, parent.join("+"))
}

fn seen_by_a_model(catalog: &Catalog) -> [Block<'_>; 2] {
    let columns = catalog.tables.iter().flat_map(|table| table.columns.iter().map(move |column| (table, column)));
    let hidden = columns.filter_map(|(table, column)| {
        let name =
            if catalog.tables.len() > 1 { format!("{}.{}", table.name, column.name) } else { column.name.clone() };
        let example = column.stats.iter().flat_map(|stats| &stats.common).next();
        let example = example.filter(|_| column.mask != Some(Mask::FreeText));
        let example = example.map(|(value, _)| format!(", seen as {value}")).unwrap_or_default();
        Some(Item::new(Prose::plain(&format!("{name}: {}{example}", masked(column.mask?)))))
    });
    let hidden: Vec<Item> = hidden.collect();
    let masks = if hidden.is_empty() { "No column is masked." } else { "These columns are masked first:" };
    let seen = format!(
        "Nothing, unless you name one. It then sees this profile and the results of its own queries, with any \
         people's names in them. {masks}"
    );
    [Block::Paragraph(Prose::plain(&seen)), Block::List(hidden)]
}
