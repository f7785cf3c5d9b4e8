//! Runs in a terminal.

mod grid;
mod plots;

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;
use vouch_evidence::{ChartKind, Command, KeyNumber, Method, Run, Step};

use crate::outline::{self, Block, Card, Charted, Exhibit, Item, Part, Prose, Room, Rows, Table, Tone};
pub use crate::plain::clean;
use crate::plain::clean_code;
use crate::sql;

const ROOM: Room = Room { findings_in_full: 3, table_rows: 60 };
/// Up to this many rows by two keys read best as a list with bars.
const MOST_UNCROSSED_ROWS: usize = 12;
const PREVIEW_ROWS: usize = 5;
/// Longer lines of prose are hard to read, however wide the window.
const WIDEST_PROSE: usize = 100;
/// Narrower than this, nothing can be laid out, so lines are left to wrap.
const NARROWEST: usize = 24;

const PLAIN: Style = Style::new();
const STRONG: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const ACCENT: Style = AnsiColor::Cyan.on_default();
const DOUBT: Style = AnsiColor::Yellow.on_default();

#[derive(Clone, Copy, Debug)]
pub struct Terminal {
    /// In columns.
    pub width: usize,
    pub colour: bool,
}

/// The result of a run, and the command that shows its trail.
pub fn run(run: &Run, terminal: &Terminal) -> String {
    let has_trail = !run.evidence.is_empty() && run.command != Command::Sql;
    let hint = has_trail.then(|| terminal.wrap(&format!("Evidence: vouch show {}", clean(&run.id)), FAINT));
    result(run, terminal).into_iter().chain(hint).join("\n\n") + "\n"
}

/// The result of a run, and how it was reached.
pub fn trail(run: &Run, terminal: &Terminal) -> String {
    let title = run.report.is_none().then(|| terminal.wrap(&outline::title(run), STRONG));
    let rule = terminal.paint(&format!("{:─<1$}", "── The trail ", terminal.columns().min(WIDEST_PROSE)), FAINT);
    let trail = outline::trail(run, Rows::Preview(PREVIEW_ROWS));
    let trail = trail.iter().map(|part| terminal.part(part));
    title.into_iter().chain(result(run, terminal)).chain([rule]).chain(trail).join("\n\n") + "\n"
}

fn result(run: &Run, terminal: &Terminal) -> Vec<String> {
    let title = run.report.iter().map(|report| {
        let period = report.period.iter().map(|period| terminal.wrap(&clean(period), FAINT));
        [terminal.wrap(&outline::title(run), STRONG)].into_iter().chain(period).join("\n")
    });
    title.chain(outline::parts(run, ROOM).iter().map(|part| terminal.part(part))).collect()
}

/// One step as it happens, with no line end.
pub fn step(step: &Step, terminal: &Terminal) -> String {
    terminal.item(&outline::step(step), "accepted".len())
}

/// Any table of text, fitted to the width.
pub fn table(headers: &[&str], rows: &[Vec<String>], terminal: &Terminal) -> String {
    grid::draw(&Table::of_text(headers, rows), None, terminal) + "\n"
}

impl Terminal {
    fn columns(&self) -> usize {
        self.width.max(NARROWEST)
    }

    /// The room that is left beside a margin.
    fn beside(&self, margin: usize) -> Self {
        Self { width: self.columns().saturating_sub(margin), ..*self }
    }

    /// Each word is styled by itself, so that no style runs over a line end.
    fn paint(&self, text: &str, style: Style) -> String {
        if !self.colour || style == PLAIN {
            return text.to_owned();
        }
        let word = |word: &str| if word.is_empty() { String::new() } else { format!("{style}{word}{style:#}") };
        text.split('\n').map(|line| line.split(' ').map(word).join(" ")).join("\n")
    }

    fn wrap(&self, text: &str, style: Style) -> String {
        fill(&self.paint(text, style), self.columns().min(WIDEST_PROSE))
    }

    fn styled(&self, prose: &Prose, style: Style) -> String {
        let mut text = String::new();
        for passage in &prose.0 {
            for span in &passage.spans {
                let style = match (passage.doubt, span.figure) {
                    (Some(_), _) => style.italic(),
                    (None, Some(_)) => style.fg_color(ACCENT.get_fg_color()),
                    (None, None) => style,
                };
                text += &self.paint(&span.text, style);
            }
            text.extend(passage.doubt.map(|_| self.paint(" [uncertain]", DOUBT)));
        }
        text
    }

