//! The command line as a user meets it.

mod support;

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;
use support::{Outcome, Scratch};

const SALES: &str = "region,amount\nNorth,10\nSouth,5\nNorth,20\nEast,1\n";

fn with_sales() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("sales.csv", SALES);
    scratch
}

fn assert_fails(outcome: &Outcome, cause: &str) {
    assert!(outcome.code == Some(1) && outcome.stderr.contains(cause) && outcome.stdout.is_empty(), "{outcome:?}");
}

/// All that vouch stored, as text.
fn stored(folder: &Path) -> String {
    let read = |path: &Path| {
        if path.is_dir() { stored(path) } else { String::from_utf8_lossy(&fs::read(path).unwrap()).into() }
    };
    fs::read_dir(folder).unwrap().map(|entry| read(&entry.unwrap().path())).collect()
}

#[test]
fn bad_input_gets_a_cause_or_a_short_result() {
    let scratch = Scratch::new();
    assert_fails(&scratch.vouch(&["explore", "gone.csv"]), "gone.csv");
    let files: [(&str, &[u8]); 6] = [
        ("empty.csv", b""),
        ("binary.csv", b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03\0>\0\x01\0\0\0"),
        ("header.csv", b"a,b\n"),
        ("one_row.csv", b"a,b\n1,x\n"),
        ("one_column.csv", b"a\n1\n2\n3\n"),
        ("nulls.csv", b"a,b\n1,\n2,\n3,\n"),
    ];
    for (name, content) in files {
        scratch.write(name, content);
        for command in ["explore", "profile", "report"] {
            let outcome = scratch.vouch(&[command, name]);
            let told = match outcome.code {
                Some(0 | 3) => !outcome.stdout.trim().is_empty(),
                code => code == Some(1) && outcome.stderr.contains(name),
            };
            assert!(told, "{command} {name}: {outcome:?}");
        }
    }
    assert_eq!(scratch.vouch(&["ask", "one_row.csv"]).code, Some(2));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "na\u{1b}[2Jme,amount\n\u{1b}]0;title\u{7}a,1\n\u{9b}31mb\u{202e},2\nc,3\n");
    for arguments in
        [&["sql", "t.csv", "FROM t"][..], &["show"], &["profile", "t.csv"], &["sql", "t.csv", "SELECT name FROM t"]]
    {
        let outcome = scratch.vouch(arguments);
        let shown = outcome.stdout + &outcome.stderr;
        assert!(!shown.is_empty() && !shown.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']), "{shown:?}");
    }
}

#[test]
fn csv_streams_every_row_and_a_closed_pipe_is_no_error() {
    let scratch = with_sales();
    let long = ["sql", "sales.csv", "SELECT region, i FROM sales, range(10000) t(i)", "--format", "csv"];
    assert_eq!(scratch.vouch(&long).stdout.lines().count(), 40_001);
    assert_eq!(scratch.json(&long[..3])["evidence"][0]["row_count"], 40_000);
    assert_eq!(scratch.vouch(&["show", "--format", "csv"]).stdout.lines().count(), 40_001);

    let mut child = scratch.command(&long).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "region,i");
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn ctrl_c_stops_a_query_and_stores_the_run() {
    let scratch = with_sales();
    let endless = "SELECT sum(amount * a * b) FROM sales, range(10000000) x(a), range(10000000) y(b)";
    let mut command = scratch.command(&["sql", "sales.csv", endless, "--format", "json"]);
    let child = command.stdout(Stdio::piped()).spawn().unwrap();
    // Once it has used a second of processor time, it is in the query.
    let pid = child.id().to_string();
    let used = || Outcome::of(Command::new("ps").args(["-o", "time=", "-p", &pid])).stdout;
    while used().split('.').next().unwrap().trim().ends_with(":00") {
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    assert!(Command::new("kill").args(["-INT", &pid]).status().unwrap().success());
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(3));
    assert_eq!(scratch.json(&["show"])["status"], "incomplete");
}

#[test]
fn runs_are_private_listed_shown_and_rated() {
    let scratch = with_sales();
    let run = scratch.json(&["ask", "sales.csv", "total amount by region"]);
    let id = run["id"].as_str().unwrap();
    let file = scratch.home().join(format!("runs/{id}.json"));
    assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o077, 0);
    assert_eq!(scratch.json(&["show", &id[9..]]), run);
    assert!(scratch.vouch(&["show", id]).stdout.contains("GROUP BY"));

    let later = scratch.json(&["ask", "--continue", "only for North"]);
    assert_eq!(later["follows"], id);
    assert_eq!(scratch.json(&["rate", id, "--insight", "4"])["ratings"][0]["insight"], 4);
    let listed = scratch.json(&["runs"]);
    assert_eq!([&listed[0]["id"], &listed[1]["id"]], [&later["id"], &run["id"]]);
    assert_fails(&scratch.vouch(&["rate", id, "--finding", "1", "--insight", "2"]), "no such finding");
    assert_fails(&scratch.vouch(&["show", "../runs/x"]), "there is no run");
}

