//! Every kind of plan gives the same rows on every engine.

use chrono::NaiveDate;
use vouch_data::Database;
use vouch_query::plan::{Aggregate, Function, Grain, Order, Part, Window};
use vouch_query::{Cardinality, Expr, Join, JoinOrigin, Plan, Unit, Value};

use crate::servers::{postgres_with, trino_with, try_open};
use crate::{assert_same, rows};

const TABLES: &str = r#"
CREATE TABLE shops (shop_id INTEGER, region VARCHAR);
INSERT INTO shops VALUES (1, 'north'), (2, 'south');
CREATE TABLE sales (id INTEGER, shop_id INTEGER, "order" VARCHAR, "unit price" DECIMAL(8, 2), units INTEGER,
                    sold DATE, sent TIMESTAMP, late BOOLEAN);
INSERT INTO sales VALUES
  (1, 1, 'tea', 2.50, 3, DATE '2024-01-07', TIMESTAMP '2024-01-08 12:00:00', true),
  (2, 1, 'it''s Tea', 1.25, 0, DATE '2024-01-08', TIMESTAMP '2024-01-10 06:00:00', false),
  (3, 2, 'cake', 4.00, 3, DATE '2024-03-31', NULL, false),
  (4, 2, 'cake', NULL, 1, DATE '2024-04-01', TIMESTAMP '2024-04-01 18:30:00', NULL),
  (5, NULL, NULL, -3.00, 7, DATE '2025-12-31', TIMESTAMP '2026-01-02 00:00:00', true)
"#;

fn column(name: &str) -> Expr {
    Expr::column("sales", name)
}

fn day(text: &str) -> Value {
    text.parse::<NaiveDate>().unwrap().into()
}

fn outputs(plan: Plan, expressions: impl IntoIterator<Item = Expr>) -> Plan {
    expressions.into_iter().enumerate().fold(plan, |plan, (at, expr)| plan.output(format!("v{at}"), expr, Unit::Plain))
}

