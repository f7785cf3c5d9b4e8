//! Columns that were cut from another: bands of a number, flags for one of its sides, flags of one category, and parts.

use itertools::Itertools;
use vouch_query::{names, roles};

use super::{ABSENT, Dimension, Measure, Order, ROWS_COMPARED};
use crate::stats;
use crate::tally::Tally;

/// A flag is a cut in a number when this share of pairs across its two sides are in order. Rounding spoils a few.
const CUT: f64 = 0.985;
const EXACT_CUT: f64 = 0.998;

const ROWS_OF_A_LEVY: usize = 40;

/// Two unrelated flags that should meet in this many rows all but never meet in none.
const SURELY_MET: f64 = 8.0;
/// An outcome that should happen this often in a group, and never does, cannot happen there.
pub(crate) const BARRED: f64 = 25.0;

/// How many rows there are of each pairing of two noes or yeses.
fn crossed(rows: impl Iterator<Item = (bool, bool)>) -> [[f64; 2]; 2] {
    let mut cells = [[0.0; 2]; 2];
    rows.for_each(|(a, b)| cells[usize::from(a)][usize::from(b)] += 1.0);
    cells
}

/// Do two flags never meet in one of their four ways, as when both are cut from one category?
pub(super) fn are_nested(a: &Measure, b: &Measure) -> bool {
    let known = a.values.iter().zip(&b.values).take(4 * ROWS_COMPARED).filter(|(a, b)| !(*a + *b).is_nan());
    let cells = crossed(known.map(|(a, b)| (*a >= 1.0, *b >= 1.0)));
    let rows: f64 = cells.iter().flatten().sum();
    let expected = |a: usize, b: usize| (cells[a][0] + cells[a][1]) * (cells[0][b] + cells[1][b]) / rows;
    // That an outcome never happens in a group is a finding. That it always does means that the group is a kind of it.
    // Two outcomes that never meet are two ways for one case to end.
    let is_rule = |sides: &(usize, usize)| match (a.more_is_better, b.more_is_better) {
        (None, None) => true,
        (Some(_), None) => *sides == (0, 1),
        (None, Some(_)) => *sides == (1, 0),
        (Some(_), Some(_)) => *sides == (1, 1),
    };
    let least = |sides: (usize, usize)| if is_rule(&sides) { SURELY_MET } else { BARRED };
    itertools::iproduct!(0..2, 0..2).any(|(a, b)| cells[a][b] == 0.0 && expected(a, b) >= least((a, b)))
}

/// Is a flag just one side of a cut in a number, as `late` is of a delay? `is_akin` says that their names are alike.
pub(super) fn separates(flag: &Measure, number: &Measure, is_akin: bool) -> bool {
    let sides = flag.values.iter().map(|side| if side.is_nan() { 2 } else { *side as usize }).take(4 * ROWS_COMPARED);
    let tallies = Tally::by(number, sides, 2);
    let (no, yes, rows) = (tallies[0], tallies[1], tallies[0].rows + tallies[1].rows);
    // Ranks run up to the number of rows, and are half of that apart where the sides do not overlap.
    let ranked = 2.0 * (no + yes).mean_score() - 1.0;
    let in_order = 0.5 + (yes.mean_score() - no.mean_score()).abs() / ranked;
    // A trait, such as sex or species, can all but decide a measure without being cut from it.
    let is_trait = flag.importance < roles::GENERIC_FLAG && !is_akin;
    let is_exact = || {
        let rows = flag.values.iter().zip(&number.values).take(4 * ROWS_COMPARED).filter(|(a, b)| !(*a + *b).is_nan());
        let range = |side: f64| rows.clone().filter(|row| *row.0 == side).map(|row| *row.1).minmax().into_option();
        range(0.0).zip(range(1.0)).is_some_and(|(no, yes)| no.1 < yes.0 || yes.1 < no.0)
    };
    let is_in_order = in_order > if is_trait { EXACT_CUT } else { CUT } || (in_order > 0.9 && is_exact());
    let is_cut = !number.is_binary && is_in_order && rows >= 50.0;
    // `del15` and `over65` name their cut.
    let is_named = is_akin || flag.columns[0].contains(|it: char| it.is_ascii_digit());
    no.rows.min(yes.rows) >= 5.0 && is_cut && (is_named || !has_a_valley(flag, number))
}

/// Is the number zero on one side of the flag, as a refund amount is wherever nothing was refunded?
pub(super) fn is_void_without(flag: &Measure, number: &Measure) -> bool {
    let known = flag.values.iter().zip(&number.values).take(4 * ROWS_COMPARED).filter(|(a, b)| !(*a + *b).is_nan());
    let sides = crossed(known.map(|(side, value)| (*side >= 1.0, *value != 0.0)));
    let (rows, filled) =
        (sides.map(|[zeros, others]| zeros + others), sides.map(|[zeros, others]| others / (zeros + others)));
    let is_void = |side: usize| filled[side] == 0.0 || (filled[side] < 0.05 && filled[1 - side] > 0.9);
    (0..2).any(|side| rows[side] >= 100.0 && rows[1 - side] >= 5.0 && is_void(side))
}

