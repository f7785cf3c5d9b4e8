//! Opens sources, decides what each column is, and runs checked queries on a locked engine.
//!
//! Nothing here knows of findings or models.

pub mod audit;
mod cancel;
mod connection;
mod database;
pub mod engine;
mod error;
mod limits;
mod load;
mod masks;
mod notes_file;
mod profile;
mod scratch;
mod server;
mod sources;
mod typing;
mod wording;

pub use cancel::Cancel;
pub use connection::{Asker, Connection, QueryResult};
pub use database::{Database, DateOrder, OpenOptions};
pub use engine::{Flow, Limits, RowSink};
pub use error::{Error, Result};
