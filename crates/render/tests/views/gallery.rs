//! Every kind of chart, on ordinary data and on awkward data.

use chrono::{Days, Months, NaiveDate};
use vouch_evidence::{Chart, ChartKind, Evidence};
use vouch_query::{Type, Unit, Value};

pub fn evidence(columns: &[(&str, Unit)], rows: impl IntoIterator<Item = Vec<Value>>) -> Evidence {
    let rows: Vec<Vec<Value>> = rows.into_iter().collect();
    let is_date = |at: usize| rows.iter().any(|row| matches!(row[at], Value::Date(_)));
    Evidence {
        id: "E1".into(),
        purpose: "Compare the groups".into(),
        columns: columns.iter().map(|(name, _)| (*name).into()).collect(),
        types: (0..columns.len()).map(|at| if is_date(at) { Type::Date } else { Type::Text }).collect(),
        units: columns.iter().map(|(_, unit)| unit.clone()).collect(),
        row_count: rows.len() as u64,
        rows,
        ..Evidence::default()
    }
}

/// A number from 0 to 1 that looks random.
fn noise(seed: usize) -> f64 {
    ((seed as f64 * 12.9898).sin() * 43_758.545).rem_euclid(1.0)
}

fn month(at: usize) -> Value {
    (NaiveDate::from_ymd_opt(2023, 1, 1).unwrap() + Months::new(at as u32)).into()
}

const FRUIT: [&str; 6] = ["Apples", "Pears", "Plums", "Quinces", "Figs", "Cherries"];
const LONG: &str = "Hand-finished walnut writing desk with two drawers and a brass lamp";

/// Its first column is `x`, its last is `y`, and one between them is the series.
fn case(
    kind: ChartKind,
    title: &str,
    columns: &[(&str, Unit)],
    rows: impl IntoIterator<Item = Vec<Value>>,
) -> (Chart, Evidence) {
    let mut chart = Chart::new(kind, "E1", title, columns[0].0, columns[columns.len() - 1].0);
    chart.series = (columns.len() == 3).then(|| columns[1].0.into());
    (chart, evidence(columns, rows))
}

fn with(mut case: (Chart, Evidence), change: impl FnOnce(&mut Chart)) -> (Chart, Evidence) {
    change(&mut case.0);
    case
}

