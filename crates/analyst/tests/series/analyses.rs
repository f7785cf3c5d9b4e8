use chrono::Datelike;
use vouch_evidence::ChartKind;

use super::*;

fn sum(evidence: &Evidence, column: &str) -> f64 {
    (0..evidence.rows.len()).filter_map(|row| evidence.number(row, column)).sum()
}

fn west_closes_in_march() -> Vec<Order> {
    orders(|order, _| order.region != "West" || !order.is_between("2025-03-01", "2025-03-31"))
}

#[test]
fn a_trend_gives_its_growth_and_marks_the_partial_month() {
    let orders =
        orders(|order, rng| rng.random_bool(0.3 + (order.day - date("2023-01-01")).num_days() as f64 / 1_300.0));
    let run = Table::of(&orders).ask("What is the revenue trend?");
    let answer = answer(&run);
    assert_says(&answer.text, &["The trend is up", "June 2025 is only partly covered"]);
    assert_near(answer.claims[0].figures()[1].value.as_f64().unwrap(), revenue(&orders, "2023-01-01", "2023-12-31"));
    assert_eq!(answer.chart.as_ref().unwrap().partial, ["2025-06-01"]);
    assert_eq!(evidence(&run, &answer.table).rows.len(), 30);
}

#[test]
fn chance_alone_is_no_trend_and_no_anomaly() {
    let table = Table::of(&orders(|_, _| true));
    assert_says(&answer(&table.ask("What is the revenue trend?")).text, &["There is no clear trend"]);
    let run = table.ask("Are there any abnormal orders?");
    assert_says(&answer(&run).text, &["There are no anomalies"]);
    assert_eq!(answer(&run).table, None);
}

#[test]
fn the_parts_of_a_fall_add_up_to_it_by_group_and_by_cause() {
    let orders = west_closes_in_march();
    let fall = revenue(&orders, "2025-03-01", "2025-03-31") - revenue(&orders, "2025-02-01", "2025-02-28");
    let run = Table::of(&orders).ask("Why did revenue change in March 2025?");
    let answer = answer(&run);
    assert_says(&answer.text, &["Revenue fell", "By region, West"]);
    assert_eq!(answer.chart.as_ref().unwrap().kind, ChartKind::Waterfall);
    assert_near(sum(evidence(&run, &answer.table), "part of the change"), fall);
    assert_near(evidence(&run, &answer.table).number(0, &answer.chart.as_ref().unwrap().y[1]).unwrap(), fall);
    let causes = evidence(&run, &answer.sections[0].table);
    assert_near(["from volume", "from mix", "from rate"].iter().map(|part| sum(causes, part)).sum(), fall);
}

#[test]
fn a_mean_that_moves_with_the_mix_alone_is_put_down_to_the_mix() {
    let orders = orders(|order, _| {
        order.channel = if order.is_between("2025-03-01", "2025-03-31") && order.day.day() % 2 == 0 {
            "phone"
        } else {
            order.channel
        };
        order.revenue = if order.channel == "phone" { 20.5 } else { 100.5 };
        true
    });
    let run = Table::of(&orders).ask("Why did average revenue fall in March 2025?");
    let parts = evidence(&run, &answer(&run).table);
    assert_eq!(parts.columns[0], "channel");
    assert!(sum(parts, "from mix") < -20.0 && sum(parts, "from rate").abs() < 1e-9, "{parts:?}");
}

#[test]
fn a_wrong_premise_is_corrected_and_a_period_without_data_is_declined() {
    let table = Table::of(&west_closes_in_march());
    assert_says(&answer(&table.ask("Why did revenue fall in April 2025?")).text, &["Revenue did not fall: it rose"]);
    let run = table.ask("Why did revenue fall in 2019?");
    assert_eq!(run.status, Status::Unanswerable);
    assert_says(&run.message.unwrap(), &["1 January 2023 to 18 June 2025"]);
}

#[test]
fn outliers_are_listed_with_what_they_share() {
    let mut left = 9;
    let run = Table::of(&orders(|order, _| {
        if order.channel == "phone" && left > 0 {
            (order.revenue, left) = (order.revenue * 60.0, left - 1);
        }
        true
    }))
    .ask("Are there any abnormal orders?");
    let answer = answer(&run);
    assert_says(&answer.text, &["There are 9 orders", "where the median is", "channel is phone for 100%", "unproven"]);
    assert_eq!(evidence(&run, &answer.table).rows.len(), 9);
}

#[test]
fn a_trend_of_means_does_not_start_from_a_few_rows() {
    // The first year has two rows, and the seven after it have all the others.
    let days = [0, 200].into_iter().chain((0..1_000).map(|at| 366 + at * 2_556 / 1_000));
    let lines = days.map(|day| format!("{},{}", date("2016-01-01") + Days::new(day), 50 + day / 100 + day % 7));
    let run = Table::new("reviews", "sent_on,rating", lines).ask("What is the trend in average rating by year?");
    let text = &answer(&run).text;
    assert!(text.contains("The trend is up") && !text.contains(" in 2016 "), "{text}");
}
