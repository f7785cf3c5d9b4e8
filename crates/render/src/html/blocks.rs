//! The markup of each block of an outline.

use maud::{Markup, html};
use vouch_evidence::{Figure, KeyNumber, Method, Run};

use super::figure::figure;
use super::table;
use crate::outline::{self, Block, Card, Charted, Exhibit, Item, Part, Prose, Table, Tone};
use crate::picture;
use crate::plain::{clean, clean_code};
use crate::sql;

const SQL_WIDTH: usize = 88;
/// A table that is longer than this starts folded below its chart.
const MOST_ROWS_BESIDE_A_CHART: usize = 12;

#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub run: &'a Run,
    /// The level of a part's heading.
    pub level: usize,
}

impl Writer<'_> {
    pub fn deeper(self) -> Self {
        Self { level: self.level + 1, ..self }
    }

    fn heading(self, content: Markup) -> Markup {
        match self.level {
            2 => html! { h2 { (content) } },
            3 => html! { h3 { (content) } },
            _ => html! { h4 { (content) } },
        }
    }

    /// The id of a piece of evidence, or of one of its cells. A page may hold several runs.
    fn anchor(self, evidence: &str, cell: Option<(usize, usize)>) -> String {
        let cell = cell.map(|(row, column)| format!("-{row}-{column}")).unwrap_or_default();
        let anchor = format!("{evidence}{cell}-of-{}", self.run.id);
        anchor.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').collect()
    }

    fn link(self, figure: &Figure) -> String {
        let column = || self.run.evidence.get(&figure.evidence)?.column(figure.column.as_ref()?);
        format!("#{}", self.anchor(&figure.evidence, figure.row.zip(column())))
    }

    pub fn part(self, part: &Part) -> Markup {
        let inner = if part.title.is_some() { self.deeper() } else { self };
        html! {
            section.part {
                @if let Some(title) = &part.title { (self.heading(html! { (title) })) }
                @for block in &part.blocks { (inner.block(block)) }
            }
        }
    }

    fn block(self, block: &Block) -> Markup {
        html! {
            @match block {
                Block::Lead(prose) => p.lead { (self.prose(prose)) },
                Block::Paragraph(prose) => p { (self.prose(prose)) },
                Block::Aside(text) => p.aside { (text) },
                Block::Notice { title, message } => p.notice { strong { (title) ". " } (self.prose(message)) },
                Block::Finding(card) => (self.card(card)),
                Block::KeyNumbers(numbers) => dl.keys { @for key in *numbers { (self.key_number(key)) } },
                Block::Result { chart, table } => (self.result(*chart, table.as_ref())),
                Block::Picture(drawn) => { img.picture src=(picture::data_url(&drawn.png)) alt=(drawn.title); },
                Block::List(items) => ul.items { @for item in items { (self.item(item)) } },
                Block::Questions(questions) => ul.questions { @for question in questions { li { (question) } } },
                Block::Exhibit(exhibit) => (self.exhibit(exhibit)),
            }
        }
    }

    fn prose(self, prose: &Prose) -> Markup {
        html! {
            @for passage in &prose.0 {
                @let words = html! {
                    @for span in &passage.spans {
                        @match span.figure {
                            Some(figure) => a.figure href=(self.link(figure)) { (span.text) },
                            None => (span.text),
                        }
                    }
                };
                @match passage.doubt {
                    Some(reason) => span.uncertain title=(clean(reason)) { (words) " " span.tag.doubtful { "uncertain" } },
                    None => (words),
                }
            }
        }
    }

    fn card(self, Card { place, finding, headline, body }: &Card) -> Markup {
        html! {
            div.finding data-finding=(place) {
                (self.heading(html! {
                    span.number { (place + 1) }
                    span {
                        (self.prose(headline))
                        @if finding.untested { " " span.tag.doubtful title="No statistical test backs this comparison." { "untested" } }
                    }
                }))
                @if let Some(body) = body {
                    @if !body.explanation.is_empty() { p { (self.prose(&body.explanation)) } }
                    @if let Some(chart) = body.chart { (self.chart(chart)) }
                    @if !body.why_it_matters.is_empty() {
                        p.why { strong { "Why it matters " } (self.prose(&body.why_it_matters)) }
                    }
                }
            }
        }
    }

    fn key_number(self, key: &KeyNumber) -> Markup {
        html! {
            div {
                dt { (clean(&key.name)) }
                dd.value { (self.prose(&Prose::claim(&key.value))) }
                @for change in &key.changes {
                    @let starts = |word| change.text().to_lowercase().starts_with(word);
                    dd.change.up[starts("up ")].down[starts("down ")] { (self.prose(&Prose::claim(change))) }
                }
            }
        }
    }

    fn chart(self, charted @ (chart, evidence): Charted) -> Markup {
        let number = outline::charts(self.run).iter().position(|(other, _)| std::ptr::eq(*other, chart));
        figure(charted, number, &format!("#{}", self.anchor(&evidence.id, None)))
    }

    fn result(self, chart: Option<Charted>, table: Option<&Table>) -> Markup {
        let chart = chart.map(|chart| self.chart(chart)).filter(|chart| !chart.0.is_empty());
        html! {
            @if let Some(chart) = &chart { (chart) }
            @if let Some(table) = table {
                div.result data-evidence=[table.evidence.map(|evidence| clean(&evidence.id))] {
                    @if chart.is_some() && table.rows.len() > MOST_ROWS_BESIDE_A_CHART {
                        details { summary { "The table" } (table::result(table)) }
                    } @else {
                        (table::result(table))
                    }
                }
            }
        }
    }

    fn item(self, item: &Item) -> Markup {
        html! {
            li.labelled[item.label.is_some()] {
                @if let Some((label, tone)) = item.label {
                    span.tag.good[tone == Tone::Good].doubtful[tone == Tone::Doubtful].bad[tone == Tone::Bad] { (label) }
                    " "
                }
                div {
                    (self.prose(&item.text))
                    @for line in &item.details { div.detail { (self.prose(line)) } }
                }
            }
        }
    }

    fn exhibit(self, exhibit: &Exhibit) -> Markup {
        let evidence = exhibit.evidence;
        html! {
            details.exhibit data-evidence=(clean(&evidence.id)) {
                summary {
                    span.id { (clean(&evidence.id)) } " " span.purpose { (exhibit.purpose) } " " span.facts { (exhibit.facts) }
                }
                div.evidence id=(self.anchor(&evidence.id, None)) {
                    @match &evidence.method {
                        Method::Sql { sql } => pre.sql { (sql::laid_out(sql, SQL_WIDTH)) },
                        Method::Python { code, .. } => {
                            pre.python { (clean_code(code.trim_end())) }
                            @if let Some(png) = picture::png(evidence) {
                                img.picture src=(picture::data_url(&png)) alt=(exhibit.purpose);
                            }
                        },
                    }
                    @if let Some(output) = &exhibit.output { pre.output { (output) } }
                    @for warning in &exhibit.warnings { p.notice { (warning) } }
                    @if exhibit.table.rows.is_empty() {
                        @if let Some(note) = &exhibit.table.note { p.aside { (note) } }
                    } @else {
                        (table::exhibit(&exhibit.table, |cell| self.anchor(&evidence.id, Some(cell))))
                    }
                }
            }
        }
    }
}
