//! What only a whole process shows of reading data: standard input, and limits on memory and disk.
#![cfg(target_os = "linux")]

mod support;

use std::fs::File;
use std::process::Command;

use support::{Outcome, Scratch};

/// The memory in KiB that a process may write to, stacks included. Each input below would take several times as much.
const MEMORY_CAP: &str = "ulimit -d 700000";

/// Runs a shell script in the scratch folder, in which `$0` is vouch.
fn shell(scratch: &Scratch, script: &str) -> Outcome {
    let vouch = scratch.command(&[]);
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(script).arg(vouch.get_program()).current_dir(scratch.folder());
    shell.env_clear().envs(vouch.get_envs().filter_map(|(name, value)| Some((name, value?))));
    Outcome::of(shell.env("RAYON_NUM_THREADS", "2"))
}

#[track_caller]
fn assert_refused(scratch: &Scratch, outcome: &Outcome, cause: &str) {
    assert!(outcome.code == Some(1) && outcome.stderr.contains(cause), "{cause}: {outcome:?}");
    for kept in ["runs", "tmp"] {
        assert_eq!(std::fs::read_dir(scratch.home().join(kept)).map_or(0, Iterator::count), 0, "{kept}");
    }
}

#[test]
fn reads_standard_input() {
    let scratch = Scratch::new();
    let file = File::open(scratch.write("piped", "{\"n\": 1}\n{\"n\": 2}\n")).unwrap();
    let outcome =
        Outcome::of(scratch.command(&["sql", "-", "SELECT sum(n) AS n FROM stdin", "--format", "csv"]).stdin(file));
    assert_eq!(outcome.stdout.lines().collect::<Vec<_>>(), ["n", "3"]);
}

#[test]
fn input_past_a_limit_is_refused_within_a_memory_cap() {
    let scratch = Scratch::new();
    let names: Vec<String> = (0..6_000).map(|n| format!("c{n}")).collect();
    scratch.write("wide.csv", names.join(",") + "\n" + &"1\n".repeat(100_000));
    scratch.write("sparse.csv", names[..4_000].join(",") + "\n" + &"1\n".repeat(100_000));
    scratch.write("deep.json", "{\"a\":".repeat(100_000) + "1" + &"}".repeat(100_000));
    scratch.write("keys.jsonl", (0..100_000).map(|n| format!("{{\"k{n}\": 1}}\n")).collect::<String>());
    // The rest of this file is a hole, which reads as one endless line.
    let long = scratch.write("long.csv", format!("k,n\n{}", "A,1\n".repeat(2_000)));
    File::options().append(true).open(long).unwrap().set_len(4 << 30).unwrap();
    // Frames of zstd that each say "repeat this byte 128 KiB times".
    scratch.write("bomb.csv.zst", b"\x28\xb5\x2f\xfd\x00\x58\x03\x00\x10\n".repeat(40_000));
    let cases = [
        ("wide.csv", "more than 5000 columns"),
        ("sparse.csv", "leave nearly all"),
        ("deep.json", "nest more than 64 deep"),
        ("keys.jsonl", "columns"),
        ("long.csv", "line 2002 is longer than 16 MiB"),
        ("bomb.csv.zst", "expands to more than 250 times"),
    ];
    for (file, cause) in cases {
        assert_refused(&scratch, &shell(&scratch, &format!("{MEMORY_CAP}; \"$0\" profile {file}")), cause);
    }
}

#[test]
fn a_table_larger_than_the_memory_limit_spills_and_a_full_disk_is_an_error() {
    let scratch = Scratch::new();
    let text = "long text ".repeat(200);
    scratch.write("t.csv", (0..30_000).fold("n,text\n".to_owned(), |rows, n| rows + &format!("{n},{text}{n}\n")));
    let query =
        "VOUCH_MEMORY=30MB \"$0\" sql t.csv 'SELECT count(text) AS n FROM t WHERE length(text) > 2000' --format csv";

    assert_refused(
        &scratch,
        &shell(&scratch, &format!("trap '' XFSZ; ulimit -f 2000; {query}")),
        "t.csv: cannot load it",
    );

    let outcome = shell(&scratch, query);
    assert_eq!(outcome.stdout.lines().collect::<Vec<_>>(), ["n", "30000"], "{outcome:?}");
}
