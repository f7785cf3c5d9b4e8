//! Runs with a scripted model. The engine, the gate, the verifier and the HTTP client are real.

mod ask;
#[path = "../../../model/tests/support/endpoint.rs"]
#[allow(dead_code, reason = "shared with other crates' tests")]
mod endpoint;
mod explore;
mod faults;
#[path = "../../../model/tests/support/script.rs"]
mod script;
mod writing;

use std::fmt::Write;

use endpoint::{Endpoint, Response};
use tempfile::TempDir;
use vouch_analyst::{Analyst, Budget, Options, Watch};
use vouch_evidence::Run;

/// No parser reads this, so it goes to the model.
const OPEN_QUESTION: &str = "What would a shrewd gardener make of these?";
const BY_NURSERY: &str = "SELECT nursery, avg(died) AS death_rate, sum(cost) AS cost FROM plants GROUP BY 1 ORDER BY 1";
const TRUE: &str = "Plants from Birch have a 30% death rate.";

/// Of 900 plants, a third come from each nursery. Of Alder's and Cedar's 10% died, and of Birch's 30%.
struct Garden {
    folder: TempDir,
    sources: Vec<String>,
    options: Options,
}

/// An analyst, and the model that it calls.
struct Stage {
    analyst: Analyst,
    endpoint: Endpoint,
}

impl Garden {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let options = Options {
            model: Some("openai:m".into()),
            judge: false,
            budget: Budget::QUICK,
            ..Options::new(folder.path().join("home"))
        };
        let mut garden = Self { folder, sources: Vec::new(), options };
        let mut plants = "plant_id,nursery,bed,died,cost\n".to_owned();
        for n in 0..900 {
            let (nursery, deaths) = [("Alder", 1), ("Birch", 3), ("Cedar", 1)][n / 300];
            let (bed, died) = (["sun", "shade"][n / 10 % 2], u8::from(n % 10 < deaths));
            writeln!(plants, "{n},{nursery},{bed},{died},{}.5", 4 + n * 7 % 13).unwrap();
        }
        garden.add("plants.csv", &plants);
        garden
    }

    fn write(&self, name: &str, content: &str) -> std::path::PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, content).unwrap();
        path
    }

    fn add(&mut self, name: &str, content: &str) {
        self.sources.push(self.write(name, content).display().to_string());
    }

    fn judged(mut self) -> Self {
        self.options.judge = true;
        self
    }

    fn stage(&self, script: Vec<Response>) -> Stage {
        let endpoint = script::playing(script);
        let options = Options { base_url: Some(endpoint.url.clone()), ..self.options.clone() };
        Stage { analyst: Analyst::open(&self.sources, options, &Watch::default()).unwrap(), endpoint }
    }

    fn ask(&self, script: Vec<Response>) -> (Run, Stage) {
        let stage = self.stage(script);
        (stage.analyst.ask(OPEN_QUESTION, None, &Watch::default()).unwrap(), stage)
    }
}

impl Stage {
    fn requests(&self) -> Vec<String> {
        self.endpoint.requests().iter().map(|request| request.body.to_string()).collect()
    }

    /// The last message of a request, counted from 0.
    fn told(&self, request: usize) -> String {
        let body = &self.endpoint.requests()[request].body;
        body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap().to_owned()
    }
}
