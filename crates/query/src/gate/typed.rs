//! Tells figures that were measured from figures that were typed into the query.

use itertools::{Itertools, iproduct};

/// Enough for a hand-written CASE. More only slows the check.
const MOST_NUMBERS: usize = 32;
/// Values of flags and whole shares, which honest results often equal.
const COMMONPLACE: [f64; 3] = [0.0, 1.0, 100.0];
/// A mean of one constant differs from it by rounding alone.
const TOLERANCE: f64 = 1e-9;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Typed {
    /// The data decides at least some of the cells, by more than choosing among constants.
    pub measured: bool,
    /// Constants that a cell may be. NaN stands for one that is no number, or that was not worked out.
    options: Vec<f64>,
    /// Constants that went into a measurement, and that it equals if the data cancels out: `x - x + 0.31`.
    echoes: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Arithmetic {
    fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
        }
    }
}

fn extend(numbers: &mut Vec<f64>, more: impl IntoIterator<Item = f64>) {
    for number in more {
        if numbers.len() < MOST_NUMBERS && !numbers.contains(&number) {
            numbers.push(number);
        }
    }
}

/// Are these the even steps of a series, of bins or of a sort key? Two values make steps only as 0, 1 or 2.
pub(super) fn are_steps(cells: impl Iterator<Item = f64>) -> bool {
    let values = cells.sorted_by(f64::total_cmp).dedup().collect_vec();
    let are_even = values.iter().tuple_windows().map(|(a, b)| b - a).all_equal();
    let are_enough = matches!(values[..], [_, _, _, ..] | [0.0 | 1.0, 1.0 | 2.0]);
    are_enough && are_even && values.iter().all(|value| value.fract() == 0.0)
}

impl Typed {
    pub fn measured_if(measured: bool) -> Self {
        if measured { Self { measured, ..Self::default() } } else { Self::constant(f64::NAN) }
    }

    pub fn constant(number: f64) -> Self {
        Self { options: vec![number], ..Self::default() }
    }

    /// Many constants, as `generate_series` gives them.
    pub fn series() -> Self {
        Self { options: vec![f64::NAN; 2], ..Self::default() }
    }

    fn is_zero(&self) -> bool {
        !self.measured && self.options == [0.0]
    }

    fn varies(&self) -> bool {
        self.options.len() > 1
    }

    /// Either this value or the other.
    pub fn or(&mut self, other: &Self) {
        self.measured |= other.measured;
        extend(&mut self.options, other.options.iter().copied());
        extend(&mut self.echoes, other.echoes.iter().copied());
        if self.measured {
            // `coalesce(sum(x), 0)` and `greatest(n, 1)` fill a gap, and invent nothing.
            self.options.retain(|option| !option.is_nan() && *option != 0.0 && *option != 1.0);
        }
    }

    /// The data chooses among the options. A choice between 0 and 1 is a flag, which is a measurement.
    pub fn chosen_by_data(&mut self) {
        if self.options == [0.0, 1.0] || self.options == [1.0, 0.0] {
            self.measure();
        }
    }

    /// The value now depends on the data, as a sum does on the number of rows.
    pub fn measure(&mut self) {
        self.measured = true;
        extend(&mut self.echoes, self.options.drain(..).filter(|option| !option.is_nan()));
    }

    /// A mean over rows of data. That of one constant is the constant.
    pub fn blend(&mut self) {
        if self.measured || self.varies() {
            self.measure();
        }
    }

    pub fn arithmetic(&self, operator: Arithmetic, other: &Self) -> Self {
        let scales = matches!(operator, Arithmetic::Multiply | Arithmetic::Divide);
        if scales && self.is_zero() || operator == Arithmetic::Multiply && other.is_zero() {
            return Self::constant(0.0);
        }
        let pairs = |a: &[f64], b: &[f64]| iproduct!(a, b).map(|(a, b)| operator.apply(*a, *b)).collect_vec();
        let mut result = Self { measured: self.measured || other.measured, ..Self::default() };
        extend(&mut result.options, pairs(&self.options, &other.options));
        extend(&mut result.echoes, pairs(&self.echoes, &other.options));
        extend(&mut result.echoes, pairs(&self.options, &other.echoes));
        extend(&mut result.echoes, self.echoes.iter().chain(&other.echoes).copied());
        // Whole factors change units or make bins, and their results often equal them.
        let telling = |number: &f64| !scales || (operator == Arithmetic::Multiply && number.fract() != 0.0);
        extend(&mut result.echoes, self.options.iter().chain(&other.options).copied().filter(telling));
        if self.varies() && other.varies() {
            // Points added up over several conditions are a score.
            result.measure();
        }
        result
    }

    /// The result of a function that the gate does not work out.
    pub fn function<'t>(arguments: impl IntoIterator<Item = &'t Self>) -> Self {
        let (mut result, mut varies) = (Self::default(), false);
        for argument in arguments {
            result.measured |= argument.measured;
            varies |= argument.varies();
            extend(&mut result.echoes, argument.echoes.iter().copied());
        }
        if !result.measured {
            result.options = vec![f64::NAN; 1 + usize::from(varies)];
        }
        result
    }

    /// Is this the same whatever the data holds, or one of a few constants? NULL is neither.
    pub fn is_constant(&self) -> bool {
        !self.measured && !self.options.is_empty()
    }

    /// The typed number that these cells of a measured column turned out to be, if they did.
    pub fn found_in(&self, cells: impl Iterator<Item = f64> + Clone) -> Option<f64> {
        let among = |numbers: &[f64], cell: f64| {
            numbers.iter().copied().find(|number| (cell - number).abs() <= TOLERANCE * cell.abs())
        };
        if self.options.is_empty() && self.echoes.is_empty() {
            return None;
        }
        let telling = |number: &f64| !COMMONPLACE.contains(number);
        let option = cells.clone().find_map(|cell| among(&self.options, cell).filter(telling));
        let echoes: Option<Vec<f64>> =
            cells.filter(|cell| *cell != 0.0).map(|cell| among(&self.echoes, cell)).collect();
        option.or_else(|| echoes?.into_iter().find(telling))
    }
}
