//! A lead with no place in the list is told in a clause of a finding that shares its story.

use super::*;

/// Express parcels cost more. `second` gives another column from whether a parcel is one.
fn fees(name: &str, second: impl Fn(&mut StdRng, f64) -> f64) -> Sheet {
    sheet(1_200, 1, |random, _| {
        let is_express = random.random_bool(0.4);
        let (lift, service) = (f64::from(is_express), if is_express { "express" } else { "economy" });
        let mut row = row! { "service": service, "fee": cents(30.0 + 12.0 * lift + 4.0 * noise(random)) };
        row.push((name.into(), cents(second(random, lift))));
        row
    })
}

fn first(sheet: &Sheet) -> Run {
    explore_all(&[("parcels", sheet)], &Explore { top: 1, ..Explore::default() })
}

#[test]
fn a_second_measure_of_the_same_group_has_its_figures_its_test_and_its_question() {
    let run = first(&fees("rating", |random, lift| 50.0 + 16.0 * lift + 8.0 * noise(random)));
    let finding = found(&run, Kind::Gap, &["fee", "service", "rating"]);
    assert!(finding.headline.ends_with(" is higher too."), "{}", finding.headline);
    assert_eq!(finding.values, ["express"]);
    assert!(finding.test.as_ref().unwrap().contains(". For "));
    let hypothesis = &run.hypotheses[finding.hypothesis.unwrap()];
    assert_eq!((run.hypotheses.len(), hypothesis.questions.len()), (1, 2));
    let cited = finding.claims.iter().flat_map(|claim| claim.figures()).map(|it| &it.evidence).unique();
    assert_eq!(cited.sorted().collect_vec(), hypothesis.evidence.iter().sorted().collect_vec());
}

#[test]
fn a_measure_that_goes_the_other_way_names_its_group_again() {
    let run = first(&fees("humidity", |random, lift| 50.0 - 16.0 * lift + 8.0 * noise(random)));
    let headline = &found(&run, Kind::Gap, &["fee", "service", "humidity"]).headline;
    assert!(headline.ends_with("; average humidity is lower where service is express."), "{headline}");
}

/// A rating follows distance and height. `shared` is how far height follows distance.
fn with_two_drivers(shared: f64) -> Sheet {
    sheet(1_200, 2, |random, _| {
        let distance = noise(random);
        let height = shared * distance + noise(random);
        let rating = 60.0 + 8.0 * distance + 4.0 * height + 6.0 * noise(random);
        row! { "distance": cents(50.0 + 9.0 * distance), "height": cents(40.0 + 5.0 * height), "rating": cents(rating) }
    })
}

#[test]
fn a_second_driver_is_told_only_if_it_goes_with_the_first() {
    let run = first(&with_two_drivers(0.7));
    let headline = &found(&run, Kind::Relation, &["rating", "distance", "height"]).headline;
    assert!(headline.ends_with(", and also rises with height."), "{headline}");
    found(&first(&with_two_drivers(0.0)), Kind::Relation, &["rating", "distance"]);
}

#[test]
fn a_lead_with_a_place_of_its_own_is_not_told_twice() {
    let run = explore(&with_two_drivers(0.7));
    found(&run, Kind::Relation, &["rating", "distance"]);
    found(&run, Kind::Relation, &["rating", "height"]);
}

#[test]
fn a_second_clause_does_not_tell_an_earlier_finding_again() {
    let sheet = sheet(1_200, 3, |random, _| {
        let warmth = noise(random);
        let is_express = warmth + noise(random) > 0.0;
        let rating = 60.0 + 6.0 * warmth + 8.0 * f64::from(is_express) + 6.0 * noise(random);
        row! {
            "high_temperature": cents(20.0 + 5.0 * warmth), "low_temperature": cents(9.0 + 4.0 * warmth + 2.8 * noise(random)),
            "service": if is_express { "express" } else { "economy" }, "rating": cents(rating),
        }
    });
    let run = explore_all(&[("parcels", &sheet)], &Explore { top: 2, ..Explore::default() });
    found(&run, Kind::Relation, &["rating", "high_temperature"]);
    assert!(headlines(&run).iter().all(|it| !it.contains("rises with")), "{:#?}", headlines(&run));
}

#[test]
fn a_trend_may_tell_a_related_one() {
    let run = first(&sheet(1_200, 4, |random, at| {
        let (year, shared) = (at % 12, noise(random));
        let fee = 30.0 + year as f64 + 2.0 * shared + 3.0 * noise(random);
        let rating = 80.0 - 0.8 * year as f64 - 2.0 * shared + 3.0 * noise(random);
        row! { "year": 2010 + year, "fee": cents(fee), "rating": cents(rating) }
    }));
    let finding = found(&run, Kind::Trend, &["fee", "year", "rating"]);
    assert!(finding.headline.contains(", while average "), "{}", finding.headline);
    let told = format!("{} {}", finding.headline, finding.explanation);
    assert!(told.contains("fee rose ") && told.contains("rating fell "), "{told}");
}