    fn prose(&self, prose: &Prose, style: Style) -> String {
        self.wrap(&self.styled(prose, style), PLAIN)
    }

    fn part(&self, part: &Part) -> String {
        let mut text = part.title.as_ref().map(|title| self.wrap(title, STRONG) + "\n").unwrap_or_default();
        for (at, block) in part.blocks.iter().enumerate() {
            let is_headline = matches!(block, Block::Finding(Card { body: None, .. }));
            text += match (at, is_headline) {
                (0, _) => "",
                (_, true) => "\n",
                _ => "\n\n",
            };
            text += &self.block(block);
        }
        text.trim_end().to_owned()
    }

    fn block(&self, block: &Block) -> String {
        match block {
            Block::Lead(prose) => self.prose(prose, STRONG),
            Block::Paragraph(prose) => self.prose(prose, PLAIN),
            Block::Aside(text) => self.wrap(text, FAINT),
            Block::Notice { title, message } => {
                let title = self.paint(&format!("{title}. "), DOUBT.bold());
                self.wrap(&(title + &self.styled(message, PLAIN)), PLAIN)
            }
            Block::Finding(card) => self.card(card),
            Block::KeyNumbers(numbers) => self.key_numbers(numbers),
            Block::Result { chart, table } => self.result(*chart, table.as_ref()),
            Block::Picture(drawn) => {
                self.wrap(&format!("A picture was drawn. Save it with: vouch show {} -o picture.png", drawn.run), PLAIN)
            }
            Block::List(items) => {
                let widest = items.iter().filter_map(|item| Some(item.label?.0.len())).max().unwrap_or_default();
                items.iter().map(|item| self.item(item, widest)).join("\n")
            }
            Block::Questions(questions) => questions
                .iter()
                .map(|text| hang(&self.paint("› ", FAINT), &self.beside(2).wrap(text, PLAIN)))
                .join("\n"),
            Block::Exhibit(exhibit) => self.exhibit(exhibit),
        }
    }

    fn card(&self, card: &Card) -> String {
        let number = format!("{}. ", card.place + 1);
        let inner = self.beside(number.len());
        let mut headline = inner.styled(&card.headline, if card.body.is_some() { STRONG } else { PLAIN });
        if card.finding.untested {
            headline += &self.paint(" [untested]", DOUBT);
        }
        let mut text = inner.wrap(&headline, PLAIN);
        if let Some(body) = &card.body {
            if !body.explanation.is_empty() {
                text = text + "\n" + &inner.prose(&body.explanation, PLAIN);
            }
            let plot = body.chart.and_then(|chart| plots::draw(chart, plots::Size::Small, &inner));
            text.extend(plot.map(|plot| format!("\n\n{plot}\n")));
            if !body.why_it_matters.is_empty() {
                let why = inner.paint("Why it matters: ", FAINT) + &inner.styled(&body.why_it_matters, PLAIN);
                text = text + "\n" + &inner.wrap(&why, PLAIN);
            }
        }
        hang(&self.paint(&number, ACCENT.bold()), text.trim_end())
    }

    fn key_numbers(&self, numbers: &[KeyNumber]) -> String {
        let widest = |text: fn(&KeyNumber) -> &str| numbers.iter().map(|key| clean(text(key)).width()).max();
        let names = widest(|key| &key.name).unwrap_or_default();
        let values = widest(|key| key.value.text()).unwrap_or_default();
        let line = |key: &KeyNumber| {
            let gap = (names + values + 2).saturating_sub(clean(&key.name).width() + clean(key.value.text()).width());
            let value = self.styled(&Prose::claim(&key.value), STRONG);
            let changes = key.changes.iter().map(|change| self.styled(&Prose::claim(change), PLAIN)).join(", ");
            match self.columns().checked_sub(names + values + 4) {
                Some(NARROWEST..) => {
                    let start = format!("{}{}{value}  ", clean(&key.name), " ".repeat(gap));
                    hang(&start, &self.beside(names + values + 4).wrap(&changes, PLAIN))
                }
                _ => self.wrap(&format!("{}: {value} {changes}", clean(&key.name)), PLAIN),
            }
        };
        numbers.iter().map(line).join("\n")
    }

