//! `replay` and `check`, on files.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use tempfile::TempDir;
use vouch_analyst::{Analyst, Options, Watch};
use vouch_evidence::{Change, Run, Verdict};

const ORDERS: &str = "\
order_date,region,category,sales,profit,quantity
2023-02-10,West,Toys,1200,300,4
2023-05-14,East,Toys,800,100,2
2023-08-21,South,Garden,500,-50,1
2023-11-03,West,Garden,1500,450,5
2024-01-17,East,Books,900,180,3
2024-03-25,West,Books,2100,520,7
2024-06-30,South,Toys,700,70,2
2024-09-12,East,Garden,1300,260,4
2024-10-08,West,Toys,2400,600,8
2024-12-19,South,Books,600,-30,4
";

fn open(folder: &Path, name: &str, content: &str) -> Analyst {
    let path = folder.join(name);
    fs::write(&path, content).unwrap();
    Analyst::open(&[path.display().to_string()], Options::new(folder.join("home")), &Watch::default()).unwrap()
}

fn ask(folder: &Path, question: &str) -> Run {
    open(folder, "orders.csv", ORDERS).ask(question, None, &Watch::default()).unwrap()
}

fn changes(folder: &Path, earlier: &Run, name: &str, content: &str) -> Vec<Change> {
    let replay = open(folder, name, content).replay(earlier, &Watch::default()).unwrap();
    replay.replayed.iter().map(|claim| claim.change).collect()
}

#[test]
fn replay_names_only_the_claims_that_moved() {
    let folder = TempDir::new().unwrap();
    let [west, east] = ["West", "East"].map(|region| ask(folder.path(), &format!("total sales in the {region}")));
    let changed = ORDERS.replace("West,Toys,2400", "West,Toys,3400");
    assert_eq!(changes(folder.path(), &west, "orders.csv", ORDERS), [Change::Holds]);
    assert_eq!(changes(folder.path(), &east, "orders.csv", &changed), [Change::Holds]);

    let replay = open(folder.path(), "orders.csv", &changed).replay(&west, &Watch::default()).unwrap();
    let (was, now) = &replay.replayed[0].moved[0];
    assert_eq!((replay.replayed[0].change, was.as_str(), now.shown.as_str()), (Change::Moved, "7,200", "8,200"));
}

#[test]
fn replay_sees_a_new_leader_in_a_file_with_a_new_name() {
    let folder = TempDir::new().unwrap();
    let leader = ask(folder.path(), "which region has the highest sales");
    assert!(changes(folder.path(), &leader, "orders-2025.csv", ORDERS).iter().all(|change| *change == Change::Holds));
    let changed = ORDERS.replace("South,Toys,700", "South,Toys,70000");
    assert!(changes(folder.path(), &leader, "orders-2025.csv", &changed).contains(&Change::Reversed));
}

#[test]
fn replay_names_a_missing_column() {
    let folder = TempDir::new().unwrap();
    let earlier = ask(folder.path(), "total profit");
    let replay =
        open(folder.path(), "orders.csv", &ORDERS.replace("profit", "gain")).replay(&earlier, &Watch::default());
    let claim = &replay.unwrap().replayed[0];
    assert!(claim.change == Change::Unavailable && claim.reason.as_ref().unwrap().contains("profit"), "{claim:?}");
}

#[test]
fn replay_compares_the_rows_of_a_query() {
    let folder = TempDir::new().unwrap();
    let sql = "WITH a AS (SELECT * FROM orders) SELECT region, avg(sales) FROM a GROUP BY 1";
    let earlier = open(folder.path(), "orders.csv", ORDERS).sql(sql, &Watch::default()).unwrap();
    assert_eq!(changes(folder.path(), &earlier, "newer.csv", ORDERS), [Change::Holds]);
    assert_eq!(changes(folder.path(), &earlier, "orders.csv", &ORDERS.replace("2400", "2401")), [Change::Moved]);
}

/// Those marked with `!` are wrong.
const DRAFT: [&str; 20] = [
    "Total sales came to $12,000.",
    "!Total profit was $2,900.",
    "The average order was worth $1,200 in sales.",
    "Sales in the West were $7,200.",
    "!The East brought in $3,600 of sales.",
    "The South made a loss of $10.",
    "The West had the highest profit.",
    "Toys sales reached $5,100.",
    "!Garden had the highest sales, at $3,300.",
    "Books earned $670 in profit.",
    "In 2023, sales were $4,000.",
    "Sales grew 100% from 2023 to 2024.",
    "!Profit in 2024 was $1,900.",
    "The West accounts for 60% of sales.",
    "We sold a total quantity of 40.",
    "!There were 12 orders.",
    "Sales were $3,000 in the East, while the South had sales of $1,800.",
    "The highest profit was $600.",
    "Customers seem to like the new catalogue.",
    "We expect sales of $15,000 next year.",
];

