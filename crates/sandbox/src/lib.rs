//! One Python step in isolation.
