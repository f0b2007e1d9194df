//! The sections of a case that judge what a run printed or left behind.

use serde_json::Value;

use crate::{Folder, Output};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Expectation {
    Stdout,
    StdoutJson,
    StdoutHas,
    StderrHas,
    OutputHas,
    OutputLacks,
    After,
    Absent,
}

impl Expectation {
    pub(crate) fn named(section: &str) -> Option<Self> {
        Some(match section {
            "stdout" => Self::Stdout,
            "stdout-json" => Self::StdoutJson,
            "stdout-has" => Self::StdoutHas,
            "stderr-has" => Self::StderrHas,
            "output-has" => Self::OutputHas,
            "output-lacks" => Self::OutputLacks,
            "after" => Self::After,
            "absent" => Self::Absent,
            _ => return None,
        })
    }

    /// Describes how the run falls short of this section, if it does.
    pub(crate) fn fault(
        self,
        path: &str,
        body: &str,
        Output { stdout, stderr, .. }: &Output,
        folder: &Folder,
    ) -> Option<String> {
        let mut fragments = body.lines().filter(|line| !line.is_empty());
        let both = format!("{stdout}{stderr}");
        let mut lacks = |stream: &str, text: &str| {
            let missing = fragments.find(|fragment| !text.contains(fragment))?;
            Some(format!("{stream} lacks {missing:?}:\n{text:.600}"))
        };
        match self {
            Self::Stdout => differs("stdout", stdout, body),
            Self::StdoutJson => match (serde_json::from_str(stdout), serde_json::from_str(body)) {
                (Ok(got), Ok(wanted)) if holds(&got, &wanted) => None,
                _ => Some(format!("stdout is:\n{stdout:.2000}\nwanted JSON that holds:\n{body}")),
            },
            Self::StdoutHas => lacks("stdout", stdout),
            Self::StderrHas => lacks("stderr", stderr),
            Self::OutputHas => lacks("the output", &both),
            Self::OutputLacks => (fragments.find(|fragment| both.contains(fragment)))
                .map(|found| format!("the output holds {found:?}")),
            Self::After => match folder.read(path) {
                Ok(text) => differs(path, &text, body),
                Err(error) => Some(error.to_string()),
            },
            Self::Absent => folder.has(path).then(|| format!("{path} exists")),
        }
    }
}

fn differs(what: &str, got: &str, wanted: &str) -> Option<String> {
    let got = got.trim_end_matches('\n');
    (got != wanted).then(|| format!("{what} is:\n{got:.2000}\nwanted:\n{wanted}"))
}

/// Whether `got` has every key of `wanted`. Lists match item by item.
fn holds(got: &Value, wanted: &Value) -> bool {
    match (got, wanted) {
        (Value::Object(got), Value::Object(wanted)) => {
            wanted.iter().all(|(key, wanted)| got.get(key).is_some_and(|got| holds(got, wanted)))
        }
        (Value::Array(got), Value::Array(wanted)) => {
            got.len() == wanted.len() && got.iter().zip(wanted).all(|(a, b)| holds(a, b))
        }
        (Value::Number(got), Value::Number(wanted)) if got.is_f64() || wanted.is_f64() => {
            got.as_f64() == wanted.as_f64()
        }
        _ => got == wanted,
    }
}
