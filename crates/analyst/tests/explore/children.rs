//! How many children a row has, or whether it has any, as a measure and as a group.

use super::hypotheses::supposing;
use super::*;

const ACCOUNTS: usize = 900;
const DAYS: u64 = 900;

/// Accounts raise tickets for as long as they stay. Whether they leave depends on nothing.
fn accounts_and_tickets(tickets_a_year: impl Fn(&str) -> f64) -> [Sheet; 2] {
    let day = |days: u64| NaiveDate::from_ymd_opt(2023, 1, 1).unwrap() + Days::new(days);
    let mut raised = Vec::new();
    let accounts = sheet(ACCOUNTS, 1, |random, at| {
        let (start, plan) = (random.random_range(0..DAYS), pick(random, &["basic", "basic", "basic", "guided"]));
        let end = (start + random.random_range(1..1_500)).min(DAYS);
        raised.extend((start..end).filter(|_| random.random_bool(tickets_a_year(plan) / 365.0)).map(|on| (at, on)));
        row! {
            "account_id": at + 1, "created_at": day(start), "plan": plan, "depot": pick(random, &DEPOTS),
            "status": if end < DAYS { "churned" } else { "active" },
            "churned_on": if end < DAYS { day(end).to_string() } else { String::new() },
        }
    });
    let tickets = sheet(raised.len(), 2, |random, at| {
        row! { "ticket_id": at + 1, "account_id": raised[at].0 + 1, "opened_at": day(raised[at].1), "service": pick(random, &SERVICES) }
    });
    [accounts, tickets]
}

fn orders_and_returns() -> [Sheet; 2] {
    let mut returned = Vec::new();
    let orders = sheet(2_000, 3, |random, at| {
        let depot = pick(random, &DEPOTS);
        returned.extend(random.random_bool(if depot == "Cork" { 0.3 } else { 0.1 }).then_some(at));
        row! { "order_id": at + 1, "depot": depot, "total": cents(50.0 + 5.0 * noise(random)) }
    });
    let returns = sheet(returned.len(), 4, |random, at| {
        row! { "return_id": at + 1, "order_id": returned[at] + 1, "reason": pick(random, &["size", "colour"]) }
    });
    [orders, returns]
}

#[test]
fn a_row_in_a_table_of_returns_gives_a_return_rate() {
    let [orders, returns] = orders_and_returns();
    let run = explore_all(&[("orders", &orders), ("returns", &returns)], &Explore::default());
    let cork = orders.0.iter().filter(|row| row[1] == "Cork").map(|row| &row[0]).collect_vec();
    let share = returns.0.iter().filter(|row| cork.contains(&&row[1])).count() as f64 / cork.len() as f64;
    let headline = &found(&run, Kind::Gap, &["order_id", "depot"]).headline;
    assert!(headline.starts_with(&format!("The return rate is {:.0}% ", 100.0 * share)), "{headline}");
}

#[test]
fn parents_with_no_children_count_in_the_average() {
    let [accounts, tickets] = accounts_and_tickets(|plan| if plan == "guided" { 4.0 } else { 2.0 });
    let sheets = [("accounts", &accounts), ("tickets", &tickets)];
    let run = explore_all(&sheets, &Explore::default());
    assert!(found(&run, Kind::Gap, &["account_id", "plan"]).headline.starts_with("The number of tickets per account"));

    // Basic accounts have more tickets in all, as there are three times as many of them.
    let run = supposing(&sheets, "basic accounts raise more tickets than guided accounts");
    assert_eq!(run.hypotheses[0].outcome, Outcome::Contradicted);
    let basic = accounts.0.iter().filter(|row| row[2] == "basic").map(|row| &row[0]).collect_vec();
    let each = tickets.0.iter().filter(|row| basic.contains(&&row[1])).count() as f64 / basic.len() as f64;
    let evidence = run.evidence.get(&run.findings[0].chart.as_ref().unwrap().evidence).unwrap();
    assert!((evidence.rows[0][1].as_f64().unwrap() - each).abs() < 1e-9, "{}", run.findings[0].headline);
}

#[test]
fn time_alone_is_no_finding() {
    let [accounts, tickets] = accounts_and_tickets(|_| 6.0);
    let sheets = [("accounts", &accounts), ("tickets", &tickets)];
    let run = explore_all(&sheets, &Explore::default());
    assert!(
        headlines(&run).iter().all(|it| !it.contains("churn") && !it.contains("per account")),
        "{:#?}",
        headlines(&run)
    );

    let run = supposing(&sheets, "accounts with no tickets are more likely to churn");
    assert!(run.reading.unwrap().contains("for those with no tickets against"));

    let run = supposing(&sheets, "churned accounts have fewer tickets");
    assert!(run.findings[0].explanation.contains("how long each has had"), "{}", run.findings[0].explanation);
}

#[test]
fn a_goal_may_name_the_children() {
    let [orders, returns] = orders_and_returns();
    let request = Explore { goal: Some("reduce returns".into()), ..Explore::default() };
    let run = explore_all(&[("orders", &orders), ("returns", &returns)], &request);
    assert!(run.reading.unwrap().starts_with("Read the goal as: what affects the return rate."));
}

#[test]
fn an_event_with_a_date_of_its_own_is_counted_by_that_date() {
    let [accounts, _] = accounts_and_tickets(|_| 1.0);
    let run = supposing(&[("accounts", &accounts)], "churn rose in 2024");
    let churned_in = |year: &str| accounts.0.iter().filter(|row| row[5].starts_with(year)).count();
    let figures = format!("is {} for 2024, against {} for 2023.", churned_in("2024"), churned_in("2023"));
    assert!(run.findings[0].headline.ends_with(&figures), "{}", run.findings[0].headline);
}
