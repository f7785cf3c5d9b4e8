//! `vouch serve`, through its JSON API.

mod support;

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, Stdio};

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder, Response};
use serde_json::{Value, json};
use support::Scratch;

const CRATES: &str = "fruit,weight\nplum,2\nplum,3\npear,10\n";
/// Takes far longer than any test.
const ENDLESS: &str = "SELECT max(a.revenue + b.revenue * c.revenue) AS most FROM shop a, shop b, shop c";

struct Server {
    process: Child,
    client: Client,
    base: String,
    token: String,
}

impl Server {
    fn start(scratch: &Scratch, arguments: &[&str]) -> Self {
        let mut command = scratch.command(&["serve", "--port", "0"]);
        let mut process = command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (base, token) = address.split_once("/?token=").unwrap();
        Self { process, client: Client::builder().no_proxy().build().unwrap(), base: base.into(), token: token.into() }
    }

    fn without_token(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.base))
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.without_token(method, path).bearer_auth(&self.token)
    }

    fn get(&self, path: &str) -> Response {
        self.request(Method::GET, path).send().unwrap()
    }

    fn delete(&self, path: &str) -> u16 {
        status(self.request(Method::DELETE, path))
    }

    fn post(&self, path: &str, body: Value) -> (u16, Value) {
        answer(self.request(Method::POST, path).json(&body))
    }

    fn upload(&self, name: &str, content: impl Into<String>) -> (u16, Value) {
        answer(self.request(Method::POST, &format!("/api/sources?name={name}")).body(content.into()))
    }

    fn sql(&self, source: &Value, sql: &str) -> (u16, Value) {
        self.post("/api/runs", json!({ "command": "sql", "source": source, "sql": sql }))
    }

    fn stream(&self, request: Value) -> Response {
        self.request(Method::POST, "/api/runs").header("accept", "application/x-ndjson").json(&request).send().unwrap()
    }
}

/// Ends the server as `kill -9` would.
impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn status(request: RequestBuilder) -> u16 {
    request.send().unwrap().status().as_u16()
}

fn answer(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().unwrap();
    (response.status().as_u16(), response.json().unwrap())
}

fn next_event(lines: &mut Lines<BufReader<Response>>) -> Option<Value> {
    lines.next().map(|line| serde_json::from_str(&line.unwrap()).unwrap())
}

fn run_path(shown: &Value) -> String {
    format!("/api/runs/{}", shown["run"]["id"].as_str().unwrap())
}

#[test]
fn a_request_with_no_token_a_foreign_origin_or_a_foreign_host_is_refused() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    assert!(server.base.starts_with("http://127.0.0.1:"));
    for path in ["/", "/app.js", "/api/server", "/api/runs"] {
        let with = |name, value: &str| status(server.request(Method::GET, path).header(name, value));
        assert_eq!(status(server.without_token(Method::GET, path)), 401, "{path}");
        assert_eq!(status(server.without_token(Method::GET, path).bearer_auth("0".repeat(32))), 401, "{path}");
        assert_eq!(["http://example.com", "http://127.0.0.1:1", "null"].map(|origin| with("origin", origin)), [403; 3]);
        assert_eq!(["example.com", "localhost.example.com"].map(|host| with("host", host)), [403; 2]);
        assert_eq!(with("origin", &server.base), 200, "{path}");
    }
}

#[test]
fn the_cookie_opens_the_page_and_no_data() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let page = server.without_token(Method::GET, &format!("/?token={}", server.token)).send().unwrap();
    let header = |name| page.headers()[name].to_str().unwrap();
    let policy = header("content-security-policy");
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
    let cookie = header("set-cookie").split(';').next().unwrap();
    let with_cookie = |path| status(server.without_token(Method::GET, path).header("cookie", cookie));
    assert_eq!((with_cookie("/runs/any"), with_cookie("/api/runs")), (200, 401));
}

#[test]
fn a_request_cannot_name_a_path_even_through_a_stored_run() {
    let scratch = Scratch::new();
    let private = scratch.write("private.csv", CRATES).display().to_string();
    let stored = scratch.json(&["sql", &private, "SELECT count(*) AS n FROM private"]);
    scratch.write("offered.csv", CRATES);
    let server = Server::start(&scratch, &["offered.csv"]);
    for source in [private.as_str(), "private.csv", "..", "sample:shop"] {
        assert_eq!(server.sql(&json!(source), "SELECT 1").0, 404, "{source}");
    }
    assert_eq!(server.sql(&json!("given-1"), &format!("SELECT * FROM read_csv('{private}')")).1["error"], "refused");
    let shown: Value = server.get(&run_path(&json!({ "run": stored }))).json().unwrap();
    assert_eq!((&shown["run"]["id"], &shown["source"]), (&stored["id"], &Value::Null));
    let follow_up = json!({ "command": "ask", "source": "given-1", "question": "by fruit", "follows": stored["id"] });
    assert_eq!(server.post("/api/runs", follow_up).0, 422);
}

