//! `sample:shop`: an online shop's order lines, generated from a seed.
//!
//! Five stories are planted in the noise. Mobile orders come back more often, one category is growing fast, sales
//! peak before Christmas, one country's orders fell recently, and a handful of lines are far too large.

use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray, Date32Array, Float64Array, Int64Array, RecordBatch, StringArray};
use chrono::{Datelike, Days, NaiveDate};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use vouch_query::{Column, Table, Type, Unit};

use crate::Result;
use crate::engine::Embedded;

pub(super) const TABLE: &str = "shop";

const SEED: u64 = 1;
/// Two whole years and a little, so that every month can be set against the year before.
const DAYS: u64 = 800;
const ORDERS_ON_THE_FIRST_DAY: f64 = 26.0;
const GROWTH_OVER_ALL_DAYS: f64 = 0.25;
const BY_MONTH: [f64; 12] = [0.9, 0.9, 0.95, 0.95, 1.0, 0.95, 0.95, 0.95, 1.0, 1.0, 1.4, 1.6];
const BY_WEEKDAY: [f64; 7] = [1.04, 1.02, 1.0, 0.99, 0.96, 0.95, 1.04];

const COUNTRIES: [(&str, f64); 6] = [
    ("United States", 0.32),
    ("Germany", 0.22),
    ("United Kingdom", 0.18),
    ("France", 0.12),
    ("Canada", 0.09),
    ("Australia", 0.07),
];
const DEVICES: [(&str, f64); 3] = [("mobile", 0.47), ("desktop", 0.43), ("tablet", 0.1)];
const CHANNELS: [(&str, f64); 5] =
    [("search", 0.32), ("direct", 0.25), ("social", 0.18), ("email", 0.15), ("referral", 0.1)];
/// Each with its typical price, and its share of lines on the first day and on the last.
const CATEGORIES: [(&str, f64, f64, f64); 7] = [
    ("Clothing", 38.0, 0.26, 0.22),
    ("Home", 44.0, 0.2, 0.17),
    ("Electronics", 95.0, 0.15, 0.13),
    ("Beauty", 24.0, 0.15, 0.13),
    ("Sports", 48.0, 0.11, 0.095),
    ("Books", 17.0, 0.1, 0.085),
    ("Pets", 29.0, 0.03, 0.17),
];
const LINES_IN_AN_ORDER: [(usize, f64); 4] = [(1, 0.6), (2, 0.26), (3, 0.1), (4, 0.04)];
const QUANTITIES: [(i64, f64); 5] = [(1, 0.66), (2, 0.21), (3, 0.08), (4, 0.035), (5, 0.015)];
/// The standard deviation of the logarithm of a price within its category.
const PRICE_SPREAD: f64 = 0.4;
const NEW_CUSTOMER_SHARE: f64 = 0.42;
/// Customers from before the first day, so that the shop does not start with new ones alone.
const EARLIER_CUSTOMERS: usize = 4_000;

const RETURN_RATE_ON_MOBILE: f64 = 0.18;
const RETURN_RATE_ELSEWHERE: f64 = 0.105;
const FALLING_COUNTRY: &str = "Germany";
const DAYS_SINCE_THE_FALL: u64 = 100;
const SHARE_LOST_IN_THE_FALL: f64 = 0.55;
/// The days, counted back from the last, whose first line is for dozens of items.
const DAYS_WITH_A_BULK_LINE: [u64; 6] = [23, 131, 214, 352, 489, 640];

struct Line {
    order: i64,
    customer: i64,
    day: NaiveDate,
    country: &'static str,
    device: &'static str,
    channel: &'static str,
    category: &'static str,
    quantity: i64,
    cents: i64,
    returned: bool,
    new_customer: bool,
}

