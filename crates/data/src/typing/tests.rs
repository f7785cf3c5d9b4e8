use chrono::{NaiveDate, NaiveDateTime};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::form::{Form, Scalar};
use super::*;
use crate::DateOrder;

fn number(text: &str, mark: DecimalMark) -> Option<f64> {
    Form::Number(mark).read(Cell::Text(text)).map(|parsed| parsed.value.as_f64())
}

fn moment(text: &str, order: DateOrder) -> Option<NaiveDateTime> {
    let (Scalar::Narrow(micros) | Scalar::Instant(micros)) = Form::Moment(order).read(Cell::Text(text))?.value else {
        return None;
    };
    chrono::DateTime::from_timestamp_micros(micros).map(|at| at.naive_utc())
}

#[test]
fn reads_numbers_as_people_write_them() {
    let with_points = [
        ("-.5", -0.5),
        ("+7", 7.0),
        ("1,234,567.25", 1_234_567.25),
        ("12,34,567", 1_234_567.0),
        ("1'234.50", 1_234.5),
        ("($10.00)", -10.0),
        ("-$3", -3.0),
        ("$-3", -3.0),
        ("3.5-", -3.5),
        ("−2", -2.0),
        ("12.5 %", 12.5),
        ("USD 5", 5.0),
        ("5 kg", 5.0),
        ("1.5E3", 1_500.0),
        ("1e-05", 0.000_01),
        ("１２．５", 12.5),
        ("0.12345678901234567", 0.123_456_789_012_345_66),
    ];
    for (text, expected) in with_points {
        assert_eq!(number(text, DecimalMark::Point), Some(expected), "{text}");
    }
    for (text, expected) in [("1.234,5", 1_234.5), ("1\u{a0}234,5 €", 1_234.5), ("-0,75", -0.75)] {
        assert_eq!(number(text, DecimalMark::Comma), Some(expected), "{text}");
    }
}

#[test]
fn codes_are_not_numbers() {
    let codes = [
        "007",
        "12E3",
        "1234567890123456",
        "+4915112345678",
        "1,23",
        "1,2345",
        "0,123",
        "1.2.3",
        "5m",
        "1990s",
        "65+",
        "1-2",
        "(-3)",
        "1e+999",
    ];
    for text in codes {
        assert_eq!(number(text, DecimalMark::Point), None, "{text}");
    }
}

#[test]
fn reads_the_usual_spellings_of_a_date() {
    let days = [
        "2024-02-01",
        "2024/2/1",
        "01.02.2024",
        "1/2/24",
        "1 Feb 2024",
        "01-Feb-24",
        "01FEB2024",
        "February 1st, 2024",
        "Thu, 01 Feb 2024",
        "1. Februar 2024",
        "2024年2月1日",
        "2024-02",
        "Feb 2024",
    ];
    for text in days {
        assert_eq!(moment(text, DateOrder::DayFirst), "2024-02-01T00:00:00".parse().ok(), "{text}");
    }
    let moments =
        ["2024-02-01T13:05:00Z", "2/1/2024 1:05 PM", "2024-02-01 15:05:00+02:00", "2024-02-01T08:05:00.000000001-0500"];
    for text in moments {
        assert_eq!(moment(text, DateOrder::MonthFirst), "2024-02-01T13:05:00".parse().ok(), "{text}");
    }
    for text in ["2023-02-29", "1.2.10", "2024-02-01 25:00", "2024-02-01 10:00 EST", "5551-12-11", "May", "12-34"] {
        assert_eq!(moment(text, DateOrder::DayFirst), None, "{text}");
    }
}

#[test]
fn a_month_with_a_short_year_is_a_date_only_under_a_heading_of_months() {
    let cells = ["Dec-23", "Jan-24", "Feb '24"].map(Cell::Text);
    let read_under = |name: &str| {
        let heading = Heading::named(name);
        let survey = Survey::of(&heading, &cells, |at| at.to_string());
        decide(&[(heading, survey)], Conventions::default()).remove(0).ty
    };
    assert_eq!(
        [read_under("Billing Month"), read_under("birthday")],
        [vouch_query::Type::Date, vouch_query::Type::Text]
    );
    let [short, long] = [(Form::ShortMonth, "Jan-24"), (Form::Moment(DateOrder::DayFirst), "2024-01-01")]
        .map(|(form, text)| form.read(Cell::Text(text)).map(|parsed| parsed.value));
    assert_eq!(short, long);
}

#[test]
fn two_years_are_no_month_and_a_version_is_no_number() {
    let type_of = |name: &str, cells: &[&str]| {
        let (heading, cells) = (Heading::named(name), cells.iter().map(|it| Cell::Text(it)).collect::<Vec<_>>());
        let survey = Survey::of(&heading, &cells, |at| at.to_string());
        decide(&[(heading, survey)], Conventions::default()).remove(0).ty
    };
    assert_eq!(
        [type_of("when", &["2008/09", "2009/10"]), type_of("season", &["2009-10"])],
        [vouch_query::Type::Text; 2]
    );
    assert_eq!(type_of("App Version", &["4.9", "4.10"]), vouch_query::Type::Text);
    assert_eq!(type_of("YEAR_MONTH", &["202212", "202301"]), vouch_query::Type::Date);
    assert_eq!(type_of("sales this month", &["202212", "202399"]), vouch_query::Type::Integer);
    for months in [&["2009-10", "2009-11"][..], &["2009-10"], &["2009M10", "2009-M11"]] {
        assert_eq!(type_of("when", months), vouch_query::Type::Date, "{months:?}");
    }
}

fn awkward_cell() -> impl Strategy<Value = String> {
    prop_oneof![
        r"-?[0-9]{1,4}([.,][0-9]{1,3}){0,2}",
        r"[$€(]?[0-9]{1,2}[%)-]?",
        r"[0-2]?[0-9]/[0-2]?[0-9]/20(24)?( 1[0-9]:00)?",
        r"(NA|NULL|-|true|DE|45000|20240131|)",
        r"\PC{0,6}",
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_plain_number_is_the_float_that_rust_reads(text in r"-?[1-9][0-9]{0,8}\.[0-9]{1,12}") {
        prop_assert_eq!(number(&text, DecimalMark::Point), text.parse().ok());
    }

    #[test]
    fn a_date_survives_each_spelling(days in 0..29_000, pattern in prop::sample::select(vec!["%F", "%d/%m/%Y", "%-d.%-m.%Y", "%d-%b-%y", "%A, %B %-d, %Y"])) {
        let day = NaiveDate::from_epoch_days(days).unwrap();
        prop_assert_eq!(moment(&day.format(pattern).to_string(), DateOrder::DayFirst).map(|at| at.date()), Some(day));
    }

    /// Loading starts again until every block converts, so it ends only if this holds.
    #[test]
    fn every_block_that_was_surveyed_converts(
        blocks in prop::collection::vec(prop::collection::vec(awkward_cell(), 0..3), 1..3),
        name in prop::sample::select(vec!["amount", "date", "code"]),
    ) {
        let heading = Heading::named(name);
        let blocks: Vec<Vec<Cell>> = blocks.iter().map(|block| block.iter().map(|text| Cell::Text(text)).collect()).collect();
        let mut survey = Survey::default();
        for cells in &blocks {
            survey.merge(Survey::of(&heading, cells, |_| String::new()));
        }
        let readings = decide(&[(heading, survey)], Conventions::default());
        prop_assert!(blocks.iter().all(|cells| convert(&readings[0], cells).is_some()));
    }
}
