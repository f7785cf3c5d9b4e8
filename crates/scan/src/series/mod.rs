//! Measures over time.
