//! The log of every query that was asked.
