//! Compiles Synsema source to diagnostics and capability-annotated bytecode.
