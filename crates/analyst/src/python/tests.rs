//! Steps on a real interpreter, which VOUCH_PYTHON names.

use std::fs;

use tempfile::TempDir;
use vouch_evidence::verify::{self, Proposed};
use vouch_evidence::{Answer, Change, Command, Run};
use vouch_query::{Type, Value};

use super::*;
use crate::Analyst;

/// More than evidence keeps.
const ROWS: usize = KEPT_ROWS + 2_000;

fn open(folder: &Path, price: f64) -> Analyst {
    let line = |n: usize| {
        let device = ["desktop", "mobile", "tablet"][n % 3];
        format!("{n},{device},2024-01-{:02},{},ann{n}@example.com\n", n % 28 + 1, price * (n % 3 + 1) as f64)
    };
    let path = folder.join("orders.csv");
    fs::write(&path, format!("id,device,day,price,email\n{}", (0..ROWS).map(line).join(""))).unwrap();
    let python = std::env::var_os("VOUCH_PYTHON").expect("run `vouch setup python`, and set VOUCH_PYTHON");
    let options = Options { python: Some(python.into()), ..Options::new(folder.join("home")) };
    Analyst::open(&[path.display().to_string()], options, &Watch::default()).unwrap()
}

/// Does `work` in a run whose E1 is the whole table.
fn with_rows(analyst: &Analyst, work: impl FnOnce(&mut Inquiry, &mut Python)) -> Run {
    let run = analyst.inquire(Command::Ask, None, &Watch::default(), |inquiry| {
        let mut python = Python::new(&analyst.options).unwrap();
        python.warm();
        let rows = inquiry.fetch("Read the rows", "SELECT * FROM orders")?;
        inquiry.record(rows);
        work(inquiry, &mut python);
        Ok(())
    });
    run.unwrap()
}

fn step(inquiry: &mut Inquiry, python: &mut Python, code: &str, input: &str) -> Result<Arc<Evidence>, String> {
    let evidence = python.run(inquiry, "Analyse", code, &[input.into()]).map_err(|error| error.to_string())?;
    Ok(inquiry.record(evidence))
}

#[test]
fn inputs_are_whole_masked_and_typed_and_a_result_is_an_input_in_its_turn() {
    let folder = TempDir::new().unwrap();
    let run = with_rows(&open(folder.path(), 2.5), |inquiry, python| {
        let code = "result = df.assign(month=df.day.dt.month, cheap=df.price < 3)";
        let long = step(inquiry, python, code, "E1").unwrap();
        assert_eq!((long.row_count, long.rows.len()), (ROWS as u64, KEPT_ROWS));
        use Type::{Boolean, Date, Decimal, Integer, Text};
        assert_eq!(long.types, [Integer, Text, Date, Decimal, Text, Integer, Boolean]);
        assert!(long.value(0, "day").as_date().is_some() && !long.value(0, "email").to_string().contains('@'));

        // A follow-up has a sandbox of its own, which never saw E2.
        let mut later = Python::new(&inquiry.analyst.options).unwrap();
        for python in [python, &mut later] {
            let count = step(inquiry, python, "len(inputs['E2'])", "E2").unwrap();
            assert_eq!(count.rows, [[Value::Int(ROWS as i64)]]);
        }
    });
    assert_eq!(run.evidence.iter().len(), 4);
    assert_eq!(
        fs::read_dir(folder.path().join("home/tmp"))
            .unwrap()
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("python"))
            .count(),
        0
    );
}

