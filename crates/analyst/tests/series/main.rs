//! Findings over time, anomalies, faults in the data, the analyses and the report, on tables with known stories.

mod analyses;
mod findings;
mod report;

use std::fmt::Write;

use chrono::{Days, NaiveDate};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tempfile::TempDir;
use vouch_analyst::{Analyst, Explore, Options, Watch};
use vouch_evidence::{Answer, Evidence, Finding, Kind, Run, Status};

const REGIONS: [&str; 4] = ["North", "South", "East", "West"];

fn date(text: &str) -> NaiveDate {
    text.parse().unwrap()
}

#[derive(Clone)]
struct Order {
    day: NaiveDate,
    region: &'static str,
    channel: &'static str,
    revenue: f64,
    refunded: bool,
}

impl Order {
    fn is_between(&self, first: &str, last: &str) -> bool {
        (date(first)..=date(last)).contains(&self.day)
    }
}

/// Five orders a day from 2023 to 18 June 2025 with nothing in them but chance, each changed or dropped by `story`.
fn orders(mut story: impl FnMut(&mut Order, &mut StdRng) -> bool) -> Vec<Order> {
    let mut rng = StdRng::seed_from_u64(7);
    let drawn = (0..4_500).filter_map(|_| {
        let mut order = Order {
            day: date("2023-01-01") + Days::new(rng.random_range(0..900)),
            region: REGIONS[rng.random_range(0..REGIONS.len())],
            channel: ["web", "web", "web", "web", "shop", "shop", "phone"][rng.random_range(0..7)],
            revenue: (4.0 + rng.random::<f64>() + rng.random::<f64>()).exp(),
            refunded: rng.random_bool(0.1),
        };
        story(&mut order, &mut rng).then(|| Order { revenue: (order.revenue * 100.0).round() / 100.0, ..order })
    });
    drawn.collect()
}

fn revenue(orders: &[Order], first: &str, last: &str) -> f64 {
    orders.iter().filter(|order| order.is_between(first, last)).map(|order| order.revenue).sum()
}

struct Table {
    analyst: Analyst,
    _folder: TempDir,
}

impl Table {
    fn new(name: &str, header: &str, lines: impl IntoIterator<Item = String>) -> Self {
        let folder = TempDir::new().unwrap();
        let (path, mut text) = (folder.path().join(format!("{name}.csv")), format!("{header}\n"));
        lines.into_iter().for_each(|line| writeln!(text, "{line}").unwrap());
        std::fs::write(&path, text).unwrap();
        let options = Options { today: date("2025-06-18"), ..Options::new(folder.path().join("home")) };
        let analyst = Analyst::open(&[path.display().to_string()], options, &Watch::default()).unwrap();
        Self { analyst, _folder: folder }
    }

    fn of(orders: &[Order]) -> Self {
        let line = |(id, it): (usize, &Order)| {
            format!("A{id},{},{},{},{},{}", it.day, it.region, it.channel, it.revenue, it.refunded)
        };
        Self::new("orders", "order_id,order_date,region,channel,revenue,refunded", orders.iter().enumerate().map(line))
    }

    fn explore(&self) -> Run {
        self.analyst.explore(&Explore::default(), &Watch::default()).unwrap()
    }

    fn ask(&self, question: &str) -> Run {
        self.analyst.ask(question, None, &Watch::default()).unwrap()
    }

    fn report(&self, about: Option<&str>) -> Run {
        self.analyst.report(about, &Watch::default()).unwrap()
    }
}

fn finding(run: &Run, kind: Kind) -> &Finding {
    let headlines: Vec<&String> = run.findings.iter().map(|finding| &finding.headline).collect();
    run.findings.iter().find(|it| it.kind == kind).unwrap_or_else(|| panic!("no {kind:?} among {headlines:#?}"))
}

fn answer(run: &Run) -> &Answer {
    assert_eq!(run.status, Status::Done, "{:?}", run.message);
    run.answer.as_ref().unwrap()
}

fn evidence<'a>(run: &'a Run, id: &Option<String>) -> &'a Evidence {
    run.evidence.get(id.as_ref().unwrap()).unwrap()
}

#[track_caller]
fn assert_says(text: &str, words: &[&str]) {
    for words in words {
        assert!(text.contains(words), "{words:?} is not in {text:?}");
    }
}

#[track_caller]
fn assert_near(value: f64, expected: f64) {
    assert!((value - expected).abs() <= 1e-9 * expected.abs(), "{value} is not {expected}");
}
