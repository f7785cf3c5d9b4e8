//! Runs as text, Markdown, HTML, CSV and charts.
