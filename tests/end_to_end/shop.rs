//! A toolbox to call, and what is asked of its answers.

use serde_json::Value;
use synsema_test_support::{Folder, Output};

/// A project with an approved toolbox.
pub(crate) struct Shop(pub(crate) Folder);

impl Shop {
    /// Its one tool is named `tool`.
    pub(crate) fn with(header: &str, parameters: &str, body: &[&str]) -> Self {
        let folder = Folder::new().unwrap();
        let body = body.join("\n    ");
        let source =
            format!("intent: \"Tries.\"\n{header}\nexport task tool({parameters})\n    {body}\n");
        folder.write(".lampson/tools/tool.syn", source).unwrap();
        Self::approved(folder)
    }

    pub(crate) fn approved(mut folder: Folder) -> Self {
        let state = folder.path().with_file_name("state");
        folder.set_variable("SYNSEMA_STATE_DIR", state.to_str().unwrap());
        let shop = Self(folder);
        shop.approve();
        shop
    }

    pub(crate) fn approve(&self) {
        self.0.approve().unwrap();
    }

    pub(crate) fn tools(&self, arguments: &[&str]) -> Output {
        self.0.run(&[&["tools"], arguments].concat()).unwrap()
    }

    pub(crate) fn call(&self, arguments: &str) -> Output {
        self.tools(&["call", "tool", "--args", arguments])
    }

    pub(crate) fn data(&self, name: &str) -> Option<String> {
        self.0.read(&format!(".lampson/tools/data/{name}")).ok()
    }

    pub(crate) fn log(&self) -> Vec<Value> {
        let lines = self.tools(&["audit", "--json"]).stdout;
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

pub(crate) fn parsed(output: &Output) -> Value {
    serde_json::from_str(&output.stdout).unwrap()
}

#[track_caller]
pub(crate) fn assert_gives(output: Output, result: &str) {
    assert_eq!((output.status, output.stdout.strip_suffix('\n')), (0, Some(result)), "{output:?}");
}

#[track_caller]
pub(crate) fn assert_fails(output: Output, status: i32, error: &str) {
    assert_eq!((output.status, &*output.stdout), (status, ""), "{output:?}");
    assert!(output.stderr.contains(error), "{output:?}");
}
