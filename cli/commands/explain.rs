//! `synsema explain`

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Args;
use synsema_compiler::Rule;

use crate::failure::Failure;

#[derive(Args)]
#[command(after_help = "Example:\n  synsema explain hidden-require")]
pub(crate) struct Explain {
    /// The rule's name; leave it out to list them all
    #[arg(value_parser = rule_named)]
    rule: Option<&'static Rule>,
}

impl Explain {
    pub(crate) fn execute(self) -> Result<ExitCode, Failure> {
        let mut out = BufWriter::new(io::stdout().lock());
        match self.rule {
            Some(rule) => writeln!(out, "# {}\n\n{}", rule.name, rule.explanation())?,
            None => {
                let width = Rule::all().map(|rule| rule.name.len()).max().unwrap_or_default();
                for rule in Rule::all() {
                    writeln!(out, "{:width$}  {}", rule.name, rule.summary())?;
                }
            }
        }
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Reads a rule's name on the command line.
pub(super) fn rule_named(name: &str) -> Result<&'static Rule, String> {
    Rule::named(name).ok_or_else(|| {
        let names: Vec<_> = Rule::all().map(|rule| rule.name).collect();
        format!("unknown rule; the rules are {}", names.join(", "))
    })
}
