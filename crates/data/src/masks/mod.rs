//! Finds contact details, identity numbers and secrets, and hides them in whatever leaves the engine.
