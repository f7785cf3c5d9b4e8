use itertools::Itertools;

use super::*;
use crate::{ColumnRef, FrameColumn};

const ROWS: usize = 240;

fn cycle<T: Into<Value> + Clone>(values: &[T]) -> Vec<Value> {
    values.iter().cloned().map(Into::into).cycle().take(ROWS).collect()
}

fn each(value: impl Fn(i64) -> Value) -> Vec<Value> {
    (0..ROWS as i64).map(value).collect()
}

fn assigned(name: &str, columns: Vec<(&str, Vec<Value>)>) -> Table {
    let mut table = Table { name: name.into(), ..Table::default() };
    let mut frame = Frame { table: name.into(), rows: ROWS, ..Frame::default() };
    for (column, values) in columns {
        let order =
            |a: &Value, b: &Value| a.as_f64().partial_cmp(&b.as_f64()).unwrap().then(a.to_string().cmp(&b.to_string()));
        let counted: Vec<_> =
            values.iter().cloned().sorted_by(order).dedup_with_count().map(|(n, it)| (it, n as u64)).collect();
        let labels: Vec<Value> = counted.iter().map(|(value, _)| value.clone()).collect();
        let (min, max) = (labels[0].clone(), labels[labels.len() - 1].clone());
        let common = counted.into_iter().sorted_by_key(|(_, rows)| u64::MAX - rows).collect();
        let stats = Stats { rows: ROWS as u64, distinct: labels.len() as u64, min, max, common, ..Stats::default() };
        let (ty, cells) = match values[0] {
            Value::Text(_) => {
                let codes =
                    values.iter().map(|it| labels.iter().position(|label| label == it).unwrap() as u32).collect();
                (Type::Text, Cells::Labels { codes, labels })
            }
            Value::Int(_) => (Type::Integer, Cells::Numbers(values.iter().filter_map(Value::as_f64).collect())),
            _ => (Type::Decimal, Cells::Numbers(values.iter().filter_map(Value::as_f64).collect())),
        };
        table.columns.push(Column { name: column.into(), ty, stats: Some(stats), ..Column::default() });
        frame.columns.push(FrameColumn { source: ColumnRef::new(name, column), ty, cells });
    }
    assign(&mut table, &frame);
    table
}

#[test]
fn judges_each_column_by_its_values_and_its_name() {
    for (name, values, role) in [
        ("line_id", each(|n| n.into()), Role::Identifier),
        ("order_no", each(|n| (n / 3 + 500).into()), Role::Entity),
        ("rat", each(|n| (n / 6 + 1).into()), Role::Entity),
        ("store", cycle(&[1, 2, 3]), Role::Category),
        ("zip", each(|n| (10_000 + n * 7).into()), Role::Category),
        ("fiscal_year", cycle(&[2021, 2022]), Role::TimePart),
        ("start_time", each(|n| (n / 10 * 100 + n % 60).into()), Role::TimePart),
        ("week", each(|n| (n / 2 + 100).into()), Role::Time),
        ("lead_time", each(|n| (n % 50).into()), Role::Level),
        ("calls_per_day", cycle(&[1, 2, 9]), Role::Level),
        ("night_calls", cycle(&[1, 2, 9]), Role::Amount),
        ("unit_cost", cycle(&[1.5, 2.0, 9.0]), Role::Level),
        ("total_price", cycle(&[1.5, 2.0, 9.0]), Role::Amount),
        ("refunded", cycle(&[0, 1]), Role::Outcome),
        ("previous_default", cycle(&["no", "yes"]), Role::Category),
        ("status", cycle(&["Open", "Won", "Lost"]), Role::Outcome),
        ("state", cycle(&["Ohio", "Iowa", "Utah"]), Role::Category),
        ("risk", cycle(&["Low", "High", "Medium"]), Role::OrderedCategory),
        ("currency", cycle(&["EUR"]), Role::Constant),
    ] {
        assert_eq!(assigned("t", vec![(name, values)]).columns[0].role, role, "{name}");
    }
}