pub fn charts() -> Vec<(Chart, Evidence)> {
    use ChartKind::*;
    let plain = |name| (name, Unit::Plain);
    let money = || ("takings", Unit::Currency("$".into()));
    let by_fruit = |value: fn(usize) -> f64| (0..6).map(move |at| vec![FRUIT[at].into(), value(at).into()]);
    let by_month_and_fruit = |months: usize, fruits: usize| {
        let value = |at: usize, fruit: usize| 9e3 * (1.0 + fruit as f64 + noise(at * 31 + fruit)) + 400.0 * at as f64;
        let name = |fruit: usize| FRUIT.get(fruit).map_or(format!("Berry {fruit}"), |name| (*name).into());
        (0..months * fruits)
            .map(move |n| vec![month(n / fruits), name(n % fruits).into(), value(n / fruits, n % fruits).into()])
    };
    let series = || [plain("month"), plain("fruit"), money()];
    let by_stall = |stalls: usize| {
        (0..stalls * 6).map(|n| {
            vec![format!("Market stall {}", n / 6 + 1).into(), FRUIT[n % 6].into(), (noise(n) * 0.3 - 0.08).into()]
        })
    };
    let spread = ["fruit", "least", "lower", "median", "upper", "most"].map(plain);
    let five = |at: usize| {
        [0.0, 40.0, 55.0, 75.0, if at == 2 { 9e3 } else { 130.0 }]
            .map(|step| Value::from(20.0 + step * (0.5 + noise(at))))
    };
    let day = |at: usize| NaiveDate::from_ymd_opt(1998, 1, 1).unwrap() + Days::new(at as u64);
    vec![
        with(
            case(
                Bar,
                "One group picked out",
                &[plain("fruit"), ("spoilage_rate", Unit::Share)],
                by_fruit(|at| 0.04 + noise(at) / 5.0),
            ),
            |chart| {
                chart.highlight = vec!["Plums".into()];
            },
        ),
        case(Bar, "Negative values", &[plain("fruit"), money()], by_fruit(|at| noise(at + 3) * 7e4 - 2.5e4)),
        case(
            Bar,
            "Long labels",
            &[plain("item"), money()],
            (0..5).map(|at| vec![LONG[..LONG.len() - at * 13].into(), (9e6 / (at + 1) as f64 - 2.5e6).into()]),
        ),
        case(
            HorizontalBar,
            "Two hundred categories",
            &[plain("town"), ("visits", Unit::Count)],
            (1..=200).map(|at| vec![format!("Town {at}").into(), (90_000 / at).into()]),
        ),
        case(Bar, "Grouped bars", &series(), by_month_and_fruit(4, 3)),
        with(case(StackedBar, "Stacked bars", &series(), by_month_and_fruit(18, 4)), |chart| {
            chart.partial = vec![month(17).to_string()]
        }),
        case(
            StackedBar,
            "Stacked, with negative parts",
            &[plain("stall"), plain("fruit"), ("margin", Unit::Share)],
            by_stall(12),
        ),
        with(
            case(
                Line,
                "A gap, a peak and a partial month",
                &[plain("month"), money()],
                (0..30).filter(|at| !(9..13).contains(at)).map(|at| {
                    vec![month(at), (1e5 + 3e3 * at as f64 + 3e4 * noise(at) + if at == 22 { 9e4 } else { 0.0 }).into()]
                }),
            ),
            |chart| (chart.highlight, chart.partial) = (vec![month(22).to_string()], vec![month(29).to_string()]),
        ),
        case(Line, "Several lines", &series(), by_month_and_fruit(24, 4)),
        with(case(Line, "One line among many", &series(), by_month_and_fruit(24, 14)), |chart| {
            chart.highlight = vec!["Figs".into()]
        }),
        case(
            Line,
            "Ten thousand days",
            &[plain("day"), ("level", Unit::Named("cm".into()))],
            (0..10_000).map(|at| vec![day(at).into(), ((at as f64 / 580.0).sin() * 40.0 + noise(at) * 15.0).into()]),
        ),
        with(
            case(
                Area,
                "Two measures in different units",
                &[plain("month"), money(), ("spoilage_rate", Unit::Share)],
                (0..12).map(|at| vec![month(at), (2e6 + 1e6 * noise(at)).into(), (0.1 + noise(at + 40) / 20.0).into()]),
            ),
            |chart| (chart.series, chart.y) = (None, vec!["takings".into(), "spoilage_rate".into()]),
        ),
        case(
            Scatter,
            "A few points",
            &[("weight", Unit::Named("kg".into())), money()],
            (0..60).map(|at| vec![(noise(at) * 5.0).into(), (noise(at) * 90.0 + noise(at + 99) * 40.0).into()]),
        ),
        case(
            Scatter,
            "Ten thousand points",
            &[plain("weight"), plain("fruit"), money()],
            (0..10_000).map(|at| {
                let weight = noise(at) + noise(at + 7) + (at % 3) as f64;
                vec![
                    weight.into(),
                    FRUIT[at % 3].into(),
                    (weight * 300.0 * (1.0 + noise(at + 13) * noise(at + 17))).into(),
                ]
            }),
        ),
        case(Pie, "Parts of a whole", &[plain("fruit"), money()], by_fruit(|at| 8e5 / (at + 1) as f64)),
        case(
            Histogram,
            "A distribution",
            &[("wait", Unit::Named("minutes".into())), ("calls", Unit::Count)],
            (0..24).map(|at| {
                vec![(at * 5 - 10).into(), ((4e3 * f64::from(at) * (-f64::from(at) / 3.5).exp()) as i64).into()]
            }),
        ),
        with(
            case(
                Box,
                "Spread by group",
                &spread,
                (0..6).map(|at| [FRUIT[at].into()].into_iter().chain(five(at)).collect()),
            ),
            |chart| {
                chart.y = spread[1..].iter().map(|(name, _)| (*name).into()).collect();
            },
        ),
        case(HeatMap, "A grid of two keys", &[plain("stall"), plain("fruit"), ("margin", Unit::Share)], by_stall(9)),
        case(HeatMap, "A grid over time", &series(), by_month_and_fruit(30, 6)),
        waterfall(),
    ]
}

pub fn waterfall() -> (Chart, Evidence) {
    let parts = [-24_000, -9_500, -1_200, 300, 4_100, 12_700];
    let rows = FRUIT.into_iter().zip(parts).map(|(fruit, part)| vec![fruit.into(), part.into(), (-17_600).into()]);
    let columns = [("fruit", Unit::Plain), ("part", Unit::Count), ("whole", Unit::Count)];
    with(case(ChartKind::Waterfall, "The parts of a change", &columns, rows), |chart| {
        (chart.y, chart.series) = (vec!["part".into(), "whole".into()], None);
    })
}
