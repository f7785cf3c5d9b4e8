//! Runs as Markdown.

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use vouch_evidence::{Method, Run};

use crate::outline::{self, Block, Card, Charted, Exhibit, Item, Part, Prose, Room, Rows, Table};
use crate::picture;
use crate::plain::{clean, clean_code};
use crate::{chart, sql};

const ROOM: Room = Room { findings_in_full: 3, table_rows: 200 };
/// The rows of a finding's chart that stand in for it where there can be no picture.
const MOST_CHART_ROWS: usize = 12;
const SQL_WIDTH: usize = 100;
const ESCAPED_IN_LINKS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// Markdown, and the pictures that belong in the same folder.
#[derive(Clone, Debug)]
pub struct Document {
    pub text: String,
    /// Each file's name and content.
    pub files: Vec<(String, Vec<u8>)>,
}

/// The result of a run as text that stands alone: tables in place of charts, and no trail.
pub fn run(run: &Run) -> String {
    let mut writer = Writer { stem: None, files: Vec::new() };
    let title = run.report.as_ref().map(|_| heading(run));
    title.into_iter().chain(outline::parts(run, ROOM).iter().map(|part| writer.part(part, 2))).join("\n\n") + "\n"
}

/// A run to pass on, with its trail, and with its charts as files whose names start with `stem`.
pub fn document(run: &Run, stem: &str) -> Document {
    let mut writer = Writer { stem: Some(stem), files: Vec::new() };
    let mut text = vec![heading(run)];
    let room = Room { findings_in_full: usize::MAX, ..ROOM };
    text.extend(outline::parts(run, room).iter().map(|part| writer.part(part, 2)));
    text.push("## The trail".into());
    text.extend(outline::trail(run, Rows::Charted).iter().map(|part| writer.part(part, 3)));
    Document { text: text.join("\n\n") + "\n", files: writer.files }
}

/// Any table of text.
pub fn table(headers: &[&str], rows: &[Vec<String>]) -> String {
    grid(&Table::of_text(headers, rows))
}

fn heading(run: &Run) -> String {
    let period = run.report.iter().flat_map(|report| &report.period).map(|period| escaped(&clean(period)));
    let head = [format!("# {}", escaped(&outline::title(run))), aside(&outline::byline(run))];
    head.into_iter().chain(period).join("\n\n")
}

struct Writer<'a> {
    /// None when no files can be written.
    stem: Option<&'a str>,
    files: Vec<(String, Vec<u8>)>,
}

impl Writer<'_> {
    fn part(&mut self, part: &Part, level: usize) -> String {
        let title = part.title.iter().map(|title| format!("{} {}", "#".repeat(level), escaped(title)));
        title.chain(part.blocks.iter().map(|block| self.block(block))).filter(|text| !text.is_empty()).join("\n\n")
    }

    fn block(&mut self, block: &Block) -> String {
        match block {
            Block::Lead(prose) | Block::Paragraph(prose) => self.prose(prose),
            Block::Aside(text) => aside(text),
            Block::Notice { title, message } => format!("> **{title}.** {}", self.prose(message)),
            Block::Finding(card) => self.card(card),
            Block::KeyNumbers(numbers) => {
                let rows = numbers.iter().map(|key| {
                    let changes = key.changes.iter().map(|change| self.prose(&Prose::claim(change))).join(", ");
                    format!(
                        "| {} | {} | {changes} |",
                        escaped(&clean(&key.name)),
                        self.prose(&Prose::claim(&key.value))
                    )
                });
                ["| Measure | Value | Change |\n| --- | ---: | --- |".to_owned()].into_iter().chain(rows).join("\n")
            }
            Block::Result { chart, table } => {
                let picture = chart.and_then(|chart| self.chart(chart, table.is_none()));
                picture.into_iter().chain(table.as_ref().map(grid)).join("\n\n")
            }
            Block::Picture(drawn) => self.picture(&drawn.title, "png", drawn.png.clone()).unwrap_or_default(),
            Block::List(items) => items.iter().map(|item| self.item(item)).join("\n"),
            Block::Questions(questions) => questions.iter().map(|text| format!("- {}", escaped(text))).join("\n"),
            Block::Exhibit(exhibit) => self.exhibit(exhibit),
        }
    }

    /// In a document, each figure is a link to its evidence, titled with its cell.
    fn prose(&self, prose: &Prose) -> String {
        let mut text = String::new();
        for passage in &prose.0 {
            for span in &passage.spans {
                let starts_line = text.is_empty();
                let words = if starts_line { escaped(&span.text) } else { escaped_inline(&span.text) };
                text += &match span.figure.filter(|_| self.stem.is_some()) {
                    Some(figure) => {
                        let cell = figure.row.zip(figure.column.as_ref());
                        let cell = cell.map(|(row, name)| format!("row {}, {}", row.saturating_add(1), clean(name)));
                        let title = escaped_inline(&cell.unwrap_or("row count".into())).replace('"', "\\\"");
                        format!("[{words}](#{} \"{title}\")", linked(&figure.evidence.to_lowercase()))
                    }
                    None => words,
                };
            }
            text.extend(passage.doubt.map(|_| " *(uncertain)*"));
        }
        text
    }

    fn card(&mut self, card: &Card) -> String {
        let untested = if card.finding.untested { " *(untested)*" } else { "" };
        let headline = format!("{}. {}{untested}", card.place + 1, self.prose(&card.headline));
        let Some(body) = &card.body else { return headline };
        let chart = body.chart.and_then(|chart| self.chart(chart, true)).unwrap_or_default();
        let why = Some(self.prose(&body.why_it_matters)).filter(|why| !why.is_empty());
        let why = why.map(|why| format!("*Why it matters:* {why}")).unwrap_or_default();
        [format!("### {headline}"), self.prose(&body.explanation), chart, why]
            .iter()
            .filter(|text| !text.is_empty())
            .join("\n\n")
    }

    /// A picture, or where there can be none and no table follows, the chart's rows.
    fn chart(&mut self, (chart, evidence): Charted, stands_alone: bool) -> Option<String> {
        if self.stem.is_some() {
            return self.picture(&chart.title, "svg", chart::svg(chart, evidence).ok()?.into_bytes());
        }
        (stands_alone && evidence.rows.len() <= MOST_CHART_ROWS).then(|| grid(&Table::charted(chart, evidence)))
    }

    fn picture(&mut self, title: &str, extension: &str, content: Vec<u8>) -> Option<String> {
        let name = format!("{}-{}.{extension}", self.stem?, self.files.len() + 1);
        let link = format!("![{}]({})", escaped_inline(&clean(title)), linked(&name));
        self.files.push((name, content));
        Some(link)
    }

    fn item(&self, item: &Item) -> String {
        let label = item.label.map(|(label, _)| format!("**{label}:** ")).unwrap_or_default();
        let details = item.details.iter().map(|line| format!("\n  - {}", self.prose(line)));
        format!("- {label}{}{}", self.prose(&item.text), details.collect::<String>())
    }

    fn exhibit(&mut self, exhibit: &Exhibit) -> String {
        let mut text = vec![
            format!("#### {}", escaped(&clean(&exhibit.evidence.id))),
            format!("{} *({})*", escaped(&exhibit.purpose), exhibit.facts),
        ];
        match &exhibit.evidence.method {
            Method::Sql { sql } => text.push(fenced("sql", &sql::laid_out(sql, SQL_WIDTH))),
            Method::Python { code, .. } => {
                text.push(fenced("python", &clean_code(code.trim_end())));
                text.extend(picture::png(exhibit.evidence).and_then(|png| self.picture(&exhibit.purpose, "png", png)));
            }
        }
        text.extend(exhibit.warnings.iter().map(|warning| format!("**Warning:** {}", escaped(warning))));
        text.extend((!exhibit.table.rows.is_empty()).then(|| grid(&exhibit.table)));
        text.join("\n\n")
    }
}