#[test]
fn a_typed_number_backs_no_claim_and_a_printed_one_does() {
    let folder = TempDir::new().unwrap();
    with_rows(&open(folder.path(), 2.5), |inquiry, python| {
        let code =
            "guess = 31\nresult = df.groupby('device').agg(price=('price', 'mean')).round(2).assign(rate=guess / 100)";
        let typed = step(inquiry, python, code, "E1").unwrap();
        assert_eq!(
            typed.analysis.outputs.iter().map(|column| column.unsound.is_some()).collect_vec(),
            [false, false, true]
        );

        let printed =
            step(inquiry, python, "print(f'mean price: {df.price.mean():.2f}')\nprint('rate: 31%')", "E1").unwrap();
        let holds = |text: &str| {
            verify::claim(&Proposed { text: text.into(), evidence: vec![printed.id.clone()] }, &inquiry.run.evidence)
                .is_ok()
        };
        assert!(holds("The mean price is $5.") && !holds("The rate is 31%."));
    });
}

#[test]
fn an_exception_names_its_line_and_a_forged_result_is_refused() {
    let folder = TempDir::new().unwrap();
    with_rows(&open(folder.path(), 2.5), |inquiry, python| {
        let raised = step(inquiry, python, "a = df.price\nresult = df['cost']", "E1").unwrap_err();
        assert_eq!(raised, "line 2: result = df['cost']\nKeyError: 'cost'");
        let forged = step(inquiry, python, "import os\nopen('reply.json', 'w').write('[' * 999)\nos._exit(0)", "E1");
        assert_eq!(forged.unwrap_err(), "The step's result could not be read.");
        assert!(step(inquiry, python, "result = df", "E9").unwrap_err().contains("no evidence E9"));
    });
}

#[test]
fn the_libraries_work_inside() {
    let folder = TempDir::new().unwrap();
    with_rows(&open(folder.path(), 2.5), |inquiry, python| {
        let code = "import seaborn as sns, statsmodels.formula.api as smf\nfrom sklearn.cluster import KMeans\n\
            KMeans(3).fit(df[['price']])\nsns.boxplot(df, x='device', y='price')\nresult = smf.ols('price ~ device', df).fit()";
        let fit = step(inquiry, python, code, "E1").unwrap();
        assert!((fit.number(2, "coef").unwrap() - 5.0).abs() < 1e-9, "{:?}", fit.rows);
        assert!(matches!(&fit.method, Method::Python { picture: Some(png), .. } if png.starts_with("iVBOR")));
    });
}

#[test]
fn the_dates_under_a_plot_do_not_overlap() {
    let folder = TempDir::new().unwrap();
    with_rows(&open(folder.path(), 2.5), |inquiry, python| {
        let code = "import matplotlib.pyplot as plt\nplt.plot(df.day, df.price)\nplt.gcf().canvas.draw()\n\
            boxes = [label.get_window_extent() for label in plt.gca().get_xticklabels()]\n\
            result = any(a.overlaps(b) for a, b in zip(boxes, boxes[1:]))";
        assert_eq!(step(inquiry, python, code, "E1").unwrap().rows, [[Value::Bool(false)]]);
    });
}

#[test]
fn a_step_is_replayed() {
    let folder = TempDir::new().unwrap();
    let run = with_rows(&open(folder.path(), 2.5), |inquiry, python| {
        step(inquiry, python, "result = {'mean_price': inputs['E1'].price.mean()}", "E1").unwrap();
        let said = verify::prose("The mean price is $5.", &[], &inquiry.run.evidence).unwrap();
        inquiry.run.answer = Some(Answer { claims: said.claims, ..Answer::default() });
    });
    let replayed = open(folder.path(), 3.5).replay(&run, &Watch::default()).unwrap().replayed;
    assert_eq!((replayed[0].change, &replayed[0].moved[0].1.value), (Change::Moved, &Value::Float(7.0)));
}

#[test]
fn without_python_there_is_a_cure_and_no_step() {
    let folder = TempDir::new().unwrap();
    assert!(probe(&Options::new(folder.path())).unwrap_err().cure.contains("vouch setup python"));
    let script = folder.path().join("python");
    fs::write(&script, "#!/bin/sh\n").unwrap();
    let options = Options { python: Some(script), ..Options::new(folder.path()) };
    assert!(probe(&options).unwrap_err().reason.contains("is a script"));
}