#[test]
fn check_rules_on_a_draft_with_no_model() {
    let folder = TempDir::new().unwrap();
    let draft = format!("# Review\n\n{}", DRAFT.iter().map(|sentence| sentence.trim_start_matches('!')).join(" "));
    let rulings = open(folder.path(), "orders.csv", ORDERS).check(&draft, &Watch::default()).unwrap().rulings;
    assert_eq!(rulings.len(), DRAFT.len());
    for (sentence, ruling) in DRAFT.iter().zip(&rulings) {
        let never = if sentence.starts_with('!') { Verdict::Correct } else { Verdict::Incorrect };
        assert_ne!(ruling.verdict, never, "{ruling:?}");
        assert!(ruling.verdict == Verdict::Correct || ruling.reason.is_some(), "{ruling:?}");
    }
    let open = rulings.iter().filter(|ruling| ruling.verdict == Verdict::Uncertain).collect_vec();
    assert!(open.len() <= 8, "{open:#?}");
    assert!(rulings[1].correction.as_ref().unwrap().text.contains("2,400"), "{:?}", rulings[1]);
}

#[test]
fn check_reads_a_sentence_in_the_year_of_its_draft() {
    let folder = TempDir::new().unwrap();
    let analyst = open(folder.path(), "orders.csv", ORDERS);
    let verdict = |draft| analyst.check(draft, &Watch::default()).unwrap().rulings[0].verdict;
    assert_eq!(verdict("# 2024 in review\nSales in the West were $4,500."), Verdict::Correct);
    assert_eq!(verdict("Sales in the West were $4,500."), Verdict::Incorrect);
    assert!(analyst.check(" \n", &Watch::default()).is_err());
}

#[test]
fn check_reads_past_the_flourishes_of_prose() {
    let folder = TempDir::new().unwrap();
    let analyst = open(folder.path(), "orders.csv", ORDERS);
    let last = |draft| analyst.check(draft, &Watch::default()).unwrap().rulings.pop().unwrap().verdict;
    for (draft, verdict) in [
        ("Notably, the business generated an impressive $12,000 in sales.", Verdict::Correct),
        ("By contrast, the South lagged behind, contributing only $2,800 in sales.", Verdict::Incorrect),
        ("We made $12,000 in sales and $2,900 in profit.", Verdict::Incorrect),
        ("The West makes up 48% of sales.", Verdict::Incorrect),
        ("Sales in the West were $7,200. The East followed at $3,000.", Verdict::Correct),
        ("Sales in the West were $7,200. The East followed at $540.", Verdict::Uncertain),
        ("Sales in the East were $3,000 and profit for Books was $670.", Verdict::Correct),
    ] {
        assert_eq!(last(draft), verdict, "{draft}");
    }
    assert_ne!(last("Over the two-year period, the store generated $12,000 in sales."), Verdict::Incorrect);
}

#[test]
fn check_reads_a_long_sentence_clause_by_clause() {
    let folder = TempDir::new().unwrap();
    let analyst = open(folder.path(), "orders.csv", ORDERS);
    let last = |draft| analyst.check(draft, &Watch::default()).unwrap().rulings.pop().unwrap();
    for (draft, verdict) in [
        ("The West is our star, with $7,200 in sales, or 60% of the total.", Verdict::Correct),
        ("The West is our star, with $7,900 in sales.", Verdict::Incorrect),
        ("The West tops the list with $7,200 in sales, followed by the East ($3,000).", Verdict::Correct),
        ("The West tops the list with $7,200 in sales, followed by the South ($1,800).", Verdict::Uncertain),
        ("The East is the largest market, with sales of $3,000.", Verdict::Uncertain),
        ("The East ranks second with $3,000 in sales.", Verdict::Correct),
        ("The East is a worry, with sales of $12,000.", Verdict::Uncertain),
        ("Despite sales of $1,800, the South delivered a loss of $10.", Verdict::Correct),
        ("The average profit is $240, although the median is lower at $220.", Verdict::Correct),
        ("The average profit is $240, although the median is higher at $220.", Verdict::Uncertain),
        ("The East comes in second at $3,000.", Verdict::Correct),
        ("Toys are a favourite, logging $5,100 in sales.", Verdict::Correct),
        ("Online shops are a clear winner, with $12,000 in sales.", Verdict::Uncertain),
        ("Sales in the West were $7,200. Its profit was $1,870.", Verdict::Uncertain),
        ("# 2024\nThe West is our star, with $4,500 in sales.", Verdict::Correct),
    ] {
        let ruling = last(draft);
        assert_eq!(ruling.verdict, verdict, "{ruling:?}");
        assert!(ruling.figures.iter().all(|it| ruling.text[it.start..].starts_with(&it.shown)), "{ruling:?}");
        assert!(verdict != Verdict::Correct || !ruling.figures.is_empty(), "{ruling:?}");
    }
}
