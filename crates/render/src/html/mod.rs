//! Runs as HTML: a file that stands alone, and the same parts for a page that is served.

mod blocks;
mod figure;
mod table;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};
use vouch_evidence::Run;

use self::blocks::Writer;
use crate::outline::{self, Room, Rows};
use crate::plain::clean;

/// The styles of everything that [`fragment`] gives.
pub const STYLE: &str = concat!(include_str!("../../assets/run.css"), include_str!("../../assets/chart.css"));
/// A module that gives charts their tips and switches, sorts tables, and leads from a figure to its cell.
pub const SCRIPT: &str = include_str!("../../assets/run.js");

const ROOM: Room = Room { findings_in_full: usize::MAX, table_rows: 500 };
const PREVIEW_ROWS: usize = 20;

/// One file that loads nothing, and holds only the rows that it shows, cites or charts.
pub fn page(run: &Run) -> String {
    let hash = |text: &str| BASE64_STANDARD.encode(Sha256::digest(text));
    let policy = format!(
        "default-src 'none'; img-src data:; style-src 'sha256-{}'; script-src 'sha256-{}'; base-uri 'none'; \
         form-action 'none'",
        hash(STYLE),
        hash(SCRIPT)
    );
    let title = outline::title(run);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="icon" href="data:,";
                style { (PreEscaped(STYLE)) }
            }
            body {
                main.sheet {
                    header.masthead {
                        p.byline { (outline::byline(run)) }
                        h1 { (title) }
                        @for period in run.report.iter().flat_map(|report| &report.period) {
                            p.period { (clean(period)) }
                        }
                    }
                    (article(run, Rows::Charted))
                    footer.colophon { "Made with vouch. Each underlined figure leads to the cell that it came from." }
                }
                script type="module" { (PreEscaped(SCRIPT)) }
            }
        }
    };
    page.into_string()
}

/// A run without its title, to stand below a second-level heading of a page that has [`STYLE`] and [`SCRIPT`].
/// Its trail is folded, and previews every piece of evidence.
pub fn fragment(run: &Run) -> String {
    article(run, Rows::Preview(PREVIEW_ROWS)).into_string()
}

fn article(run: &Run, rows: Rows) -> Markup {
    let is_shared = rows == Rows::Charted;
    let writer = Writer { run, level: if is_shared { 2 } else { 3 } };
    let trail = html! { @for part in outline::trail(run, rows) { (writer.deeper().part(&part)) } };
    html! {
        article.run data-run=(clean(&run.id)) {
            @for part in outline::parts(run, ROOM) { (writer.part(&part)) }
            @if run.evidence.is_empty() {
            } @else if is_shared {
                section.trail {
                    h2 { "The trail" }
                    p.aside {
                        "Every figure above is a cell of one of these queries. "
                        button.unfold type="button" { "Unfold them all" }
                    }
                    (trail)
                }
            } @else {
                details.trail { summary { "The trail" } (trail) }
            }
        }
    }
}
