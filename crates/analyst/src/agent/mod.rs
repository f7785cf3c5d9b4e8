//! The loop in which a model proposes, and the gate and the verifier check.
