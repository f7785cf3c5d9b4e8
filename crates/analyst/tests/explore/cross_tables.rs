//! Tables with one row for each mix of a few categories, as statistical offices publish.

use super::hypotheses::supposing;
use super::*;

const YEARS: usize = 10;
const REGIONS: [&str; 6] = ["Ayrshire", "Bute", "Clare", "Devon", "Essex", "Fife"];
const PURPOSES: [(&str, f64); 3] = [("Holiday", 6.0), ("Business", 2.5), ("Study", 1.5)];

/// One more region, with its trips from those of all the others.
type Extra<'a> = (&'a str, &'a dyn Fn(f64, &mut StdRng) -> f64);

fn trips(extra: Option<Extra>) -> Sheet {
    let (regions, mut sum) = (REGIONS.len() + usize::from(extra.is_some()), 0.0);
    sheet(YEARS * PURPOSES.len() * regions, 1, |random, at| {
        let (region, (purpose, size), year) = (at % regions, PURPOSES[at / regions % 3], at / regions / 3);
        let (name, trips) = match extra.filter(|_| region == REGIONS.len()) {
            Some((name, of_sum)) => (name, of_sum(std::mem::take(&mut sum), random).round()),
            None => {
                let trips = 1_000.0 * size * (1.0 + 0.05 * year as f64) * (1.0 + 0.02 * noise(random));
                sum += trips.round();
                (REGIONS[region], trips.round())
            }
        };
        row! { "year": 2010 + year, "region": name, "purpose": purpose, "trips": trips }
    })
}

#[test]
fn amounts_are_told_as_totals_and_shares() {
    let table = trips(None);
    let run = explore(&table);
    assert!(found(&run, Kind::Concentration, &["trips", "purpose"]).headline.starts_with("Holiday accounts for 60% "));
    let first_year: f64 = table.0.iter().filter(|row| row[0] == "2010").map(|row| row[3].parse::<f64>().unwrap()).sum();
    let headline = found(&run, Kind::Trend, &["trips", "year"]).headline.replace(',', "");
    assert!(headline.starts_with("Trips rose") && headline.contains(&format!("{first_year} in 2010")), "{headline}");
}

#[test]
fn a_row_for_the_whole_is_left_out_whatever_its_name() {
    let clean = explore(&trips(None));
    let wholes: [Extra; 3] = [
        ("Britannia", &|sum, _| sum),
        ("Albion", &|sum, random| sum + random.random_range(-2.0..2.0)),
        ("All regions", &|sum, random| sum * random.random_range(1.1..1.4)),
    ];
    for whole in wholes {
        let run = explore(&trips(Some(whole)));
        assert!(
            run.notes.iter().any(|note| note.starts_with(&format!("Left out the rows where region is {}", whole.0)))
        );
        assert_eq!(headlines(&run).len(), headlines(&clean).len(), "{:#?}", headlines(&run));
        assert!(headlines(&run).iter().all(|it| !it.contains(whole.0)));
    }
}

#[test]
fn a_member_as_large_as_all_the_others_stays() {
    let run = explore(&trips(Some(("London", &|sum, random| sum * (1.0 + 0.01 * noise(random))))));
    assert!(run.notes.iter().all(|note| !note.starts_with("Left out")), "{:?}", run.notes);
    assert_eq!(found(&run, Kind::Concentration, &["trips", "region"]).values, ["London"]);
}

#[test]
fn places_are_compared_by_the_rate_and_named_by_their_name() {
    let run = explore(&sheet(YEARS * REGIONS.len(), 2, |random, at| {
        let (region, people) = (at % REGIONS.len(), 1.0 + (at % REGIONS.len()) as f64);
        let rate = if region == 0 { 90.0 } else { 60.0 } + 3.0 * noise(random);
        row! {
            "year": 2010 + at / REGIONS.len(), "region_code": format!("R{region}"), "region": REGIONS[region],
            "deaths": (rate * people).round(), "adjusted_death_rate": cents(rate),
        }
    }));
    assert_eq!(found(&run, Kind::Gap, &["adjusted_death_rate", "region"]).values, ["Ayrshire"]);
}

#[test]
fn years_are_known_by_their_values() {
    let run = explore(&sheet(600, 3, |random, _| {
        let year = random.random_range(0..12);
        row! { "jahr": 2012 + year, "depot": pick(random, &DEPOTS), "price": cents(50.0 + f64::from(year) + 4.0 * noise(random)) }
    }));
    assert_eq!(headlines(&run).len(), 1, "{:#?}", headlines(&run));
    found(&run, Kind::Trend, &["price", "jahr"]);
}