fn grid(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let titles = line(table.columns.iter().map(|column| escaped_inline(&column.title)).collect());
    let rules = line(table.columns.iter().map(|column| if column.is_number { "---:" } else { "---" }.into()).collect());
    let rows = table.rows.iter().map(|row| line(row.cells.iter().map(|cell| escaped_inline(cell)).collect()));
    let note = table.note.iter().map(|note| format!("\n{}", aside(note)));
    [titles, rules].into_iter().chain(rows).chain(note).join("\n")
}

/// Code in a fence that is longer than any run of backticks inside it.
fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}")
}

fn aside(text: &str) -> String {
    format!("*{}*", escaped(text.trim()))
}

fn linked(name: &str) -> String {
    utf8_percent_encode(name, ESCAPED_IN_LINKS).to_string()
}

/// Text that stays text inside a line or a table's cell.
fn escaped_inline(text: &str) -> String {
    let letters: Vec<char> = text.chars().collect();
    let is_letter = |at: Option<usize>| at.and_then(|at| letters.get(at)).is_some_and(|c| c.is_alphanumeric());
    let mut out = String::with_capacity(text.len());
    for (at, &c) in letters.iter().enumerate() {
        let is_markup = match c {
            // Inside a word it marks nothing, and column names are full of them.
            '_' => !(is_letter(at.checked_sub(1)) && is_letter(Some(at + 1))),
            // These would make a link of an address.
            ':' => letters.get(at + 1) == Some(&'/'),
            '.' => letters[..at].ends_with(&['w', 'w', 'w']),
            // At its end, the text may be followed by a figure's link, which this would turn into a picture.
            '!' => at + 1 == letters.len(),
            _ => "\\`*[]<>|~&$#".contains(c),
        };
        out.extend(is_markup.then_some('\\'));
        out.push(if c == '\n' { ' ' } else { c });
    }
    out
}

/// Text that stays text at the start of a line too, where it could open a list or a block of code.
fn escaped(text: &str) -> String {
    let text = escaped_inline(text.trim_start());
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let marks: &[char] = if digits.is_empty() { &['-', '+', '='] } else { &['.', ')'] };
    let opens_block = rest.strip_prefix(marks).is_some_and(|after| !after.starts_with(char::is_alphanumeric));
    if opens_block { format!("{digits}\\{rest}") } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text() {
        for (text, written) in [
            ("<b>a|b</b> ![x](http://e)", "\\<b\\>a\\|b\\</b\\> !\\[x\\](http\\://e)"),
            ("unit_price is _not_ **bold**", "unit_price is \\_not\\_ \\*\\*bold\\*\\*"),
            ("1. first\n# second", "1\\. first \\# second"),
            ("- item", "\\- item"),
            ("-3.5 and 2.5", "-3.5 and 2.5"),
        ] {
            assert_eq!(escaped(text), written);
        }
        assert_eq!(fenced("sql", "SELECT '```'"), "````sql\nSELECT '```'\n````");
    }
}
