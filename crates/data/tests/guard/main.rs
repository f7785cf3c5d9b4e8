//! The gate, the masks and the audit log, on real engines.

mod audit;
mod cases;
mod fixture;
mod masks;
#[path = "../support/servers.rs"]
mod servers;
