//! A chart's spec. It points at evidence and holds no data, so a chart and its table cannot disagree.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChartKind {
    /// `x` labels the bars. Several `y`, or a `series`, stand side by side.
    #[default]
    Bar,
    StackedBar,
    HorizontalBar,
    Line,
    Area,
    /// A point for each row, coloured by `series`.
    Scatter,
    Pie,
    /// `x` is the start of each bin, all of one width, and `y` its count.
    Histogram,
    /// `y` names five columns: the minimum, the three quartiles and the maximum.
    Box,
    /// `x` by `series`, shaded by `y`.
    HeatMap,
    /// The first of `y` holds the parts of a change, and the second their total.
    Waterfall,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Chart {
    pub kind: ChartKind,
    pub evidence: String,
    /// States the point. It holds no figure, as it is not verified.
    pub title: String,
    pub x: String,
    pub y: Vec<String>,
    /// The column whose values split the rows into series.
    pub series: Option<String>,
    /// Values of `x` or `series` to pick out, as the data spells them.
    pub highlight: Vec<String>,
    /// Values of `x` that stand for a partial period.
    pub partial: Vec<String>,
}

impl Chart {
    pub fn new(kind: ChartKind, evidence: &str, title: impl Into<String>, x: &str, y: &str) -> Self {
        Self { kind, evidence: evidence.into(), title: title.into(), x: x.into(), y: vec![y.into()], ..Self::default() }
    }
}
