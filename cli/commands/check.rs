//! `synsema check`

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use synsema_compiler::{CheckOptions, Diagnostic, Rule, Severity};

use super::explain::rule_named;
use crate::failure::Failure;
use crate::find::Skip;
use crate::stored::{read_baseline, read_policy_baseline};
use crate::survey::{Checked, Survey, check_options};
use crate::{policies, render};

/// One fix can uncover another. Real files settle in two or three rounds.
const MAX_FIX_ROUNDS: usize = 10;

#[derive(Args)]
#[command(after_help = "Example:\n  synsema check .lampson/tools")]
pub(crate) struct Check {
    /// Files, and folders to search for `.syn` files
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// How to show each finding
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Fail on notes too
    #[arg(long)]
    deny_notes: bool,
    /// Leave out a rule; `synsema explain` lists them
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rule_named)]
    allow: Vec<&'static Rule>,
    /// Apply the fixes that keep or narrow a ceiling, and report what is left
    #[arg(long)]
    fix: bool,
    /// Also report signatures that stock Lampson misreads
    #[arg(long)]
    lampson: bool,
    /// Fail if a ceiling or the policy is wider than in this folder, which `compile` wrote
    #[arg(long, value_name = "DIR")]
    baseline: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// With the source that it points at
    Human,
    /// On one line
    Short,
    /// One JSON object
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Workflow commands, which GitHub Actions shows on a pull request
    Github,
}

impl Check {
    pub(crate) fn execute(self) -> Result<ExitCode, Failure> {
        let (named_policies, paths): (Vec<_>, Vec<_>) =
            self.paths.iter().cloned().partition(|path| policies::is_policy(path));
        let survey = Survey::of(&paths, Skip::Ignored)?;
        let files = survey.files().len() + named_policies.len();
        if files == 0 {
            return Err(Failure::Usage("found no `.syn` file to check".to_owned()));
        }
        let mut options = check_options();
        options.lampson = self.lampson;
        options.notes = true;
        options.allow = self.allow.clone();
        options.baseline = self.baseline.as_deref().map(read_baseline).transpose()?;

        let policy_baseline = self.baseline.as_deref().map(read_policy_baseline).transpose()?;

        let fixed = if self.fix { fix(&survey, &options)? } else { 0 };
        let Checked { files: checked, findings: mut found } = survey.check(&options);
        found.extend(policies::check(
            &checked,
            &named_policies,
            &options,
            policy_baseline.as_ref(),
        ));
        let ok = !found.iter().any(|finding| self.fails_on(finding));

        let mut out = BufWriter::new(io::stdout().lock());
        match self.format {
            Format::Human => {
                render::drawn(&mut out, &found, render::wants_colour(&io::stdout()))?;
                summarise(&mut out, files, &found, fixed)?;
            }
            Format::Short => found.iter().try_for_each(|it| render::short(&mut out, it))?,
            Format::Json => render::findings(&mut out, ok, files, &found)?,
            Format::Sarif => render::sarif(&mut out, &found)?,
            Format::Github => found.iter().try_for_each(|it| render::annotation(&mut out, it))?,
        }
        out.flush()?;
        Ok(ExitCode::from(u8::from(!ok)))
    }

    fn fails_on(&self, finding: &Diagnostic) -> bool {
        match finding.severity {
            Severity::Error => true,
            Severity::Warning if finding.rule.is_note => self.deny_notes,
            Severity::Warning => self.deny_warnings,
        }
    }
}

/// Rewrites files until no safe fix is left, and gives the number applied.
fn fix(survey: &Survey, options: &CheckOptions) -> Result<usize, Failure> {
    let mut fixed = 0;
    for _ in 0..MAX_FIX_ROUNDS {
        let found = survey.check(options).findings;
        let repairs = synsema_compiler::repairs(&found);
        if repairs.is_empty() {
            break;
        }
        survey.disk.apply(&repairs)?;
        fixed += repairs.iter().map(|repair| repair.fixed).sum::<usize>();
    }
    Ok(fixed)
}

fn summarise(
    out: &mut impl Write,
    files: usize,
    found: &[Diagnostic],
    fixed: usize,
) -> io::Result<()> {
    let errors = found.iter().filter(|it| it.severity == Severity::Error).count();
    let notes = found.iter().filter(|it| it.rule.is_note).count();
    let warnings = count(found.len() - errors - notes, "warning");
    let errors = count(errors, "error");
    write!(out, "Checked {}: {errors}, {warnings}", count(files, "file"))?;
    if notes > 0 {
        write!(out, ", {}", count(notes, "note"))?;
    }
    if fixed > 0 {
        write!(out, "; fixed {fixed}")?;
    } else if let fixable @ 1.. = found.iter().filter_map(Diagnostic::safe_fix).count() {
        write!(out, "; `--fix` can mend {fixable}")?;
    }
    writeln!(out)
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