#[test]
fn a_control_group_that_is_half_by_design_stays() {
    let run = explore(&sheet(90, 4, |random, at| {
        let (arm, share) = [("A", 0.5), ("B", 0.25), ("C", 0.25)][at % 3];
        let day = NaiveDate::from_ymd_opt(2024, 1, 1).unwrap() + Days::new(at as u64 / 3);
        row! { "day": day, "arm": arm, "users": (1e6 * share + 500.0 * noise(random)).round() }
    }));
    assert!(run.notes.iter().all(|note| !note.starts_with("Left out")), "{:?}", run.notes);
}

#[test]
fn a_change_is_judged_by_the_usual_step_between_periods() {
    let run = supposing(&[("travel", &trips(None))], "total trips have risen since 2010");
    assert_eq!(run.hypotheses[0].outcome, Outcome::Supported, "{}", run.findings[0].explanation);
    let run = supposing(&[("travel", &trips(None))], "Study has grown over time");
    assert_eq!(run.hypotheses[0].outcome, Outcome::Supported, "{:?}", run.reading);
}

const CONTINENTS: [&str; 3] = ["Africa", "Asia (excl. China)", "High income"];

/// Countries, each in one of three groups, then the groups, then the world with what belongs to no country.
fn atlas(countries: usize, years: usize) -> Sheet {
    let (members, mut sums) = (countries + CONTINENTS.len() + 1, [0.0; 3]);
    sheet(years * members, 5, |random, at| {
        let (member, year) = (at % members, at / members);
        let (name, value) = match member.checked_sub(countries) {
            None => {
                let value = (100.0 + member as f64) * (1.0 + 0.02 * year as f64) * (1.0 + 0.01 * noise(random));
                sums[member % 3] += value;
                (if member == 0 { "South Africa".into() } else { format!("Land {member}") }, value)
            }
            Some(3) => ("World".into(), 1.03 * std::mem::take(&mut sums).iter().sum::<f64>()),
            Some(group) => (CONTINENTS[group].to_owned(), sums[group]),
        };
        row! { "country": name, "year": 1900 + year, "exports": cents(value) }
    })
}

#[test]
fn subtotals_are_left_out_with_the_whole_in_a_small_table_and_in_a_sample() {
    for (countries, years) in [(12, 20), (300, 100)] {
        let table = atlas(countries, years);
        let run = explore(&table);
        let note = "Left out the rows where country is World or a subtotal such as Africa";
        assert!(run.notes.iter().any(|it| it.starts_with(note)), "{:?}", run.notes);
        let first_year: f64 = table.0[1..=countries].iter().map(|row| row[2].parse::<f64>().unwrap()).sum();
        let headline = found(&run, Kind::Trend, &["exports", "year"]).headline.replace(',', "");
        assert!(headline.contains(&format!("{first_year:.0} in 1900")), "{headline}");
    }
}

#[test]
fn subtotals_that_a_hypothesis_names_are_compared() {
    let run = supposing(&[("trade", &atlas(12, 20))], "World has higher exports than Africa");
    assert_eq!(run.hypotheses[0].outcome, Outcome::Supported, "{:?}", run.reading);
}

#[test]
fn leaving_out_one_member_does_not_let_the_totals_in() {
    let table = atlas(12, 20);
    let run = supposing(&[("trade", &table)], "total exports excluding South Africa are higher in 1919 than in 1900");
    let first_year: f64 = table.0[2..=12].iter().map(|row| row[2].parse::<f64>().unwrap()).sum();
    let headline = run.findings[0].headline.replace(',', "");
    assert!(headline.contains(&format!("{first_year:.0} for 1900")), "{headline}");
}

#[test]
fn a_hypothesis_cannot_leave_out_a_subtotal_whose_members_are_unknown() {
    let run = supposing(&[("trade", &atlas(12, 20))], "total exports excluding Africa are higher in 1919 than in 1900");
    assert!(run.findings.is_empty(), "{:?}", headlines(&run));
    assert!(run.message.as_ref().is_some_and(|it| it.starts_with("Africa sums up other rows")), "{:?}", run.message);
}

#[test]
fn rows_that_only_belong_to_the_world_or_a_continent_stay() {
    let run = explore(&sheet(2_000, 6, |random, _| {
        let focus = match random.random_range(0..30) {
            0 => "World".into(),
            group @ 1..=3 => CONTINENTS[group - 1].into(),
            country => format!("Land {country}"),
        };
        row! { "focus": focus, "year": random.random_range(2015..2025), "assets": cents(random.random_range(1.0..900.0)) }
    }));
    assert!(run.notes.iter().all(|note| !note.starts_with("Left out")), "{:?}", run.notes);
}
