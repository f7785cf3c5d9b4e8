//! What a finding calls the rows and the parents of a table among several.

use super::*;

fn couriers() -> Sheet {
    sheet(30, 1, |_, at| {
        let name = if at < 12 { "Sam Lee".into() } else { format!("Courier {at}") };
        row! { "courier_id": at + 1, "name": name, "fleet": if at % 5 == 0 { "van" } else { "bike" } }
    })
}

fn trips() -> Sheet {
    sheet(1_500, 2, |random, at| {
        let courier = random.random_range(0..30);
        let cost = 20.0 + noise(random) + 5.0 * f64::from(courier < 12);
        row! { "trip_id": at + 1, "courier_id": courier + 1, "cost": cents(cost) }
    })
}

#[test]
fn parents_who_share_a_name_are_not_one() {
    let run = explore_all(&[("couriers", &couriers()), ("trips", &trips())], &Explore::default());
    assert!(!run.findings.is_empty());
    assert!(headlines(&run).iter().all(|it| !it.contains("Sam Lee")), "{:#?}", headlines(&run));
}

#[test]
fn rows_that_each_have_a_parent_to_themselves_keep_their_own_name() {
    let claims = sheet(600, 3, |random, at| {
        let cause = if random.random_bool(0.7) { "theft" } else { pick(random, &["rain", "fire", "flood", "loss"]) };
        row! { "trip_id": 2 * at + 1, "cause": cause }
    });
    let request = Explore { tables: vec!["complaints".into()], ..Explore::default() };
    let run = explore_all(&[("trips", &trips()), ("complaints", &claims)], &request);
    assert!(found(&run, Kind::Concentration, &["cause"]).headline.ends_with("of all complaints."));
}
