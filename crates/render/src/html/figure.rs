//! A chart inside a page.

use maud::{Markup, html};

use crate::chart::{self, Canvas, Tips};
use crate::outline::Charted;
use crate::plain::clean;

/// A chart is drawn twice, since text that is scaled down to a phone cannot be read. The style sheet shows one.
const WIDTHS: [(&str, f64); 2] = [("wide", 700.0), ("narrow", 330.0)];
/// The most categories that get a row. The table beside the chart has the others.
const MOST_ROWS: usize = 60;

/// Nothing when the evidence has nothing to draw. `number` is the chart's place among those of its run.
pub fn figure((chart, evidence): Charted, number: Option<usize>, source: &str) -> Markup {
    let draw = |(_, width)| chart::draw(chart, evidence, Canvas::new(width, MOST_ROWS, Tips::Scripted));
    let [Ok(wide), Ok(narrow)] = WIDTHS.map(draw) else { return html! {} };
    let title = clean(&chart.title);
    let label = if title.is_empty() { "Chart".to_owned() } else { format!("Chart: {title}") };
    html! {
        figure.chart data-chart=[number] {
            figcaption { span { (title) } " " a.source href=(source) { "Query" } }
            @if !wide.legend.0.is_empty() {
                div.legend role="group" aria-label="Series shown" {
                    @for (at, (name, class)) in wide.legend.0.iter().enumerate() {
                        button type="button" data-switch=(at) aria-pressed="true" { i class=(class) {} (name) }
                    }
                }
            }
            @for ((class, width), canvas) in WIDTHS.iter().zip([&wide, &narrow]) {
                div class=(class) {
                    svg.plot viewBox={ "0 0 " (width) " " (canvas.height.ceil() + 1.0) } role="img" aria-label=(label) {
                        (canvas.marks())
                    }
                    @if !canvas.notes.is_empty() { p.aside { (canvas.notes.join(" ")) } }
                }
            }
        }
    }
}
