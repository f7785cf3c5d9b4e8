//! What a source holds, how to ask it something, and which queries may run.
//!
//! Nothing here touches an engine or does I/O.

pub mod calendar;
mod catalog;
mod children;
mod frame;
pub mod gate;
pub mod names;
pub mod plan;
pub mod roles;
mod subject;
mod value;

pub use catalog::{
    Cardinality, Catalog, Column, ColumnRef, Dialect, Example, Join, JoinOrigin, Mask, Metric, Role, Stats, Table,
    Totals,
};
pub use children::Children;
pub use frame::{Cells, Frame, FrameColumn, MISSING};
pub use plan::{Expr, Plan};
pub use subject::{Direction, Measure, Subject, Supposed, Timeline};
pub use value::{Type, Unit, Value};