#[test]
fn finds_the_event_of_a_flag_or_a_status() {
    let event = |name, values: &[&str]| assigned("t", vec![(name, cycle(values))]).columns[0].event.clone();
    assert_eq!(event("gift", &["N", "Y"]), Some("Y".into()));
    assert_eq!(event("stage", &["Lost", "Open", "Won"]), Some("Won".into()));
    assert_eq!(event("member", &["Not enrolled", "Enrolled"]), Some("Enrolled".into()));
    assert_eq!(event("side", &["left", "right"]), None);
}

#[test]
fn a_count_beside_only_categories_is_a_weight() {
    let columns = || vec![("a", cycle(&["x", "y"])), ("b", cycle(&["p", "q", "r"])), ("count", cycle(&[4, 9, 30]))];
    assert_eq!(assigned("t", columns()).columns[2].role, Role::Weight);
    let with_measure = [columns(), vec![("price", cycle(&[1.5, 2.5, 4.0]))]].concat();
    assert_eq!(assigned("t", with_measure).columns[2].role, Role::Amount);
}

#[test]
fn names_a_row_after_its_id_or_its_table() {
    assert_eq!(assigned("export", vec![("ticket_id", each(|n| n.into()))]).row_noun, "ticket");
    assert_eq!(assigned("orders", vec![("order_id", each(|n| (n / 2).into()))]).row_noun, "order line");
    assert_eq!(assigned("freight_invoices", vec![("PRO Number", each(|n| n.into()))]).row_noun, "invoice");
    assert_eq!(assigned("2024_deliveries", vec![("fee", each(|n| n.into()))]).row_noun, "delivery");
    assert_eq!(assigned("house_prices", vec![("fee", each(|n| n.into()))]).row_noun, "row");
}

#[test]
fn a_row_is_a_thing_within_a_name_or_a_person() {
    let fee = || vec![("fee", each(|n| n.into()))];
    assert_eq!(assigned("londonhouses", fee()).row_noun, "house");
    assert_eq!(assigned("nursewages", fee()).row_noun, "row");
    let traits = vec![("sex", cycle(&["F", "M"])), ("married", cycle(&["no", "yes", "no"]))];
    assert_eq!(assigned("benefits", traits.clone()).row_noun, "person");
    let prof = |n: i64| (n * n / 7 % 60).min(n % 31) + 1;
    let teachers = vec![("prof", each(|n| (prof(n) * 2).into())), ("beauty", each(|n| (prof(n) * 5 % 7).into()))];
    let taught = assigned("benefits", [traits, teachers].concat());
    assert_eq!((taught.columns[2].role, taught.row_noun.as_str()), (Role::Entity, "row"));
}

#[test]
fn codes_are_neither_measures_nor_flags() {
    let column = |name, values| assigned("t", vec![(name, values)]).columns.remove(0);
    assert_eq!(column("clinic", each(|n| (n % 12 + 1).into())).role, Role::Category);
    assert_eq!(column("school", cycle(&[9, 12, 12, 12, 12, 12, 12, 14, 16])).role, Role::Level);
    assert_eq!(column("sex", cycle(&[0, 1])).event, None);
}

#[test]
fn a_number_with_a_trait_of_its_own_stands_for_a_thing() {
    let pen = |n: i64| (n * n / 7 % 60).min(n % 31) + 1;
    let role = |name, other: &dyn Fn(i64) -> i64| {
        assigned("t", vec![(name, each(|n| (pen(n) * 2).into())), ("other", each(|n| other(pen(n)).into()))]).columns[0]
            .role
    };
    assert_eq!(role("pen", &|pen| pen * 5 % 7), Role::Entity);
    // What is computed from a number follows it in order, and a known measure stays one.
    assert_eq!(role("pen", &|pen| (pen - 10).pow(2)), Role::Level);
    assert_eq!(role("score", &|pen| pen * 5 % 7), Role::Level);
}
