//! Trends, anomalies and the reasons for a change, for the parser, the model and the report alike.