/// The file was written by the first release. It must keep opening, whole.
#[test]
fn a_run_of_format_1_opens() {
    fn holds(now: &serde_json::Value, then: &serde_json::Value) -> bool {
        match (now, then) {
            (_, serde_json::Value::Object(fields)) => fields.iter().all(|(name, value)| holds(&now[name], value)),
            (_, serde_json::Value::Array(items)) => items.iter().enumerate().all(|(at, item)| holds(&now[at], item)),
            _ => now == then,
        }
    }
    let (scratch, text) = (Scratch::new(), include_str!("stored/format-1.json"));
    scratch.write("home/runs/kept.json", text);
    assert!(holds(&scratch.json(&["show", "kept"]), &serde_json::from_str(text).unwrap()));
    assert_eq!(scratch.vouch(&["show", "kept", "-o", "kept.html"]).code, Some(0));
}

#[test]
fn saving_harms_no_file() {
    let scratch = with_sales();
    assert_fails(&scratch.vouch(&["sql", "sales.csv", "FROM sales LIMIT 1", "-o", "sales.csv"]), "one of the sources");
    assert_eq!(fs::read_to_string(scratch.folder().join("sales.csv")).unwrap(), SALES);

    let picture = scratch.write("chart.svg", "old");
    assert_fails(&scratch.vouch(&["ask", "sales.csv", "total amount", "-o", "chart.svg"]), "no chart");
    assert_eq!(fs::read_to_string(&picture).unwrap(), "old");
    assert_eq!(scratch.vouch(&["ask", "sales.csv", "amount by region", "-o", "chart.svg"]).code, Some(0));
    assert!(fs::read_to_string(&picture).unwrap().contains("North"));
    assert_eq!(scratch.vouch(&["explore", "sales.csv", "-o", "found.docx"]).code, Some(2));
}

#[test]
fn the_configuration_file_sets_defaults() {
    let scratch = with_sales();
    let count = ["sql", "sales.csv", "SELECT count(*) AS n FROM sales"];
    scratch.write("home/config.toml", "format = \"csv\"");
    assert_eq!(scratch.vouch(&count).stdout.lines().collect::<Vec<_>>(), ["n", "4"]);
    assert_eq!(scratch.json(&count)["evidence"][0]["rows"], json!([[4]]));
    scratch.write("home/config.toml", "\nmodle = \"x\"");
    assert_fails(&scratch.vouch(&count), "line 2");
}

#[test]
fn a_conversation_follows_up_and_outlives_a_mistake() {
    let scratch = with_sales();
    let mut command = scratch.command(&["chat", "sales.csv"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines = "total amount\n/nothing\nwhat about wombats\nonly for North\n/sql\n/save north.csv\n";
    child.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert!(ended.status.success() && String::from_utf8(ended.stdout).unwrap().contains("'North'"));
    assert!(fs::read_to_string(scratch.folder().join("north.csv")).unwrap().trim().ends_with("30"));
}

#[test]
fn postgres_takes_its_usual_variables_and_keeps_the_password() {
    let server =
        std::env::var("VOUCH_TEST_POSTGRES").expect("`make test` starts PostgreSQL and sets VOUCH_TEST_POSTGRES");
    let [_, _, password, host, port] = server.split([':', '@']).collect::<Vec<_>>()[..] else { panic!("{server}") };
    let scratch = Scratch::new();
    // The database that every server has holds no table, which only a connected user is told.
    let connects = |source: &str, variables: &[(&str, &str)]| {
        let outcome = Outcome::of(scratch.command(&["profile", source]).envs(variables.iter().copied()));
        assert!(!format!("{outcome:?}{}", stored(&scratch.home())).contains(password));
        outcome.stderr.contains("has no table")
    };
    let place = [("PGHOST", host), ("PGPORT", port), ("PGUSER", "vouch"), ("PGDATABASE", "postgres")];
    assert!(connects(&format!("{server}/postgres"), &[]));
    assert!(connects("postgres://", &[&place[..], &[("PGPASSWORD", password)]].concat()));

    let file = scratch.write(".pgpass", format!("{host}:{port}:*:vouch:{password}\n"));
    fs::set_permissions(&file, Permissions::from_mode(0o644)).unwrap();
    assert!(!connects("postgres://", &place));
    fs::set_permissions(&file, Permissions::from_mode(0o600)).unwrap();
    assert!(connects("postgres://", &place));
}

#[test]
fn every_command_and_option_is_in_the_manual() {
    let manual = stored(Path::new("../../docs"));
    let scratch = Scratch::new();
    let help = scratch.vouch(&["--help"]).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(commands.contains(&"explore"));
    for command in commands.into_iter().filter(|command| !["help", ""].contains(command)) {
        assert!(manual.contains(&format!("vouch {command}")), "{command}");
        let help = scratch.vouch(&[command, "--help"]).stdout;
        for option in help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help") {
            assert!(manual.contains(option.trim_end_matches(|c: char| !c.is_alphanumeric())), "{command} {option}");
        }
    }
}
