//! Any table, under any spec, in every medium.

use chrono::{DateTime, NaiveDate};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use unicode_width::UnicodeWidthStr;
use vouch_evidence::{Chart, ChartKind};
use vouch_query::{Unit, Value};
use vouch_render::text::{self, Terminal};
use vouch_render::{chart, html, markdown};

use crate::charts::answered;
use crate::gallery;

const ROWS: usize = 16;
const NAMES: [&str; 6] = ["<b>a</b>", "b\x1b[31m", "列", "d", "e", "f"];

fn column() -> impl Strategy<Value = Vec<Value>> {
    let extremes = prop::sample::select(vec![0.0, -1.0, 1e-300, 1e299, -f64::MAX, f64::NAN, f64::INFINITY, 1e17]);
    let words = prop::sample::select(vec![
        "",
        "<script>",
        "\u{202e}a\x07\n",
        "東京都千代田区丸の内一丁目",
        "a long label of many words",
    ]);
    let cells = [
        (-5_i64..5).prop_map(Value::Int).boxed(),
        (-1e6..1e6).prop_map(Value::Float).boxed(),
        extremes.prop_map(Value::Float).boxed(),
        words.prop_map(Value::from).boxed(),
        (-800_000..3_000_000).prop_map(|day| NaiveDate::from_num_days_from_ce_opt(day).unwrap().into()).boxed(),
        (0_i64..200_000).prop_map(|second| DateTime::from_timestamp(second, 0).unwrap().naive_utc().into()).boxed(),
    ];
    (0..cells.len()).prop_flat_map(move |at| {
        prop::collection::vec(prop_oneof![1 => Just(Value::Null), 12 => cells[at].clone()], ROWS)
    })
}

fn kind() -> impl Strategy<Value = ChartKind> {
    use ChartKind::*;
    prop::sample::select(vec![
        Bar,
        StackedBar,
        HorizontalBar,
        Line,
        Area,
        Scatter,
        Pie,
        Histogram,
        Box,
        HeatMap,
        Waterfall,
    ])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nothing_panics_overflows_or_turns_into_markup(
        columns in prop::collection::vec(column(), NAMES.len()),
        (kind, rows, measures, is_split, width) in (kind(), 0..=ROWS, 0_usize..3, any::<bool>(), 40_usize..120),
    ) {
        let rows = (0..rows).map(|row| columns.iter().map(|column| column[row].clone()).collect());
        let evidence = gallery::evidence(&NAMES.map(|name| (name, Unit::Plain)), rows);
        let measures = if kind == ChartKind::Box { 5 } else { measures };
        let chart = Chart {
            y: NAMES[1..=measures].iter().map(|name| (*name).into()).collect(),
            series: is_split.then(|| NAMES[5].into()),
            highlight: vec!["0".into()],
            partial: vec!["1".into()],
            ..Chart::new(kind, "E1", NAMES[0], NAMES[0], "")
        };
        let run = answered(&chart, &evidence);

        let shown = text::run(&run, &Terminal { width, colour: false });
        prop_assert!(shown.lines().all(|line| line.width() <= width), "wider than {width}:\n{shown}");
        let (page, svg) = (html::fragment(&run), chart::svg(&chart, &evidence).unwrap_or_default());
        let notes = markdown::document(&run, "notes").text;
        for written in [&shown, &page, &svg, &notes] {
            prop_assert!(!written.contains(|c: char| c == '\u{202e}' || (c.is_control() && c != '\n')), "{written}");
        }
        for written in [&page, &svg, &notes] {
            prop_assert!(!written.contains("<b>") && !written.contains("<script>"));
        }
        prop_assert!(!["\"NaN", "inf\"", "MNaN", "LNaN", "\"-inf"].iter().any(|bad| svg.contains(bad)), "{svg}");
    }
}