pub(super) fn load(engine: &mut Embedded, name: &str, today: NaiveDate) -> Result<Table> {
    let lines = lines(today);
    let whole = |cell: fn(&Line) -> i64| -> (Type, ArrayRef) {
        (Type::Integer, Arc::new(Int64Array::from_iter_values(lines.iter().map(cell))))
    };
    let money = |cents: fn(&Line) -> i64| -> (Type, ArrayRef) {
        (Type::Decimal, Arc::new(Float64Array::from_iter_values(lines.iter().map(|line| cents(line) as f64 / 100.0))))
    };
    let text = |cell: fn(&Line) -> &'static str| -> (Type, ArrayRef) {
        (Type::Text, Arc::new(StringArray::from_iter_values(lines.iter().map(cell))))
    };
    let flag = |cell: fn(&Line) -> bool| -> (Type, ArrayRef) {
        (Type::Boolean, Arc::new(BooleanArray::from(lines.iter().map(cell).collect::<Vec<_>>())))
    };
    let days: ArrayRef = Arc::new(Date32Array::from_iter_values(lines.iter().map(|line| line.day.to_epoch_days())));
    let arrays = [
        ("order_id", whole(|line| line.order)),
        ("customer_id", whole(|line| line.customer)),
        ("order_date", (Type::Date, days)),
        ("country", text(|line| line.country)),
        ("device", text(|line| line.device)),
        ("channel", text(|line| line.channel)),
        ("category", text(|line| line.category)),
        ("quantity", whole(|line| line.quantity)),
        ("unit_price", money(|line| line.cents)),
        ("revenue", money(|line| line.cents * line.quantity)),
        ("returned", flag(|line| line.returned)),
        ("new_customer", flag(|line| line.new_customer)),
    ];
    let columns: Vec<Column> = (arrays.iter())
        .map(|(name, (ty, _))| {
            let unit = if *ty == Type::Decimal { Unit::Currency("$".into()) } else { Unit::Plain };
            Column { name: (*name).into(), ty: *ty, unit, ..Column::default() }
        })
        .collect();
    engine.create(name, &columns)?;
    engine.fill(name, |append| append(RecordBatch::try_from_iter(arrays.map(|(name, (_, array))| (name, array)))?))?;
    Ok(Table { name: name.into(), columns, row_count: Some(lines.len() as u64), ..Table::default() })
}

fn lines(today: NaiveDate) -> Vec<Line> {
    let random = &mut Random::seed_from_u64(SEED);
    let mut countries: Vec<&str> = (0..EARLIER_CUSTOMERS).map(|_| pick(random, &COUNTRIES)).collect();
    let (mut lines, mut order) = (Vec::new(), 100_000);
    for days_ago in (0..DAYS).rev() {
        let (day, progress) = (today - Days::new(days_ago), 1.0 - days_ago as f64 / DAYS as f64);
        let categories =
            CATEGORIES.map(|(name, price, first, last)| ((name, price), first + (last - first) * progress));
        let first_line = lines.len();
        for _ in 0..orders_on(random, day, progress) {
            let new_customer = random.random_bool(NEW_CUSTOMER_SHARE);
            let customer = if new_customer { countries.len() } else { random.random_range(0..countries.len()) };
            let country = countries.get(customer).copied().unwrap_or_else(|| pick(random, &COUNTRIES));
            if country == FALLING_COUNTRY
                && days_ago < DAYS_SINCE_THE_FALL
                && random.random_bool(SHARE_LOST_IN_THE_FALL)
            {
                continue;
            }
            if new_customer {
                countries.push(country);
            }
            order += 1;
            let (device, channel) = (pick(random, &DEVICES), pick(random, &CHANNELS));
            let return_rate = if device == "mobile" { RETURN_RATE_ON_MOBILE } else { RETURN_RATE_ELSEWHERE };
            for _ in 0..pick(random, &LINES_IN_AN_ORDER) {
                let (category, typical_price) = pick(random, &categories);
                let dollars = typical_price * (PRICE_SPREAD * random.sample::<f64, _>(StandardNormal)).exp();
                lines.push(Line {
                    order,
                    customer: 10_001 + customer as i64,
                    day,
                    country,
                    device,
                    channel,
                    category,
                    quantity: pick(random, &QUANTITIES),
                    cents: dollars.ceil() as i64 * 100 - 1,
                    returned: random.random_bool(return_rate),
                    new_customer,
                });
            }
        }
        if let Some(line) = lines.get_mut(first_line).filter(|_| DAYS_WITH_A_BULK_LINE.contains(&days_ago)) {
            line.quantity = random.random_range(70..140);
        }
    }
    lines
}

fn orders_on(random: &mut Random, day: NaiveDate, progress: f64) -> usize {
    let calendar = BY_MONTH[day.month0() as usize] * BY_WEEKDAY[day.weekday().num_days_from_monday() as usize];
    let expected = ORDERS_ON_THE_FIRST_DAY * (1.0 + GROWTH_OVER_ALL_DAYS * progress) * calendar;
    (expected + expected.sqrt() * random.sample::<f64, _>(StandardNormal)).round().max(1.0) as usize
}

/// One of `choices`, whose shares add up to 1.
fn pick<T: Copy>(random: &mut Random, choices: &[(T, f64)]) -> T {
    let mut left: f64 = random.random();
    let chosen = choices.iter().find(|(_, share)| {
        left -= share;
        left < 0.0
    });
    chosen.unwrap_or(&choices[0]).0
}
