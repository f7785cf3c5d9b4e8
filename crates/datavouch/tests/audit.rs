//! `vouch audit`

mod support;

use std::io::Read;
use std::process::Stdio;

use support::Scratch;

fn logged(scratch: &Scratch, filters: &[&str]) -> Vec<String> {
    let entries = scratch.json(&[&["audit"], filters].concat());
    entries.as_array().unwrap().iter().map(|entry| entry["sql"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_log_is_listed_newest_first_and_can_be_filtered() {
    let scratch = Scratch::new();
    assert!(scratch.vouch(&["audit"]).stdout.contains("No query has been run yet"));
    scratch.write("pets.csv", "name,age\nRex,3\nTom,5\n");
    let [low, medium, refused] = ["SELECT max(age) FROM pets", "SELECT name FROM pets", "DROP TABLE \u{1b}[2Jpets"];
    let run = scratch.json(&["sql", "pets.csv", low]);
    scratch.command(&["sql", "pets.csv", medium]).env("USER", "clerk").output().unwrap();
    assert_eq!(scratch.vouch(&["sql", "pets.csv", refused]).code, Some(1));

    assert_eq!(logged(&scratch, &[]), [refused, medium, low]);
    assert_eq!(logged(&scratch, &["--risk", "medium"]), [refused, medium]);
    assert_eq!(logged(&scratch, &["--refused"]), [refused]);
    assert_eq!(logged(&scratch, &["--run", run["id"].as_str().unwrap()]), [low]);
    assert_eq!(logged(&scratch, &["--run", &run["id"].as_str().unwrap()[..17]]), [low]);
    assert_eq!(logged(&scratch, &["--run", "last"]), [medium]);
    assert_eq!(logged(&scratch, &["--user", "clerk"]), [medium]);
    assert_eq!(logged(&scratch, &["--table", "pets", "--limit", "1"]), [medium]);
    assert_eq!(logged(&scratch, &["--search", "MAX", "--since", "2001-01-01"]), [low]);
    assert!(logged(&scratch, &["--until", "2001-01-01"]).is_empty());

    let text = scratch.vouch(&["audit", "--limit", "2"]).stdout;
    assert!(text.contains("medium risk") && text.contains("2 rows of name") && text.contains("--limit"), "{text}");
    assert!(!text.contains('\u{1b}'));
}

#[test]
fn a_query_whose_process_is_killed_is_in_the_log() {
    let scratch = Scratch::new();
    scratch.write("pets.csv", "name,age\nRex,3\n");
    let long = "SELECT * FROM pets, range(1000000)";
    let mut export =
        scratch.command(&["sql", "pets.csv", long, "--format", "csv"]).stdout(Stdio::piped()).spawn().unwrap();
    // The export has begun, and cannot end while nothing more is read.
    export.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    export.kill().unwrap();
    export.wait().unwrap();
    let entries = scratch.json(&["audit"]);
    assert_eq!((&entries[0]["sql"], &entries[0]["outcome"]), (&long.into(), &"unfinished".into()));
}
