//! The parent, against a worker that judges nothing and says whatever a test scripts.
#![expect(clippy::disallowed_methods, reason = "the tests lay out a toolbox and look at its files")]

mod flow;
mod lies;
mod requests;

use std::borrow::Cow;
use std::collections::VecDeque;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use serde_json::Value;
use synsema_runtime::internal::{StepDescription, StepDetail};
use synsema_runtime::{FileAction, FileChange, Step};
use tempfile::TempDir;

use super::{Context, PreparedCache};
use crate::approval::{ApprovalOptions, Approver, Candidate, Contents, Lampson};
use crate::files::{Journal, Queue};
use crate::folder::Folder;
use crate::model::{
    Actor, Answer, AuditFilter, CallError, Clock, Environment, Error, Identity, Patience, Request,
};
use crate::store::{Locks, TestStore};
use crate::worker::{Job, Launcher, Message, Worker};

const SECRET: &str = "hunter2";

const TOOL: &str = r#"intent: "Does a little of everything."
require file("data/**")
require net("bank.example")
require secret("KEY")
require reveal("KEY")
require spend("EUR")
export task tool()
    spend(1, "EUR", "flour")
    give reveal(secret("KEY"))
"#;

const POLICY: &str = "
[callers.trusted]
tools = ['tool']
unattended = ['tool']

[callers.reader]
tools = ['tool']
unattended = ['tool']
grants = ['file.read']

[callers.asked]
tools = ['tool']
mask = ['card']

[callers.guarded]
tools = ['tool']
unattended = ['tool']
private = ['file.read=data/orders']

[callers.strict]
tools = ['tool']
mode = 'strict'
";

/// An approved toolbox.
struct Shop {
    top: TempDir,
    folder: Folder,
    store: TestStore,
    variables: Environment,
    patience: Patience,
    /// How often the last worker was given leave to go on.
    leaves: Arc<AtomicUsize>,
}

impl Shop {
    fn new() -> Self {
        Self::with_rules("")
    }

    /// `rules` are the lines of the tool's table in the policy.
    fn with_rules(rules: &str) -> Self {
        let top = TempDir::new().unwrap();
        let root = top.path().join("tools");
        fs::create_dir_all(root.join("data")).unwrap();
        fs::write(root.join("tool.syn"), TOOL).unwrap();
        fs::write(root.join("policy.toml"), format!("{POLICY}[tools.tool]\n{rules}")).unwrap();
        let variables = Environment::from_iter([
            ("KEY", SECRET),
            ("SYNSEMA_AUDIT_DIR", top.path().to_str().unwrap()),
            ("SYNSEMA_SPEND_CEILING", "EUR:10"),
        ]);
        let folder = Folder::open(&root).unwrap();
        let store = TestStore::new();

        let approver = Approver {
            actor: &Actor::SystemUser(1),
            store: store.open(),
            trust: None,
            toolbox_name: None,
            lampson: Lampson::new(&variables, top.path()),
            variables: &variables,
            clock: &Clock::new(|| SystemTime::UNIX_EPOCH),
        };
        let contents = Contents::check(folder.snapshot(&variables)).unwrap();
        Candidate::new(contents, &ApprovalOptions::default(), approver).unwrap().approve().unwrap();
        Self {
            top,
            folder,
            store,
            variables,
            patience: Patience::default(),
            leaves: Arc::default(),
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.root().join(name)
    }

    fn write(&self, name: &str) -> Vec<FileChange> {
        vec![FileChange { path: self.path(name), action: FileAction::Write("rye".into()) }]
    }

    /// Calls the tool, whose worker sends these messages and then dies.
    fn call(&self, caller: &str, script: Vec<Message>) -> Answer {
        self.leaves.store(0, Ordering::Relaxed);
        let store = self.store.open();
        let context = Context {
            folder: &self.folder,
            journal: Journal::new(
                Arc::clone(&store),
                &Locks::Beside(&self.store.path()),
                &self.folder,
                self.patience.clone(),
            ),
            queue: Queue::new(&Locks::Beside(&self.store.path()), self.patience.clone()),
            patience: self.patience.clone(),
            server: None,
            prepared: &PreparedCache::default(),
            trust: None,
            store,
            has_shared_store: false,
            private_paths: vec![self.store.path().parent().unwrap().canonicalize().unwrap()],
            variables: Cow::Borrowed(&self.variables),
            user: Actor::SystemUser(1),
            no_kernel_wall: false,
            launcher: Box::new(Scripted {
                script: script.into(),
                leaves: Arc::clone(&self.leaves),
            }),
        };
        let request = Request { caller: Identity::Named(caller.into()), ..Request::new("tool") };
        super::call(&context, &request, None)
    }

    fn error(&self, caller: &str, script: Vec<Message>) -> String {
        self.call(caller, script).result.unwrap_err().to_string()
    }

    fn leaves(&self) -> usize {
        self.leaves.load(Ordering::Relaxed)
    }

    fn audit_log(&self) -> String {
        let mut text = String::new();
        let listed = self.store.log().list(&AuditFilter::default(), |entry| {
            text.push_str(&Value::from(entry).to_string());
            Ok::<_, Error>(())
        });
        listed.unwrap();
        text
    }
}

#[derive(Clone)]
struct Scripted {
    script: VecDeque<Message>,
    leaves: Arc<AtomicUsize>,
}

impl Launcher for Scripted {
    fn launch(&self, _: &Job) -> Result<Box<dyn Worker>, CallError> {
        Ok(Box::new(self.clone()))
    }
}

impl Worker for Scripted {
    fn is_ready_within(&mut self, _: Duration) -> bool {
        true
    }

    fn receive(&mut self) -> Result<Message, CallError> {
        self.script.pop_front().ok_or(CallError::failed("the worker died"))
    }

    fn allow(&mut self) -> Result<(), CallError> {
        self.leaves.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }

    fn rule(&mut self, _: bool) -> Result<(), CallError> {
        Ok(())
    }
}

fn done(changes: Vec<FileChange>) -> Message {
    Message::Done { output: "1".into(), is_json: true, changes }
}

fn post(host: &str, changes: Vec<FileChange>) -> Message {
    described_post(host, &format!("https://{host}/"), changes)
}

fn described_post(host: &str, url: &str, changes: Vec<FileChange>) -> Message {
    let step = Step::Request { method: "POST".into(), host: host.into(), port: None };
    let detail = StepDetail::Request {
        url: url.into(),
        headers: Vec::new(),
        body: Vec::new(),
        secrets: Vec::new(),
    };
    Message::Step {
        step,
        changes,
        description: Some(StepDescription { detail, clock: Vec::new() }),
    }
}
