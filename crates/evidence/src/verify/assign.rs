//! Settles the figures of a sentence together. One that rounds to a cell is refused only where the sentence fits the
//! table better when it is read as speaking of another cell.

use itertools::Itertools;

use super::Fault;
use super::amount::Hedge;
use super::bind::{Binding, Cell, Fits};
use super::reading::Reading;
use super::rows::{Context, Objection, Rows};
use super::text::{Around, Words};

impl Reading<'_> {
    pub fn bind_all(&self, context: &Context) -> Result<Vec<Binding>, Fault> {
        let all = (0..self.figures.len()).map(|figure| self.fits(figure, context)).collect_vec();
        let settle = |(figure, fits): (usize, &Fits)| {
            if let Some(binding) = &fits.binding {
                return Ok(binding.clone());
            }
            // A loose figure fits some cell by chance.
            let is_exact = matches!(self.figures[figure].hedge, Hedge::None | Hedge::About);
            let mut refused = fits.refused.iter().filter(|_| is_exact);
            let settled = refused.find_map(|(cell, objection)| self.despite(figure, *cell, objection, &all));
            settled.ok_or_else(|| self.unbound(figure, fits.refused.first().cloned()))
        };
        let mut bindings: Vec<Binding> = all.iter().enumerate().map(settle).try_collect()?;
        let cells = bindings.iter().map(Binding::cell).collect_vec();
        for (figure, binding) in bindings.iter_mut().enumerate() {
            // Two figures that read alike and are one cell leave another cell unread.
            let words = |figure: usize| self.words(self.figures[figure].span());
            let is_repeated = (0..figure).any(|other| cells[other] == cells[figure] && words(other) == words(figure));
            if let Binding::Cell(cell, None) = *binding
                && (is_repeated || self.has_twin(figure, &cells))
            {
                *binding = self.doubted(cell);
            }
        }
        Ok(bindings)
    }

    /// "A trails B, 47 to 43" may put the larger first, as a score does.
    fn is_score(&self, figure: usize) -> bool {
        let mut pairs = self.figures.iter().enumerate().tuple_windows();
        pairs.any(|((at, first), (_, second))| {
            (at..at + 2).contains(&figure)
                && first.size > second.size
                && self.tokens.before(second.start, 1) == "to"
                && second.start <= first.tokens.end + 2
                && !self.tokens.holds(0..first.start, Words("from"))
        })
    }

    /// Binds a figure to this cell after all, unless the reading that gives it to another cell is the better one.
    fn despite(&self, figure: usize, cell: Cell, objection: &Objection, all: &[Fits]) -> Option<Binding> {
        let given = || all.iter().filter_map(|fits| fits.binding.as_ref()?.cell());
        let (rivals, is_weak) = match *objection {
            Objection::OtherRow => {
                let rows = Rows::new(self, cell.place.0, figure);
                let rivals = rows.in_place_of(cell.row).map(|row| (cell.place, row)).collect_vec();
                (rivals, rows.is_loosely_named(cell))
            }
            Objection::OtherColumn(rival) => {
                let rivals = Vec::from_iter((rival.0 == cell.place.0).then_some((rival, cell.row)));
                (rivals, self.is_loosely_called(figure, cell.place, rival))
            }
            _ => return None,
        };
        let is_rival = |other: Cell| rivals.contains(&(other.place, other.row));
        let is_swapped = all.iter().enumerate().any(|(other, fits)| {
            other != figure && fits.binding.is_none() && fits.refused.iter().any(|(other, _)| is_rival(*other))
        });
        // No sentence gives one cell two values, and few give it twice.
        let is_taken = given().any(is_rival);
        if given().contains(&cell) || !(is_taken || (is_weak && !is_swapped) || (is_swapped && self.is_score(figure))) {
            return None;
        }
        let is_named = self.tables[cell.place.0].keys().all(|(at, dimension)| {
            self.mentions_of(cell.place.0, at).iter().any(|mention| dimension.holds(cell.row, &mention.keys))
        });
        let is_sure = is_taken && is_named && matches!(objection, Objection::OtherRow);
        Some(if is_sure { Binding::Cell(cell, None) } else { self.doubted(cell) })
    }
}
