//! A table whose cells are already written.

use itertools::Itertools;
use vouch_evidence::{Chart, ChartKind, Evidence, numbers};

use super::Charted;
use crate::cells::{self, Format, Precision};
use crate::chart::data::{self, Data, Key};
use crate::chart::is_among;
use crate::plain::{clean, counted, titled};

#[derive(Clone, Debug, Default)]
pub struct Table<'a> {
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    /// Says what is left out.
    pub note: Option<String>,
    /// The evidence that the rows are from, if any.
    pub evidence: Option<&'a Evidence>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub title: String,
    pub is_number: bool,
}

#[derive(Clone, Debug)]
pub struct Row {
    /// Its place in the evidence.
    pub place: usize,
    pub cells: Vec<String>,
}

impl<'a> Table<'a> {
    /// A table of text. A column whose cells all look like numbers is aligned as one.
    pub fn of_text(titles: &[&str], rows: &[Vec<String>]) -> Self {
        let looks_like_number = |cell: &str| {
            let digits = cell.trim_start_matches(['-', '<']).trim_end_matches('%').replace(',', "");
            cell.is_empty() || digits.parse::<f64>().is_ok_and(f64::is_finite)
        };
        let cell = |row: &Vec<String>, at: usize| row.get(at).map(|cell| clean(cell)).unwrap_or_default();
        let column = |(at, title): (usize, &&str)| Column {
            title: clean(title),
            is_number: rows.iter().all(|row| looks_like_number(&cell(row, at))),
        };
        let row = |(place, row)| Row { place, cells: (0..titles.len()).map(|at| cell(row, at)).collect() };
        Self {
            columns: titles.iter().enumerate().map(column).collect(),
            rows: rows.iter().enumerate().map(row).collect(),
            ..Self::default()
        }
    }

    /// The first `most` rows of the evidence.
    pub fn head(evidence: &'a Evidence, most: usize, precision: Precision) -> Self {
        let mut table = Self::of_rows(evidence, 0..most.min(evidence.rows.len()), precision);
        table.note = match table.rows.len() as u64 {
            0 => Some("No rows.".into()),
            shown if shown < evidence.row_count => {
                let shown = numbers::grouped(shown as f64, 0);
                Some(format!("The first {shown} of {}.", counted(evidence.row_count, "row")))
            }
            _ => None,
        };
        table
    }

    pub fn of_rows(evidence: &'a Evidence, places: impl IntoIterator<Item = usize>, precision: Precision) -> Self {
        let formats: Vec<Format> = (0..evidence.columns.len()).map(|at| Format::new(evidence, at, precision)).collect();
        let column = |(name, format): (&String, &Format)| Column {
            title: if precision == Precision::Exact { clean(name) } else { cells::title(name, &format.unit) },
            is_number: format.is_number,
        };
        let row = |place: usize| {
            let values = evidence.rows.get(place).filter(|values| values.len() == formats.len())?;
            Some(Row { place, cells: values.iter().zip(&formats).map(|(value, format)| format.cell(value)).collect() })
        };
        Self {
            columns: evidence.columns.iter().zip(&formats).map(column).collect(),
            rows: places.into_iter().filter_map(row).collect(),
            note: None,
            evidence: Some(evidence),
        }
    }

    /// The columns that a chart draws.
    pub fn charted(chart: &Chart, evidence: &'a Evidence) -> Self {
        let mut table = Self::head(evidence, evidence.rows.len(), Precision::Readable);
        table.mark_partial(chart);
        let names = [&chart.x].into_iter().chain(&chart.series).chain(data::drawn(chart));
        let drawn: Vec<usize> = names.filter_map(|name| evidence.column(name)).collect();
        table.columns = drawn.iter().map(|at| table.columns[*at].clone()).collect();
        table.rows.iter_mut().for_each(|row| row.cells = drawn.iter().map(|at| row.cells[*at].clone()).collect());
        table
    }

    /// The same rows with a column for each series of their chart, where they hold nothing else.
    pub fn crossed(&self, (chart, evidence): Charted) -> Option<Table<'static>> {
        let is_charted_whole = self.evidence?.id == evidence.id && self.columns.len() == 3 && !evidence.is_truncated();
        let panels = Data::panels(chart, evidence).ok().filter(|_| is_charted_whole && chart.series.is_some())?;
        let [data] = &panels[..] else { return None };
        let is_each_row_a_cell = data.values().count() == evidence.rows.len()
            && data.series.iter().all(|series| series.values.iter().map(|(key, _)| key).all_unique());
        let series = data.series.iter().map(|series| Column { title: series.name.clone(), is_number: true });
        let row = |(place, key): (usize, &Key)| {
            let cells =
                data.series.iter().map(|series| series.at(place).map_or("–".into(), |n| data.format.number(n)));
            Row { place, cells: [key.name()].into_iter().chain(cells).collect() }
        };
        (is_each_row_a_cell && chart.kind != ChartKind::Scatter).then(|| Table {
            columns: [Column { title: data.x_title.clone(), is_number: false }].into_iter().chain(series).collect(),
            rows: data.keys.iter().enumerate().map(row).collect(),
            note: Some(format!(
                "{} and {}.",
                data.caption(),
                titled(chart.series.as_deref().unwrap_or_default()).to_lowercase()
            )),
            evidence: None,
        })
    }

    /// Leaves out a waterfall's total where it is the last column, as it would only repeat in every row.
    pub fn drop_total(&mut self, chart: &Chart) {
        let last = self.evidence.filter(|it| it.id == chart.evidence).and_then(|it| it.columns.last());
        if last.is_some() && last == data::total_column(chart) {
            self.columns.pop();
            self.rows.iter_mut().for_each(|row| row.cells.truncate(self.columns.len()));
        }
    }

    /// Marks the periods that the table's chart knows to be partial.
    pub fn mark_partial(&mut self, chart: &Chart) {
        let Some(evidence) = self.evidence.filter(|evidence| evidence.id == chart.evidence) else { return };
        let Some(column) = evidence.column(&chart.x) else { return };
        for row in &mut self.rows {
            if is_among(&evidence.rows[row.place][column], &chart.partial) {
                row.cells[column] += " (partial)";
            }
        }
    }
}
