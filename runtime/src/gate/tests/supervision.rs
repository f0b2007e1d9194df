use std::path::Path;

use super::*;

/// A supervisor that keeps the events that it hears, and leaves `hear_verdict` to its default.
#[derive(Clone, Default)]
struct EventLog {
    events: Rc<RefCell<Vec<Event>>>,
    is_rehearsal: bool,
    is_preview: bool,
}

impl Supervisor for EventLog {
    fn protection(&self, _: &Path) -> Protection {
        Protection::Open
    }

    fn hear(&self, event: Event) -> Result<(), String> {
        self.events.borrow_mut().push(event);
        Ok(())
    }

    fn is_rehearsal(&self) -> bool {
        self.is_rehearsal
    }

    fn is_preview(&self) -> bool {
        self.is_preview
    }
}

/// A supervisor that takes verdicts as types, and refuses every event.
#[derive(Clone, Default)]
struct VerdictLog(Rc<RefCell<Vec<Verdict>>>);

impl Supervisor for VerdictLog {
    fn protection(&self, _: &Path) -> Protection {
        Protection::Open
    }

    fn hear(&self, event: Event) -> Result<(), String> {
        Err(format!("unexpected {event:?}"))
    }

    fn hear_verdict(&self, verdict: Verdict) -> Result<(), String> {
        self.0.borrow_mut().push(verdict);
        Ok(())
    }
}

fn supervised(supervisor: impl Supervisor + 'static) -> Gate {
    start(Host { supervisor: Some(Box::new(supervisor)), ..host() }, &["env=A"])
}

/// Makes a granted use and a denied one, each twice.
fn use_and_be_denied(gate: &Gate) {
    for _ in 0..2 {
        gate.permit("env", &env("A")).unwrap();
        gate.now("now").unwrap_err();
    }
}

#[test]
fn each_verdict_is_heard_once_with_its_capability() {
    let log = VerdictLog::default();
    use_and_be_denied(&supervised(log.clone()));
    let granted =
        Verdict { capability: Capability::Env, text: r#"env("A")"#.into(), is_granted: true };
    let denied = Verdict { capability: Capability::Time, text: "time".into(), is_granted: false };
    assert_eq!(*log.0.borrow(), [granted, denied]);
}

#[test]
fn by_default_a_verdict_is_heard_as_an_event() {
    let log = EventLog::default();
    use_and_be_denied(&supervised(log.clone()));
    let expected = [Event::Used(r#"env("A")"#.into()), Event::Denied("time".into())];
    assert_eq!(*log.events.borrow(), expected);
}

#[test]
fn the_mode_keeps_both_answers_of_its_supervisor() {
    assert!(!start(host(), &[]).mode.is_supervised());
    for is_rehearsal in [false, true] {
        for is_preview in [false, true] {
            let gate = supervised(EventLog { is_rehearsal, is_preview, ..EventLog::default() });
            assert!(gate.mode.is_supervised());
            assert_eq!(gate.mode.is_rehearsal(), is_rehearsal);
            assert_eq!(gate.mode.is_preview(), is_preview);
        }
    }
}