#[test]
fn an_upload_stays_in_its_folder_and_under_the_limit() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &["--upload-limit", "1"]);
    let kept = || std::fs::read_dir(scratch.home().join("uploads")).unwrap().count();
    let (code, source) = server.upload("..%2F..%2Fmy%20crates.csv", CRATES);
    assert_eq!((code, &source["name"]), (201, &json!("my_crates.csv")));
    let (_, shown) = server.sql(&source["id"], "SELECT sum(weight) AS weight FROM my_crates");
    assert_eq!(shown["run"]["evidence"][0]["rows"][0][0].as_f64(), Some(15.0));

    assert_eq!((server.upload("large.csv", "x".repeat(1_000_001)).0, kept()), (413, 1));
    assert_eq!((server.delete(&format!("/api/sources/{}", source["id"].as_str().unwrap())), kept()), (204, 0));
    assert_eq!(server.sql(&source["id"], "SELECT 1").0, 404);
}

#[test]
fn a_bad_file_and_an_ambiguous_date_order_are_told_apart() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let (code, fault) = server.sql(&server.upload("empty.csv", "").1["id"], "SELECT 1");
    assert_eq!((code, &fault["error"]), (422, &json!("bad_source")));
    assert!(!fault["message"].as_str().unwrap().contains("uploads"), "{fault}");

    let (_, source) = server.upload("days.csv", "day,n\n01/02/2024,1\n03/04/2024,2\n07/02/2024,3\n");
    let mut request = json!({ "command": "sql", "source": source["id"], "sql": "SELECT min(day) AS first FROM days" });
    assert_eq!(server.post("/api/runs", request.clone()).1["error"], "ambiguous_dates");
    request["dates"] = json!("month-first");
    assert_eq!(server.post("/api/runs", request).1["run"]["evidence"][0]["rows"], json!([["2024-01-02"]]));
}

#[test]
fn runs_outlive_the_server_and_can_be_rated_saved_and_deleted() {
    let scratch = Scratch::new();
    scratch.write("crates.csv", CRATES);
    let ask = json!({ "command": "ask", "source": "given-1", "question": "total weight by fruit" });
    let (_, made) = Server::start(&scratch, &["crates.csv"]).post("/api/runs", ask);
    let (server, path) = (Server::start(&scratch, &["crates.csv"]), run_path(&made));
    assert_eq!(server.get("/api/runs").json::<Value>().unwrap()[0]["question"], "total weight by fruit");
    assert_eq!(server.get(&path).json::<Value>().unwrap(), made);

    assert_eq!(server.post(&format!("{path}/ratings"), json!({ "insight": 4 })).1[0]["insight"], 4);
    let file = |name: &str| server.get(&format!("{path}/files/{name}")).bytes().unwrap();
    let table = made["run"]["answer"]["table"].as_str().unwrap();
    assert!(file(&format!("{table}.csv")).ends_with(b"pear,10\nplum,5\n"));
    assert!(file("run.html").starts_with(b"<!DOCTYPE html>") && file("chart-0.svg").starts_with(b"<svg"));
    assert_eq!(server.get(&format!("{path}/files/chart-1.svg")).status(), 404);
    assert_eq!((server.delete(&path), server.get(&path).status().as_u16()), (204, 404));
}

#[test]
fn a_downloaded_table_is_whole_and_a_changed_file_is_read_again() {
    let scratch = Scratch::new();
    let numbers = |count| (0..count).fold("n,m\n".to_owned(), |text, n| text + &format!("{n},1\n"));
    scratch.write("numbers.csv", numbers(3));
    let server = Server::start(&scratch, &["numbers.csv"]);
    scratch.write("numbers.csv", numbers(10_500));
    let (_, shown) = server.sql(&json!("given-1"), "SELECT * FROM numbers ORDER BY n");
    assert_eq!(server.get(&format!("{}/files/E1.csv", run_path(&shown))).text().unwrap(), numbers(10_500));
}

#[test]
fn an_endless_run_harms_no_other_and_can_be_stopped() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let mut lines =
        BufReader::new(server.stream(json!({ "command": "sql", "source": "sample", "sql": ENDLESS }))).lines();
    let job = next_event(&mut lines).unwrap()["job"].as_str().unwrap().to_owned();
    assert_eq!(next_event(&mut lines).unwrap()["event"], "working");

    std::thread::scope(|scope| {
        for user in 1..=6 {
            let server = &server;
            scope.spawn(move || {
                let (_, shown) = server.sql(&json!("sample"), &format!("SELECT revenue FROM shop LIMIT {user}"));
                assert_eq!(shown["run"]["evidence"][0]["row_count"], user);
            });
        }
    });
    assert_eq!(server.delete(&format!("/api/jobs/{job}")), 204);
    let last = std::iter::from_fn(|| next_event(&mut lines)).last().unwrap();
    assert_eq!(last["run"]["status"], "incomplete", "{last}");
}

#[test]
fn a_full_queue_says_to_retry_and_empties_when_its_clients_leave() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let endless = || server.stream(json!({ "command": "sql", "source": "sample", "sql": ENDLESS }));
    let admitted: Vec<Response> = (0..64).map(|_| endless()).collect();
    assert!(admitted.iter().all(|response| response.status() == 200));
    let refused = endless();
    assert_eq!((refused.status().as_u16(), refused.headers()["retry-after"].to_str().unwrap()), (429, "1"));

    drop(admitted);
    let codes = (0..1000).map(|_| server.sql(&json!("sample"), "SELECT count(*) AS n FROM shop").0);
    let mut codes = codes.inspect(|_| std::thread::sleep(std::time::Duration::from_millis(10)));
    assert_eq!(codes.find(|code| *code != 429), Some(200));
}
