//! The markup of each block of an outline.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};
use vouch_evidence::{Evidence, Figure, KeyNumber, Method, Run};

use super::figure::figure;
use crate::outline::{self, Block, Card, Charted, Exhibit, Item, Part, Prose, Table, Tone};
use crate::plain::{clean, clean_code};
use crate::sql;

const SQL_WIDTH: usize = 88;
/// A table that is longer than this starts folded below its chart.
const MOST_ROWS_BESIDE_A_CHART: usize = 12;

/// A date or a short name stays on one line.
const LONGEST_UNWRAPPED: usize = 18;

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
                        details { summary { "The table" } (self.table(table, false)) }
                    } @else {
                        (self.table(table, false))
                    }
                }
            }
        }
    }

    /// The cells of a table in the trail have ids, for figures to link to.
    fn table(self, table: &Table, has_ids: bool) -> Markup {
        let id = |row, column| table.evidence.filter(|_| has_ids).map(|e| self.anchor(&e.id, Some((row, column))));
        // What a cell sorts by, where that is not its text.
        let order = |evidence: &Evidence, row: usize, column: usize| {
            let value = evidence.rows.get(row)?.get(column).filter(|_| !has_ids)?;
            value.as_f64().or_else(|| Some(value.as_timestamp()?.and_utc().timestamp() as f64))
        };
        let is_sortable = table.evidence.is_some() && !has_ids && table.rows.len() > 2;
        let label = table.evidence.map_or("Table".to_owned(), |evidence| clean(&evidence.purpose));
        html! {
            div.table tabindex="0" role="group" aria-label=(label) {
                table {
                    thead { tr {
                        @for column in &table.columns {
                            th.n[column.is_number] scope="col" {
                                @if is_sortable { button type="button" data-sort { (column.title) } } @else { (column.title) }
                            }
                        }
                    } }
                    tbody {
                        @for row in &table.rows { tr {
                            @for (at, (cell, column)) in row.cells.iter().zip(&table.columns).enumerate() {
                                @let order = table.evidence.and_then(|evidence| order(evidence, row.place, at));
                                td.n[column.is_number].long[!column.is_number && cell.len() > LONGEST_UNWRAPPED] id=[id(row.place, at)] data-order=[order] { (cell) }
                            }
                        } }
                    }
                }
            }
            @if let Some(note) = &table.note { p.aside { (note) } }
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
            details.exhibit.used[exhibit.is_used] data-evidence=(clean(&evidence.id)) {
                summary {
                    span.id { (clean(&evidence.id)) } " " span.purpose { (exhibit.purpose) } " " span.facts { (exhibit.facts) }
                }
                div.evidence id=(self.anchor(&evidence.id, None)) {
                    @match &evidence.method {
                        Method::Sql { sql } => pre.sql { (sql::laid_out(sql, SQL_WIDTH)) },
                        Method::Python { code, picture, .. } => {
                            pre.python { (clean_code(code.trim_end())) }
                            @if let Some(picture) = picture.as_ref().filter(|picture| BASE64_STANDARD.decode(picture).is_ok()) {
                                img src={ "data:image/png;base64," (picture) } alt=(exhibit.purpose);
                            }
                        },
                    }
                    @if let Some(output) = &exhibit.output { pre.output { (output) } }
                    @for warning in &exhibit.warnings { p.notice { (warning) } }
                    @if exhibit.table.rows.is_empty() {
                        @if let Some(note) = &exhibit.table.note { p.aside { (note) } }
                    } @else {
                        (self.table(&exhibit.table, true))
                    }
                }
            }
        }
    }
}
