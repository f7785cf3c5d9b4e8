//! The kinds of finding that do not concern time, each with its test, its queries and its sentences.

pub(crate) mod concentration;
pub(crate) mod crossing;
pub(crate) mod gap;
pub(crate) mod loss;
pub(crate) mod pair;
pub(crate) mod relation;
pub(crate) mod reversal;
pub(crate) mod segment;
pub(crate) mod threshold;
pub(crate) mod twins;
