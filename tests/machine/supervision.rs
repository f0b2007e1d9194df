//! What a supervisor hears of a call, and what it keeps from the tool.
#![expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "the test is the host")]

use std::cell::RefCell;
use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use synsema_bytecode::capability::parse_cap_set;
use synsema_runtime::internal::Judge;
use synsema_runtime::{
    Budgets, Error, Event, FileAction, FileChange, Gate, Host, Protection, Returned, Reveal, Spend,
    Step, Supervisor, Variables, call,
};
use tempfile::TempDir;

use crate::compiled;

/// Protects the names `private` and `kept`.
#[derive(Clone, Default)]
pub(crate) struct Recorder {
    events: Rc<RefCell<Vec<Event>>>,
    refuses_steps: bool,
}

impl Recorder {
    pub(crate) fn host(&self, folder: &Path) -> Host {
        let mut host = Host::new(folder);
        host.supervisor = Some(Box::new(self.clone()));
        host
    }

    fn call(&self, folder: &Path, source: &str, arguments: &str) -> Result<Returned, Error> {
        let mut gate = Gate::new(self.host(folder));
        call(&compiled(source), &mut gate, Budgets::default(), "tool", arguments)
    }

    /// The result of an expression, or its error.
    fn give(&self, folder: &Path, header: &str, expression: &str) -> String {
        let source = format!("{header}\nexport task tool()\n    give {expression}\n");
        self.call(folder, &source, "{}").map_or_else(|error| error.to_string(), |it| it.output)
    }
}

impl Supervisor for Recorder {
    fn protection(&self, path: &Path) -> Protection {
        match path.file_name().and_then(|name| name.to_str()) {
            Some("private") => Protection::Private,
            Some("kept") => Protection::ReadOnly,
            _ => Protection::Open,
        }
    }

    fn hear(&self, event: Event) -> Result<(), String> {
        let is_refused = self.refuses_steps && matches!(event, Event::Step(..));
        self.events.borrow_mut().push(event);
        if is_refused { Err("not now".into()) } else { Ok(()) }
    }
}

#[cfg(test)]
fn folder() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let real = folder.path().canonicalize().unwrap();
    fs::create_dir(real.join("data")).unwrap();
    for name in ["private", "kept", "open"] {
        fs::write(real.join("data").join(name), format!("{name} text")).unwrap();
    }
    symlink("private", real.join("data/link")).unwrap();
    (folder, real)
}

