//! Findings, as the text changes.