/// Is the number always zero in one group, and seldom in the others, as a bill is for internal work?
pub(super) fn is_exempt(by: &Dimension, number: &Measure) -> bool {
    if by.order == Order::Numeric || number.is_binary {
        return false;
    }
    let mut counts = vec![[0_usize; 2]; by.levels.len()];
    let rows =
        by.codes.iter().zip(&number.values).take(ROWS_COMPARED).filter(|(code, it)| **code != ABSENT && !it.is_nan());
    rows.for_each(|(&code, value)| counts[usize::from(code)][usize::from(*value != 0.0)] += 1);
    let (exempt, others): (Vec<[usize; 2]>, Vec<_>) =
        counts.into_iter().partition(|[zeros, rest]| *zeros >= 30 && *rest == 0);
    let [zeros, rest] = [0, 1].map(|side| others.iter().map(|it| it[side]).sum::<usize>());
    !exempt.is_empty() && 3 * zeros < rest
}

/// How many groups there are, if each has a range of the values to itself.
pub(super) fn bands_of(by: &Dimension, values: &[f64]) -> usize {
    if by.is_binned {
        return 0;
    }
    let rows = by.codes.iter().zip(values).take(ROWS_COMPARED).filter(|(code, it)| **code != ABSENT && !it.is_nan());
    let ranges = rows.map(|(code, value)| (code, *value)).into_grouping_map().minmax_by(|_, a, b| a.total_cmp(b));
    let ranges = ranges.into_iter().filter_map(|(code, range)| Some((*code, range.into_option()?)));
    let mut ranges = ranges.sorted_by_key(|(code, _)| *code).map(|(_, range)| range).collect_vec();
    // The values of a number are bands only in their own order, up or down.
    if by.order != Order::Numeric {
        ranges.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    }
    let pairs = || ranges.iter().tuple_windows();
    if pairs().all(|(low, high)| low.1 <= high.0) || pairs().all(|(high, low)| low.1 <= high.0) {
        ranges.len()
    } else {
        0
    }
}

/// Is it `no`, or zero, everywhere but in the rows of one year or one day?
pub(super) fn marks_one_moment(by: &Dimension, moments: &[f64]) -> bool {
    let Some(unmarked) = by.levels.iter().position(|level| names::is_no(&level.value)) else { return false };
    let rows =
        || by.codes.iter().zip(moments).take(ROWS_COMPARED).map(|(&code, at)| (unmarked != usize::from(code), at));
    rows()
        .find(|(is_marked, _)| *is_marked)
        .is_some_and(|(_, first)| rows().all(|(is_marked, at)| is_marked == (at == first)))
}

/// The two sides of a cut touch. Two kinds of thing have room between them.
fn has_a_valley(flag: &Measure, number: &Measure) -> bool {
    let rows = flag.values.iter().zip(&number.values).take(ROWS_COMPARED);
    let mut sides = [0.0, 1.0].map(|side| stats::sorted(rows.clone().filter(|row| *row.0 == side).map(|row| *row.1)));
    sides.sort_by(|a, b| stats::quantile(a, 0.5).total_cmp(&stats::quantile(b, 0.5)));
    let [low, high] = sides.each_ref().map(|side| [0.05, 0.25, 0.75, 0.95].map(|share| stats::quantile(side, share)));
    let is_coarse = sides.iter().any(|side| side.iter().dedup().count() < 8) || low[1] == low[2];
    !is_coarse && high[0] - low[3] > 2.0 * (low[2] - low[1]).min(high[2] - high[1])
}

/// Is one a part of the other, as what is still owed is of an invoice? It is then often all of it, and never more.
pub(super) fn is_part_of(part: &Measure, whole: &Measure) -> bool {
    let known = || part.values.iter().zip(&whole.values).take(ROWS_COMPARED).filter(|(a, b)| !(*a + *b).is_nan());
    let is_within = |(part, whole): (&f64, &f64)| (0.0..=*whole).contains(part);
    let some = || known().filter(|(part, _)| **part > 0.0);
    known().all(is_within)
        && some().count() >= 30
        && 5 * some().filter(|(part, whole)| part == whole).count() >= some().count()
}

/// Is one a fixed share of the other wherever it is not zero, as a fee that only some rows bear, or a few times
/// it, as a deposit is the rent?
pub(super) fn is_levied_on(part: &Measure, whole: &Measure) -> bool {
    let rows = part.values.iter().zip(&whole.values).take(ROWS_COMPARED);
    let rows = rows.filter(|(part, whole)| (*part / *whole).is_normal()).take(ROWS_OF_A_LEVY).collect_vec();
    let shares = stats::sorted(rows.iter().map(|(part, whole)| *part / *whole));
    let [low, high] = [0.05, 0.95].map(|at| stats::quantile(&shares, at));
    let is_a_multiple = shares.iter().all(|share| share.fract() == 0.0) && high < 13.0;
    rows.len() == ROWS_OF_A_LEVY
        && (high - low < 0.01 * low || is_a_multiple)
        && rows.iter().unique_by(|row| row.0.to_bits()).count() > 10
}

/// Is one zero just where the other is, as hours and pay are for those with no job?
pub(super) fn are_zero_together(a: &Measure, b: &Measure) -> bool {
    let zeros = a.values.iter().zip(&b.values).take(ROWS_COMPARED).map(|(a, b)| (*a == 0.0, *b == 0.0));
    let [[neither, second], [first, both]] = crossed(zeros);
    let one = first + second;
    both >= 0.2 * (both + one + neither) && one <= 0.15 * both
}