#[test]
fn arguments_are_data_and_keep_every_digit() {
    let source = "export task tool(a, b = 2)\n    give [a, b]\n";
    let call = |arguments| Recorder::default().call(Path::new("/"), source, arguments);
    let big = call(r#"{"a": 123456789012345678901234567890}"#).unwrap();
    assert_eq!((&*big.output, big.is_json), ("[123456789012345678901234567890, 2]", true));
    assert_eq!(call(r#"{"a": "\") + {b}"}"#).unwrap().output, r#"["\") + {b}", 2]"#);
    assert!(call(r#"{"ctx": 1}"#).unwrap_err().to_string().contains("unknown parameter 'ctx'"));
}

#[test]
fn time_must_be_declared_and_a_denial_gives_no_advice() {
    let recorder = Recorder::default();
    let root = Path::new("/");
    assert_eq!(recorder.give(root, "", "now() > 0"), "Capability not granted: time");
    assert_eq!(recorder.give(root, "require time", "now() > 0 and now() > 0"), "true");
    assert_eq!(recorder.events.take(), [Event::Denied("time".into()), Event::Used("time".into())]);
}

#[test]
fn no_grant_opens_a_protected_path() {
    let (_guard, folder) = folder();
    let give = |expression| Recorder::default().give(&folder, "require file", expression);
    for expression in [
        r#"write_file("data/kept", "x")"#,
        r#"append_file("data/link", "x")"#,
        r#"delete_file("data/private")"#,
        r#"delete_dir("data", {"recursive": true})"#,
        r#"make_dir("new/kept/below")"#,
        r#"read_file("data/private")"#,
        r#"read_file("data/link")"#,
    ] {
        assert!(give(expression).ends_with("the path is protected"), "{expression}");
    }
    assert_eq!(give(r#"write_file("data/open", "x")"#), "true");
    assert_eq!(give(r#"read_file("data/kept")"#), "kept text");
    assert_eq!(give(r#"length(grep("data", "text")["matches"])"#), "2");
    assert!(give(r#"write_file("data/kept.", "x")"#).contains("Windows reads the path"));
}

#[test]
fn a_name_that_no_disk_takes_is_not_staged() {
    let (_guard, folder) = folder();
    let write = |length| {
        let expression = format!(r#"write_file("new/{}", "x")"#, "n".repeat(length));
        Recorder::default().give(&folder, "require file", &expression)
    };
    assert_eq!(write(255), "true");
    assert!(write(256).contains("name too long"));
}

#[test]
fn a_grant_that_names_a_private_file_reads_it() {
    let (_guard, folder) = folder();
    let read = |header| Recorder::default().give(&folder, header, r#"read_file("data/private")"#);
    assert_eq!(read(r#"require file.read("data/private")"#), "private text");
    assert!(read(r#"require file.read("data/priv*")"#).ends_with("the path is protected"));
}

#[test]
fn writes_wait_for_an_irreversible_step_which_can_be_refused() {
    let (_guard, folder) = folder();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let port = server.local_addr().unwrap().port();
    let source = format!(
        r#"require file
require net("127.0.0.1")
export task tool()
    write_file("before", "1")
    try
        http_post("http://127.0.0.1:{port}/", "", {{"timeout": 0.05}})
    recover error
        print(error)
    write_file("after", "1")
"#
    );
    let write =
        |name| vec![FileChange { path: folder.join(name), action: FileAction::Write(b"1".into()) }];
    let step = Step::Request { method: "POST".into(), host: "127.0.0.1".into(), port: Some(port) };
    let wanted = [Event::Step(step, write("before")), Event::Changes(write("after"))];
    let changes = |recorder: Recorder| -> Vec<_> {
        recorder.events.take().into_iter().filter(|it| !matches!(it, Event::Used(_))).collect()
    };

    let refusing = Recorder { refuses_steps: true, ..Recorder::default() };
    assert_eq!(refusing.call(&folder, &source, "{}").unwrap_err().to_string(), "not now");
    assert_eq!(changes(refusing), wanted[..1]);
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);

    let allowing = Recorder::default();
    assert_eq!(allowing.call(&folder, &source, "{}").unwrap().changes, []);
    assert_eq!(changes(allowing), wanted);
}

#[test]
fn a_ledger_line_goes_to_the_supervisor() {
    let recorder = Recorder::default();
    let header = "require secret(\"KEY\")\nrequire reveal(\"KEY\")";
    assert_eq!(recorder.give(Path::new("/"), header, r#"reveal(secret("KEY", "k"))"#), "k");
    let line = Reveal { name: "KEY".into(), is_granted: true, site: "main.syn:4".into() };
    assert_eq!(recorder.events.take().last(), Some(&Event::Reveal(line)));
}

#[test]
fn a_judge_allows_only_what_the_ceiling_covers() {
    let (_guard, folder) = folder();
    symlink("..", folder.join("data/up")).unwrap();
    let program = compiled("require file.write(\"data/**\")\nrequire net(\"shop.example\")\n");
    let judge = Judge::new(&program, Host::new(&folder)).unwrap();
    assert!(judge.allows_write(&folder.join("data/new/file")));
    for path in ["file", "data/../file", "data/up/file"] {
        assert!(!judge.allows_write(&folder.join(path)), "{path}");
    }
    let post = |host: &str| Step::Request { method: "POST".into(), host: host.into(), port: None };
    assert!(judge.allows_step(&post("shop.example")));
    assert!(!judge.allows_step(&post("shop.example.other.example")));
}

#[test]
fn a_judge_allows_only_what_the_caller_holds_too() {
    let (_guard, folder) = folder();
    let program = compiled("require file(\"data/**\")\nrequire db(\"shop.db\")\nrequire net\n");
    let verdicts = |grants| {
        let mut host = Host::new(&folder);
        host.caller_grants = Some(parse_cap_set(grants, &host.anchors()).unwrap());
        let judge = Judge::new(&program, host).unwrap();
        let post = Step::Request { method: "POST".into(), host: "shop.example".into(), port: None };
        let write = Step::SqlWrite { database: "shop.db".into() };
        [
            judge.allows_write(&folder.join("data/a")),
            judge.allows_step(&write),
            judge.allows_step(&post),
        ]
    };
    assert_eq!(verdicts("file.read"), [false; 3]);
    assert_eq!(verdicts("file,db,net"), [true; 3]);
}

#[test]
fn a_judge_adds_up_spending_for_itself() {
    let (_guard, folder) = folder();
    let program = compiled("require spend(\"EUR\")\nspend(1, \"EUR\", \"refund\")\n");
    let variables = [("SYNSEMA_AUDIT_DIR", "ledger"), ("SYNSEMA_SPEND_CEILING", "EUR:10")];
    let mut host = Host::new(&folder);
    host.variables =
        Variables::Given(variables.map(|(name, value)| (name.into(), value.into())).into());
    let judge = Judge::new(&program, host).unwrap();
    let accepts = |(amount, unit): (&str, &str)| {
        let amount = amount.into();
        let unit = unit.into();
        let reason = "r".into();
        let site = "s".into();
        judge.record_spend(Spend { amount, unit, reason, site, denied_by: None }).is_ok()
    };
    let claims = [("6", "EUR"), ("5", "EUR"), ("-1", "EUR"), ("1", "USD"), ("4", "EUR")];
    assert_eq!(claims.map(accepts), [true, false, false, false, true]);
}