    /// Where the chart is a bar for each row of the table, the bars stand in the table. A long table by two keys is
    /// crossed, if that fits.
    fn result(&self, chart: Option<Charted>, table: Option<&Table>) -> String {
        let crossed = chart.zip(table).filter(|(_, table)| table.rows.len() > MOST_UNCROSSED_ROWS);
        let crossed = crossed.and_then(|(chart, table)| table.crossed(chart));
        if let Some(crossed) = crossed.filter(|table| table.rows.len() <= ROOM.table_rows && grid::fits(table, self)) {
            let lines = chart.filter(|(chart, _)| matches!(chart.kind, ChartKind::Line | ChartKind::Area));
            let plot = lines.and_then(|chart| plots::draw(chart, plots::Size::Large, self));
            return plot.into_iter().chain([grid::draw(&crossed, None, self)]).join("\n\n");
        }
        let bars = chart.zip(table).and_then(|(chart, table)| plots::beside_rows(chart, table));
        let plot = chart.filter(|_| bars.is_none()).and_then(|chart| plots::draw(chart, plots::Size::Large, self));
        plot.into_iter().chain(table.map(|table| grid::draw(table, bars.as_ref(), self))).join("\n\n")
    }

    fn item(&self, item: &Item, label_width: usize) -> String {
        let start = match item.label {
            Some((label, tone)) => {
                let style = match tone {
                    Tone::Good => AnsiColor::Green.on_default(),
                    Tone::Doubtful => DOUBT,
                    Tone::Bad => AnsiColor::Red.on_default(),
                    Tone::Neutral => FAINT,
                };
                self.paint(&format!("{label:label_width$}  "), style)
            }
            None => self.paint("• ", FAINT),
        };
        let inner = self.beside(textwrap::core::display_width(&start));
        let details = item.details.iter().map(|line| inner.prose(line, FAINT));
        hang(&start, &[inner.prose(&item.text, PLAIN)].into_iter().chain(details).join("\n"))
    }

    fn exhibit(&self, exhibit: &Exhibit) -> String {
        let id = format!("{:4}", clean(&exhibit.evidence.id) + " ");
        let inner = self.beside(id.width());
        let head = format!("{} {}", exhibit.purpose, inner.paint(&format!("({})", exhibit.facts), FAINT));
        let code = match &exhibit.evidence.method {
            Method::Sql { sql } => sql::laid_out(sql, inner.columns()),
            Method::Python { code, .. } => clean_code(code.trim_end()),
        };
        let mut lines = vec![inner.wrap(&head, PLAIN), inner.paint(&code, ACCENT)];
        lines.extend(exhibit.output.iter().map(|output| inner.paint(output, FAINT)));
        lines.extend(exhibit.warnings.iter().map(|warning| inner.wrap(&format!("Warning: {warning}"), DOUBT)));
        if !exhibit.table.rows.is_empty() {
            lines.push(format!("\n{}", grid::draw(&exhibit.table, None, &inner)));
        }
        hang(&self.paint(&id, STRONG), &lines.join("\n"))
    }
}

fn fill(text: &str, width: usize) -> String {
    let options = textwrap::Options::new(width)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .wrap_algorithm(textwrap::WrapAlgorithm::FirstFit);
    textwrap::fill(text, options)
}

/// `text` after `start`, with its further lines indented as far.
fn hang(start: &str, text: &str) -> String {
    let indent = " ".repeat(textwrap::core::display_width(start));
    let line = |(at, line)| format!("{}{line}", if at == 0 { start } else { &indent }).trim_end().to_owned();
    text.split('\n').enumerate().map(line).join("\n")
}

/// `text` in at most `width` columns, ending in an ellipsis if it was longer.
fn cut(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let ends = text.char_indices().map(|(at, _)| at);
    let end = ends.take_while(|end| text[..*end].width() < width).last().unwrap_or_default();
    format!("{}…", text[..end].trim_end())
}

fn pad_right(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

fn pad_left(text: &str, width: usize) -> String {
    format!("{}{text}", " ".repeat(width.saturating_sub(text.width())))
}
