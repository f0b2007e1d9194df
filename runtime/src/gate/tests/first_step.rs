//! What a preview records up to its first step, and what a commit is given again.

use std::fs;
use std::path::Path;
use std::time::Duration;

use super::*;
use crate::gate::commands::Invocation;
use crate::gate::files::Files;
use crate::gate::first_step::{MAX_CLOCK_READINGS, Trial};

pub(crate) const PREVIEW: FirstStep = FirstStep::Preview { seed: [7; 32] };

/// A time long before any run of these tests.
const LONG_AGO: f64 = 1_000.25;

fn commit(clock: &[f64]) -> FirstStep {
    FirstStep::Commit { seed: [7; 32], clock: clock.to_vec() }
}

/// A supervisor that keeps what it hears. It allows a `spend`, and refuses any other step.
#[derive(Clone, Default)]
pub(crate) struct StepLog {
    first_step: FirstStep,
    hears_reads: bool,
    events: Rc<RefCell<Vec<Event>>>,
    descriptions: Rc<RefCell<Vec<Option<StepDescription>>>>,
}

impl Supervisor for StepLog {
    fn protection(&self, _: &Path) -> Protection {
        Protection::Open
    }

    fn hear(&self, event: Event) -> Result<(), String> {
        self.events.borrow_mut().push(event);
        Ok(())
    }

    fn hear_step(
        &self,
        step: Step,
        _: Vec<FileChange>,
        description: Option<StepDescription>,
    ) -> Result<(), String> {
        self.descriptions.borrow_mut().push(description);
        match step {
            Step::Spend { .. } => Ok(()),
            _ => Err("stopped".to_owned()),
        }
    }

    fn first_step(&self) -> FirstStep {
        self.first_step.clone()
    }

    fn hears_reads(&self) -> bool {
        self.hears_reads
    }
}

impl StepLog {
    pub(crate) fn new(first_step: FirstStep) -> Self {
        Self { first_step, ..Self::default() }
    }

    pub(crate) fn gate(&self) -> Gate {
        self.gate_in(Path::new("/srv/shop"))
    }

    fn gate_in(&self, folder: &Path) -> Gate {
        let host = Host { supervisor: Some(Box::new(self.clone())), ..Host::new(folder) };
        let grants = ["time", "random", "spend=EUR", "exec=true", "net=127.0.0.1", "file=*"];
        start(host, &grants)
    }

    /// The description of the first step.
    pub(crate) fn description(&self) -> StepDescription {
        self.descriptions.borrow()[0].clone().unwrap()
    }
}

fn take_step(gate: &Gate) {
    gate.spend(&1.into(), "EUR", "flour").unwrap();
}

/// Draws in each of the ways that a program can.
fn draw(gate: &mut Gate) -> (f64, i64, Vec<u8>) {
    let float = gate.random().unwrap();
    let integer = gate.random_int(0..=i64::MAX).unwrap();
    (float, integer, gate.random_bytes("token", 17).unwrap())
}

fn assert_all_differ(one: &(f64, i64, Vec<u8>), other: &(f64, i64, Vec<u8>)) {
    assert!(one.0 != other.0 && one.1 != other.1 && one.2 != other.2, "{one:?} and {other:?}");
}

#[test]
fn a_commit_draws_what_its_preview_drew_until_the_first_step() {
    let mut preview = StepLog::new(PREVIEW).gate();
    let mut commit = StepLog::new(commit(&[])).gate();
    let first = draw(&mut preview);
    assert_eq!(draw(&mut commit), first);
    let second = draw(&mut preview);
    assert_eq!(draw(&mut commit), second);
    assert_all_differ(&first, &second);

    take_step(&preview);
    take_step(&commit);
    assert_all_differ(&draw(&mut preview), &draw(&mut commit));
}

#[test]
fn another_seed_or_none_draws_other_bytes() {
    let drawn = |first_step| draw(&mut StepLog::new(first_step).gate());
    assert_all_differ(&drawn(PREVIEW), &drawn(FirstStep::Preview { seed: [8; 32] }));
    assert_all_differ(&drawn(FirstStep::Undescribed), &drawn(FirstStep::Undescribed));
}

