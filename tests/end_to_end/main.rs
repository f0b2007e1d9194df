//! The examples and the documentation, tried against the binary.

#![cfg(test)]

mod audit_log;
mod bakery;
mod builtin_names;
mod callers;
mod calling;
mod commit_hook;
mod console;
mod db_read;
mod documentation;
mod flow;
mod formatting;
mod keys;
mod lampson_wrapper;
mod lint_bans;
mod masks;
mod mcp;
mod mcp_http;
mod no_false_errors;
mod operating;
mod owners;
mod parallel;
mod payments;
mod plans;
mod postgres;
mod promises;
#[path = "../command_line/pseudo_terminal.rs"]
mod pseudo_terminal;
mod rates;
mod reference;
mod rule_examples;
mod saved_files;
mod schemas;
mod secrets;
mod shop;
mod shop_example;
mod signed_calls;
mod sqlite;
mod sqlite_sharing;
mod stored_store;
mod tutorial;
#[cfg(target_os = "linux")]
mod warm_workers;
