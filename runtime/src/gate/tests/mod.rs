//! What a program alone cannot show: the gate's advice, its streams and their failures.

mod audit;
mod console;
pub(crate) mod first_step;
mod supervision;
mod verdicts;

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

use synsema_bytecode::capability::{Capability, Requirement, ScopeExpression, Term, Use};

use super::*;
use crate::error::{Cause, Result};

/// A stream whose clones read back what was written.
#[derive(Clone, Default)]
pub(super) struct Tape(Rc<RefCell<Vec<u8>>>);

impl Tape {
    pub(super) fn text(&self) -> String {
        String::from_utf8(self.0.borrow().clone()).unwrap()
    }
}

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A stream that takes no bytes, like a closed pipe or a full disk.
fn full_stream() -> impl Write {
    io::Cursor::new([0_u8; 0])
}

/// Reads `name` or `name=scope`.
fn line(item: &str) -> Requirement {
    let mut parts = item.splitn(2, '=');
    let name = parts.next().unwrap();
    let scope = parts.next().map(ScopeExpression::literal);
    Requirement { capability: name.parse().unwrap(), scope, hosts: Vec::new(), line: 1 }
}

/// `require env(env(variable))`, on line 7.
fn computed_line(variable: &str) -> Requirement {
    let terms = vec![Term::Text(variable.to_owned()), Term::Env { name: 0, default: None }];
    Requirement { scope: Some(ScopeExpression { terms }), line: 7, ..line("env") }
}

fn host() -> Host {
    Host::new("/srv/shop")
}

fn host_with(variable: &str, value: &str) -> Host {
    Host { variables: Variables::Given([(variable.to_owned(), value.to_owned())].into()), ..host() }
}

fn try_start(host: Host, lines: &[Requirement]) -> Result<Gate> {
    let mut gate = Gate::new(host);
    gate.fix_ceiling(lines, &"main.syn".into())?;
    Ok(gate)
}

pub(super) fn start(host: Host, items: &[&str]) -> Gate {
    let lines: Vec<_> = items.iter().map(|item| line(item)).collect();
    try_start(host, &lines).unwrap()
}

fn env(name: &str) -> Use {
    Use::name(Capability::Env, name)
}

#[test]
fn the_ceiling_cannot_be_fixed_twice() {
    let mut gate = start(host(), &["env=A"]);
    assert!(gate.fix_ceiling(&[line("env=B")], &"main.syn".into()).is_err());
    assert!(gate.allows(&env("A")) && !gate.allows(&env("B")));
}

#[test]
fn a_computed_scope_reads_a_variable_that_a_later_line_grants() {
    let gate = try_start(host_with("WHICH", "A"), &[computed_line("WHICH"), line("env=WHICH")]);
    assert!(gate.unwrap().allows(&env("A")));
}

#[test]
fn a_computed_scope_that_fails_stops_the_start_at_its_line() {
    let denied = try_start(host_with("WHICH", "A"), &[computed_line("WHICH")]).err().unwrap();
    assert!(denied.to_string().starts_with(r#"Capability not granted: env("WHICH")"#));
    assert_eq!(denied.location().unwrap().line, 7);
    let unset = try_start(host(), &[line("env=WHICH"), computed_line("WHICH")]).err().unwrap();
    assert!(unset.to_string().contains("not defined"));
}

#[test]
fn a_declaration_that_cannot_be_worked_out_declares_nothing() {
    for (ceiling, is_declared) in [(["env=A", "env=WHICH"], true), (["env=A", "env=B"], false)] {
        let mut gate = start(host_with("WHICH", "A"), &ceiling);
        gate.enter_tool(&[computed_line("WHICH")]).unwrap();
        assert_eq!(gate.allows(&env("A")), is_declared);
    }
}

#[test]
fn only_an_env_file_that_was_named_is_missed() {
    let folder = tempfile::tempdir().unwrap();
    let warnings = |env_file| {
        let stderr = Tape::default();
        let host = Host { env_file, stderr: Box::new(stderr.clone()), ..Host::new(folder.path()) };
        assert_eq!(start(host, &["env"]).variable("A").unwrap(), None);
        stderr.text()
    };
    assert_eq!(warnings(EnvFile::Default), "");
    let named = warnings(EnvFile::Named("prod.env".into()));
    assert!(named.starts_with("warning: cannot read the env file prod.env"), "{named}");
    assert_eq!(named.lines().count(), 1);
}

#[test]
fn random_integers_reach_both_ends_of_any_range_and_no_further() {
    let mut gate = start(host(), &["random"]);
    for range in [-1..=1, i64::MAX - 2..=i64::MAX, i64::MIN..=i64::MIN] {
        let drawn: std::collections::BTreeSet<_> =
            (0..500).map(|_| gate.random_int(range.clone()).unwrap()).collect();
        assert_eq!(drawn, range.collect());
    }
    assert!(gate.random_int(i64::MIN..=i64::MAX).is_ok());
}