#[test]
fn a_preview_records_the_clock_except_for_a_live_reading() {
    let log = StepLog::new(PREVIEW);
    let gate = log.gate();
    let first = gate.now("now").unwrap();
    gate.live_now("jwt_sign").unwrap();
    let second = gate.now("totp").unwrap();
    take_step(&gate);
    assert_eq!(log.description().clock, [first, second]);
}

#[test]
fn a_commit_is_given_the_readings_in_order_and_then_the_real_time() {
    let gate = StepLog::new(commit(&[LONG_AGO - 1.0, LONG_AGO])).gate();
    assert_eq!(gate.now("now").unwrap(), LONG_AGO - 1.0);
    assert!(gate.live_now("jwt_verify").unwrap() > LONG_AGO);
    assert_eq!(gate.now("now").unwrap(), LONG_AGO);
    assert!(gate.now("now").unwrap() > LONG_AGO);
}

#[test]
fn readings_that_are_left_at_the_first_step_are_dropped() {
    let gate = StepLog::new(commit(&[LONG_AGO, LONG_AGO])).gate();
    assert_eq!(gate.now("now").unwrap(), LONG_AGO);
    take_step(&gate);
    assert!(gate.now("now").unwrap() > LONG_AGO);
}

#[test]
fn the_clock_runs_on_past_the_limit_of_the_recording() {
    let log = StepLog::new(PREVIEW);
    let gate = log.gate();
    let times: Vec<f64> = (0..=MAX_CLOCK_READINGS).map(|time| time as f64).collect();
    for &time in &times {
        assert_eq!(gate.replayed_time(time), time);
    }
    take_step(&gate);
    assert_eq!(log.description().clock, times[..MAX_CLOCK_READINGS]);
}

#[test]
fn the_time_of_a_staged_file_is_replayed_and_that_of_the_disks_is_not() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("old.txt"), "rye").unwrap();
    let gate = StepLog::new(commit(&[LONG_AGO.floor()])).gate_in(folder.path());
    let files = Files::new(&gate, "test").unwrap();
    files.write("new.txt", b"spelt").unwrap();
    let modified = |path| files.info(path).unwrap().unwrap().modified;
    assert!(modified("old.txt") > LONG_AGO as i64);
    assert_eq!(modified("new.txt"), LONG_AGO as i64);
}

#[test]
fn only_the_first_step_is_tried_and_described_and_only_on_request() {
    for (first_step, trial) in [
        (FirstStep::Undescribed, None),
        (PREVIEW, Some(Trial::RolledBack)),
        (commit(&[LONG_AGO]), Some(Trial::Held)),
    ] {
        let log = StepLog::new(first_step);
        let gate = log.gate();
        assert_eq!(gate.trial(), trial);
        take_step(&gate);
        assert_eq!(gate.trial(), None);
        take_step(&gate);
        let detail = StepDetail::Spend { reason: "flour".to_owned() };
        let first = trial.map(|_| StepDescription { detail, clock: Vec::new() });
        assert_eq!(*log.descriptions.borrow(), [first, None]);
    }
}

#[test]
fn a_command_is_described_with_all_that_the_program_gives_it() {
    let log = StepLog::new(PREVIEW);
    let arguments = vec!["-n".to_owned(), String::new()];
    let variables = vec![("OVEN".to_owned(), "2".to_owned())];
    let invocation = Invocation {
        command: "true",
        arguments: arguments.clone(),
        timeout: Duration::from_secs(1),
        cwd: "orders",
        input: b"rye",
        variables: variables.clone(),
        inherits_variables: false,
        max_output: 0,
    };
    assert!(log.gate().start_command(&invocation).is_err());
    let expected = StepDetail::Command {
        arguments,
        folder: "orders".to_owned(),
        input: b"rye".to_vec(),
        variables,
        inherits_variables: false,
    };
    assert_eq!(log.description().detail, expected);
}

#[test]
fn reads_are_told_only_on_request_and_bring_no_outline() {
    for hears_reads in [false, true] {
        let log = StepLog { hears_reads, ..StepLog::default() };
        let gate = log.gate();
        gate.tell_read(|| Read::Entry("/srv/shop/menu.txt".into())).unwrap();
        take_step(&gate);
        let events = log.events.borrow();
        assert_eq!(events.iter().any(|event| matches!(event, Event::Read(_))), hears_reads);
        assert!(!events.iter().any(|event| matches!(event, Event::Outline(_))));
    }
}
