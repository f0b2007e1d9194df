//! `synsema code check`

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use serde::Serialize;
use serde_json::json;
use synsema_bytecode::escape::visible;
use synsema_compiler::Diagnostic;

use super::code_flags::{CodeFlags, name_from_root, print_json};
use crate::failure::Failure;
use crate::find::Skip;
use crate::render::{defused, sentence};
use crate::survey::{Survey, check_options};

#[derive(Args)]
#[command(after_help = "Example:\n  synsema code check stock.syn --json")]
pub(crate) struct CodeCheck {
    /// A file or folder under the root
    #[arg(default_value = ".")]
    path: PathBuf,
    #[command(flatten)]
    flags: CodeFlags,
}

impl CodeCheck {
    pub(crate) fn execute(self) -> Result<ExitCode, Failure> {
        self.flags.enter_root()?;
        let survey = Survey::of(&[self.path], Skip::Generated)?;
        let found = survey.check(&check_options()).findings;
        let (errors, warnings): (Vec<_>, Vec<_>) =
            found.iter().map(Finding::new).partition(|finding| finding.stops_loading);
        let ok = errors.is_empty();
        let files = survey.files().len();

        if self.flags.json {
            print_json(&json!({
                "ok": ok, "files": files, "errors": errors, "warnings": warnings, "declassify": [],
            }))?;
        } else {
            let mut out = BufWriter::new(io::stdout().lock());
            errors.iter().chain(&warnings).try_for_each(|it| writeln!(out, "{}", it.line()))?;
            let errors = errors.len();
            let warnings = warnings.len();
            let verdict = if ok { "OK" } else { "FAILED" };
            writeln!(out, "{verdict}: {files} file(s), {errors} error(s), {warnings} warning(s)")?;
            out.flush()?;
        }
        Ok(ExitCode::from(u8::from(!ok)))
    }
}

#[derive(Serialize)]
struct Finding {
    file: String,
    line: u32,
    column: u32,
    message: String,
    rule: &'static str,
    #[serde(skip)]
    stops_loading: bool,
}

impl Finding {
    fn new(diagnostic: &Diagnostic) -> Self {
        let place = &diagnostic.primary.place;
        let start = place.start();
        let mut message = sentence(&diagnostic.message);
        if let Some(help) = &diagnostic.help {
            message += &format!(" ({})", sentence(help));
        }
        Self {
            file: name_from_root(Path::new(&*place.path)),
            line: start.line,
            column: start.column,
            message,
            rule: diagnostic.rule.name,
            stops_loading: diagnostic.rule.stops_loading(),
        }
    }

    fn line(&self) -> String {
        let Self { line, column, message, .. } = self;
        let file = visible(&self.file);
        defused(&if self.stops_loading {
            format!("error: {file}:{line}:{column}: {message}")
        } else {
            format!("warning: {file}:{line}: {message}")
        })
    }
}