/// Each plan, and the first row that it must give.
fn plans() -> Vec<(Plan, Vec<Value>)> {
    let sales = || Plan::table("sales");
    let each_row = |expressions: Vec<Expr>| outputs(sales(), expressions).ascending(column("id"));
    let (price, units, sold, item) = (column("unit price"), column("units"), column("sold"), column("order"));
    let by_item = || sales().group("item", item.clone()).output("units", units.clone().sum(), Unit::Plain);
    let in_order = vec![Order { by: sold.clone(), descending: false }];
    let to_shop = Join {
        child: "sales".into(),
        parent: "shops".into(),
        on: vec![("shop_id".into(), "shop_id".into())],
        cardinality: Cardinality::ManyToOne,
        origin: JoinOrigin::Notes,
    };
    let window = |function| units.clone().over(function, vec![], in_order.clone());
    let ranks = [Window::Rank, Window::RowNumber].map(|function| Expr::Window {
        function,
        argument: None,
        partition: vec![item.clone()],
        order: in_order.clone(),
    });
    let aggregates = [
        Expr::count_rows(),
        price.clone().count(),
        item.clone().count_distinct(),
        price.clone().sum(),
        price.clone().mean(),
        units.clone().mean(),
        sold.clone().min(),
        price.clone().max(),
        price.clone().median(),
        units.clone().aggregate(Aggregate::Quantile(0.9)),
        column("late").equals(true).indicator().mean(),
        units.clone().median().only_where(&item.clone().equals("cake")),
        units.clone().median().only_where(&units.clone().above(100)),
        units.clone().aggregate(Aggregate::StandardDeviation),
        price.clone().correlation(units.clone()),
        price.clone().aggregate(Aggregate::Slope(Box::new(units.clone()))),
    ];
    let functions = [Function::Abs, Function::Floor, Function::Round(0), Function::Ln, Function::Exp, Function::Sqrt];
    let parts = [Part::Weekday, Part::Year, Part::Quarter, Part::Month, Part::Day, Part::DayOfYear, Part::Hour];
    let grains = [Grain::Week, Grain::Day, Grain::Month, Grain::Quarter, Grain::Year];
    let big_shops = sales().filter(units.clone().above(2)).group("shop", column("shop_id"));
    let mean_units = Expr::Scalar(Box::new(outputs(sales(), [units.clone().mean()])));
    let conditions = [
        Expr::Contains(Box::new(item.clone()), "'S TE".into()),
        item.clone().one_of(["tea".into(), "cake".into()]),
        sold.clone().within(day("2024-01-08"), day("2024-04-01")),
        column("sent").at_least(day("2024-01-10")),
        Expr::Any(vec![price.clone().missing(), units.clone().equals(0)]).and(!item.clone().equals("cake")),
        units.clone().above(mean_units),
    ];
    let ints = |numbers: &[i64]| numbers.iter().map(|n| Value::Int(*n)).collect::<Vec<_>>();
    let mut first_aggregates = ints(&[5, 4, 3]);
    first_aggregates.extend([4.75.into(), 1.1875.into(), 2.8.into(), day("2024-01-07"), 4.into(), 1.875.into()]);
    first_aggregates.extend([5.4.into(), 0.5.into(), 2.into(), Value::Null]);
    vec![
        (outputs(sales(), aggregates), first_aggregates),
        (
            each_row(vec![units.clone() / 2, column("id") / units.clone(), price.clone() * -2 + 1 - units.clone()]),
            vec![1.5.into()],
        ),
        (each_row(functions.map(|function| price.clone().call(function)).into()), vec![2.5.into(), 2.into(), 3.into()]),
        (each_row(parts.map(|part| sold.clone().part(part)).into()), ints(&[7, 2024, 1, 1, 7, 7, 0])),
        (each_row(grains.map(|grain| column("sent").period(grain)).into()), vec![day("2024-01-08")]),
        (each_row(grains.map(|grain| sold.clone().period(grain)).into()), vec![day("2024-01-01")]),
        (
            each_row(vec![
                sold.clone().days_until(column("sent")),
                Expr::Call(Function::MakeDate, vec![2024.into(), column("id"), 1.into()]),
                Expr::Call(Function::Modulo, vec![units.clone(), 2.into()]),
                units.clone().call(Function::ToText),
                column("sent").call(Function::ToText).call(Function::Digits { start: 6, length: 2 }),
                units.clone().call(Function::ToNumber),
                column("sent").call(Function::ToDate),
                item.clone().call(Function::Lower).or_else("none"),
                price.clone().above(2).choose("dear", "cheap"),
            ]),
            vec![1.5.into(), day("2024-01-01"), 1.into(), "3".into()],
        ),
        (
            each_row([Window::Sum, Window::Mean, Window::Min, Window::Max, Window::Lag(1)].map(window).into()),
            ints(&[3, 3]),
        ),
        (each_row(ranks.into()), ints(&[1, 1])),
        (outputs(sales(), conditions.map(|holds| Expr::count_rows().only_where(&holds))), ints(&[1, 3, 2, 3, 1, 3])),
        (
            outputs(
                sales().filter(Expr::InPlan(Box::new(column("shop_id")), Box::new(big_shops))),
                [Expr::count_rows()],
            ),
            ints(&[4]),
        ),
        (by_item().output("share", units.clone().sum().share_of_total(), Unit::Share), vec!["cake".into(), 4.into()]),
        (by_item().descending(Expr::field("item")), vec!["tea".into()]),
        (Plan { offset: 1, ..by_item().descending(Expr::field("units")).limit(2) }, vec!["cake".into()]),
        (by_item().having(units.clone().sum().at_most(3)).descending(price.clone().max()), vec!["tea".into()]),
        (
            outputs(sales().group("units", units.clone()), [Expr::count_rows()]).ascending(Expr::count_rows()).limit(2),
            ints(&[0, 1]),
        ),
        (outputs(by_item().then(), [Expr::field("units").mean()]), vec![3.5.into()]),
        (outputs(Plan::stack(vec![by_item(), by_item().limit(1)]), [Expr::field("units").sum()]), ints(&[18])),
        (
            outputs(
                Plan { via: vec![to_shop], ..sales() }.group("region", Expr::column("shops", "region")),
                [units.clone().sum()],
            ),
            vec!["north".into(), 3.into()],
        ),
    ]
}

fn run(database: &Database, plan: &Plan) -> (String, Vec<Vec<Value>>) {
    let sql = plan.to_sql(&database.catalog()).unwrap();
    let rows = rows(database, &sql);
    (sql, rows)
}

fn agrees_with_duckdb(url: &str) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("shop.duckdb");
    duckdb::Connection::open(&file).unwrap().execute_batch(TABLES).unwrap();
    let ((embedded, _home), (server, _other_home)) =
        (try_open(file.to_str().unwrap()).unwrap(), try_open(url).unwrap());
    for (plan, first_row) in plans() {
        let (sql, want) = run(&embedded, &plan);
        assert_same(std::slice::from_ref(&first_row), &[want[0][..first_row.len()].to_vec()], &sql);
        let (sql, got) = run(&server, &plan);
        assert_same(&want, &got, &sql);
    }
}

#[test]
fn plans_mean_the_same_on_postgres() {
    agrees_with_duckdb(&postgres_with(TABLES));
}

#[test]
fn plans_mean_the_same_on_trino() {
    agrees_with_duckdb(&trino_with(TABLES));
}
