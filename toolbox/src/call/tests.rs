//! The parent, against a stand-in for the worker that judges nothing.

use std::fs::{self, File};

use synsema_runtime::{FileAction, FileChange};
use tempfile::TempDir;

use super::{Admitted, Call, Trace, supervision};
use crate::store::{Approval, ApprovedTool, Store, Subject};
use crate::worker::protocol::{self, Message};
use crate::{Identity, Toolbox, WORKER_COMMAND};

const TOOL: &str = "intent: \"Notes.\"\nrequire file(\"note\")\nexport task tool()\n    give 1\n";

/// What is in the file after the stand-in has asked to write it, or why nothing is.
fn note_under(grant: &str) -> Result<String, String> {
    let (folder, state) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let toolbox = Toolbox::open(folder.path()).unwrap();
    let place = |name: &str| toolbox.root().join(name);
    let policy = format!("[callers.a]\ntools = ['tool']\nmode = 'yolo'\ngrants = ['{grant}']");
    // The worker is started as `PROGRAM worker`, so `sh` runs the script of that name.
    let script = "cat message; exec cat > /dev/null";
    for (name, text) in [("tool.syn", TOOL), ("policy.toml", &policy), (WORKER_COMMAND, script)] {
        fs::write(place(name), text).unwrap();
    }
    let changes = vec![FileChange { path: place("note"), action: FileAction::Write("rye".into()) }];
    let done = Message::Done { output: String::new(), is_json: false, changes };
    protocol::send(File::create(place("message")).unwrap(), &done).unwrap();

    let (snapshot, store) =
        (toolbox.snapshot(), Store::open_in(state.path(), toolbox.root()).unwrap());
    let tools = [("tool".into(), ApprovedTool { hash: None, ceiling: Vec::new(), broken: false })];
    let digest = snapshot.digest().to_string();
    store.approve(&Approval { digest, files: [].into(), tools: tools.into() }, []).unwrap();

    let mut call = Call::new("/bin/sh".into(), "tool".into());
    call.caller = Identity::Named("a".into());
    let (mut subject, mut trace) = (Subject::default(), Trace::default());
    let tool = Admitted::new(&snapshot, &store, &call, &mut subject, &mut trace.masking).unwrap();
    let result = supervision::run(&call, &tool, &store, &subject, &mut trace);
    fs::read_to_string(place("note")).map_err(|_| result.unwrap_err().to_string())
}

#[test]
fn the_parent_judges_a_write_by_the_callers_grants() {
    assert!(note_under("file.read").unwrap_err().starts_with("Capability not granted: file_write"));
    assert_eq!(note_under("file").unwrap(), "rye");
}
