//! Python steps as evidence.
