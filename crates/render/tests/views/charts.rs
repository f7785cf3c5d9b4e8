//! Charts as a renderer lays them out.

use resvg::usvg;
use vouch_evidence::{Answer, Chart, ChartKind, Evidence, Run};
use vouch_query::Unit;
use vouch_render::{chart, html};

use crate::gallery;

pub fn answered(chart: &Chart, evidence: &Evidence) -> Run {
    let answer = Answer { table: Some(evidence.id.clone()), chart: Some(chart.clone()), ..Answer::default() };
    Run { evidence: vec![evidence.clone()].into(), answer: Some(answer), ..Run::default() }
}

/// The text and the box of each label.
fn labels(group: &usvg::Group, found: &mut Vec<(String, usvg::Rect)>) {
    for node in group.children() {
        match node {
            usvg::Node::Group(group) => labels(group, found),
            usvg::Node::Text(text) => found.push((text.chunks()[0].text().into(), text.abs_bounding_box())),
            _ => {}
        }
    }
}

fn assert_readable(svg: &str, title: &str) {
    let mut options = usvg::Options { font_family: "Roboto".into(), ..usvg::Options::default() };
    options.fontdb_mut().load_font_data(include_bytes!("../../assets/Roboto.ttf").to_vec());
    let tree = usvg::Tree::from_str(svg, &options).unwrap();
    let mut found = Vec::new();
    labels(tree.root(), &mut found);
    assert!(found.len() > 4, "{title} has no labels");
    for (at, (text, a)) in found.iter().enumerate() {
        let is_inside = a.left() >= -1.0 && a.top() >= -1.0 && a.right() <= tree.size().width() + 1.0;
        assert!(is_inside && a.bottom() <= tree.size().height() + 1.0, "{title}: {text} is outside");
        assert!(text == "…" || !text.ends_with('…'), "{title}: {text} is cut");
        for (other, b) in &found[..at] {
            let overlap = a.intersect(b).is_some_and(|both| both.width() > 0.5 && both.height() > 0.5);
            assert!(!overlap, "{title}: {text} overlaps {other}");
        }
    }
}

#[test]
fn no_label_overlaps_or_is_cut_in_a_file_or_on_a_phone() {
    for (chart, evidence) in gallery::charts() {
        assert_readable(&chart::svg(&chart, &evidence).unwrap(), &chart.title);
        let page = html::page(&answered(&chart, &evidence));
        let narrow = &page[page.rfind("<svg").unwrap() + "<svg".len()..page.rfind("</svg>").unwrap()];
        assert_readable(&format!("<svg xmlns='http://www.w3.org/2000/svg'{narrow}</svg>"), &chart.title);
        assert!(page.len() < 400_000, "{} makes a page of {} bytes", chart.title, page.len());
    }
}

fn two_bars() -> (Chart, Evidence) {
    let rows = [vec!["a".into(), 1_000.into()], vec!["b".into(), 1_250.into()]];
    let evidence = gallery::evidence(&[("key", Unit::Plain), ("size", Unit::Count)], rows);
    (Chart::new(ChartKind::Bar, "E1", "Sizes", "key", "size"), evidence)
}

#[test]
fn bars_start_at_zero() {
    let (chart, evidence) = two_bars();
    let svg = chart::svg(&chart, &evidence).unwrap();
    let bars = svg.split("<rect").filter(|mark| mark.contains(r#"class="c0""#));
    let lengths: Vec<f64> = bars.map(|bar| bar.split('"').nth(5).unwrap().parse().unwrap()).collect();
    assert!((lengths[0] / lengths[1] - 0.8).abs() < 0.001, "{lengths:?}");
}

#[test]
fn a_png_has_the_bars_in_colour_on_white() {
    let (chart, evidence) = two_bars();
    let picture = resvg::tiny_skia::Pixmap::decode_png(&chart::png(&chart, &evidence).unwrap()).unwrap();
    let count = |colour| picture.pixels().iter().filter(|p| (p.red(), p.green(), p.blue()) == colour).count();
    assert_eq!(picture.width(), 1600);
    assert!(count((0x00, 0x72, 0xb2)) > 50_000 && count((255, 255, 255)) > 200_000);
    assert!(count((0x1c, 0x23, 0x30)) > 100, "the labels are missing");
}

#[test]
fn a_spec_that_does_not_fit_its_evidence_is_an_error() {
    let (chart, evidence) = two_bars();
    let error = |y: &str| chart::svg(&Chart { y: vec![y.into()], ..chart.clone() }, &evidence).unwrap_err().to_string();
    assert!(error("weight").contains("weight"));
    assert!(error("key").contains("no numbers"));
}

#[test]
fn a_waterfall_takes_its_total_from_a_cell() {
    let (mut chart, mut evidence) = gallery::waterfall();
    evidence.rows.iter_mut().for_each(|row| row[2] = (-17_777).into());
    assert!(chart::svg(&chart, &evidence).unwrap().contains("-17,777"));
    assert!(!vouch_render::markdown::run(&answered(&chart, &evidence)).contains("Whole"));
    chart.y.pop();
    assert!(!chart::svg(&chart, &evidence).unwrap().contains("Total"));
}

#[test]
fn a_partial_period_has_no_line_to_it_and_does_not_stretch_the_axis() {
    let drawn = |last: i64| {
        let rows = [(2021, 900), (2022, 1_000), (2023, 950), (2024, last)].map(|(x, y)| vec![x.into(), y.into()]);
        let evidence = gallery::evidence(&[("year", Unit::Label), ("size", Unit::Count)], rows);
        let chart =
            Chart { partial: vec!["2024".into()], ..Chart::new(ChartKind::Line, "E1", "Sizes", "year", "size") };
        chart::svg(&chart, &evidence).unwrap()
    };
    let (short, ample) = (drawn(12), drawn(1_100));
    assert!(!short.contains(">0</text>") && short.contains("off the scale") && short.contains("2024 (partial)"));
    assert!(ample.contains(">1,100</text>") && ample.contains("hollow point"));
    for svg in [short, ample] {
        let paths = svg.split("<path d=\"").skip(1).filter_map(|mark| mark.split('"').next());
        assert_eq!(paths.map(|path| path.matches('L').count()).max(), Some(2));
        assert!(!svg.contains("dasharray"));
    }
}
