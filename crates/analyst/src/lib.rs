//! The library API of vouch. The terminal, the web page and the MCP server all call this and watch the same events.
//!
//! Every call blocks, and uses one thread and one connection.

pub mod agent;
mod analysis;
mod analyst;
mod ask;
mod check;
mod cite;
mod error;
mod explore;
mod inquiry;
mod options;
mod profile;
pub mod python;
mod replay;
mod report;
mod sql;
mod store;
mod watch;

pub use analyst::Analyst;
pub use cite::citation;
pub use error::{Error, Result};
pub use explore::Explore;
pub use options::{Budget, Options};
pub use store::{LAST, RunSummary, Store};
pub use vouch_data::{Cancel, DateOrder, Error as DataError, Flow, RowSink, audit};
pub use watch::{Event, Watch};
