//! `synsema tools approve`

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use synsema_bytecode::escape::visible;
use synsema_toolbox::{ApprovalOptions, Base, Candidate, Refusal, State, Status, Toolbox};

use super::{ToolsFlags, lampson_link, question};
use crate::failure::Failure;
use crate::render::{self, defused};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  synsema tools approve\n  synsema tools approve --sign ~/.ssh/approvals --toolbox bakery"
)]
pub(super) struct Approve {
    /// A tool or a file, for a link named `lampson`. The whole toolbox is reviewed all the same
    #[arg(hide = true)]
    name: Option<String>,
    /// Approve without asking, if the toolbox has this digest
    #[arg(long, value_name = "DIGEST")]
    expect: Option<String>,
    /// Approve without asking, if `synsema compile` wrote this folder from the same files
    #[arg(long, value_name = "DIR")]
    manifest: Option<PathBuf>,
    /// Also write stock Lampson's record, so that the tools run there
    #[arg(long)]
    lampson: bool,

    /// Also sign the approval with this SSH key, so that it can be committed and deployed
    #[arg(long, value_name = "KEY")]
    sign: Option<PathBuf>,

    /// Make the signature expire after this long, such as `90d`
    #[arg(long, value_name = "TIME", requires = "sign", value_parser = humantime::parse_duration)]
    expires: Option<Duration>,

    /// Compare with this Git revision, or this folder if it starts with `/`, `./` or `../`
    #[arg(long, value_name = "REF|DIR")]
    base: Option<String>,
}

impl Approve {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let toolbox = flags.toolbox()?;
        if let Some(name) = &self.name {
            accept_name(name, &toolbox)?;
        }
        if self.sign.is_some() && toolbox.settings().toolbox_name.is_none() {
            return Err(Failure::Usage(Refusal::Unnamed.to_string()));
        }
        let must_ask = self.expect.is_none() && self.manifest.is_none();
        if must_ask && !question::can_ask(flags) {
            return Err(not_approved(
                "there is no terminal to ask on; say what is being approved, with \
                 `--expect DIGEST` or `--manifest DIR`",
            ));
        }
        let admin = toolbox.admin();
        let mut candidate = admin
            .candidate_with(&toolbox.settings().user, &self.options())
            .map_err(not_approved)?;
        self.apply_flags(&mut candidate).map_err(not_approved)?;
        if must_ask {
            let review = candidate.review().map_err(not_approved)?;
            question::show(&review.report(), flags)?;
        }
        // After the review, which may be long, so that they are on the screen with the question.
        if self.lampson {
            render::warnings(&candidate.lampson_warnings())?;
        }
        if must_ask && !question::is_yes("Approve", flags).map_err(not_approved)? {
            return Err(not_approved("the answer was not `y`"));
        }
        let signature_terms = candidate.signature_terms();
        if must_ask && signature_terms.is_some() {
            writeln!(io::stderr(), "Signing. If the key is a hardware key, touch it.")?;
        }
        let status = candidate.approve()?;
        if !must_ask {
            // Nobody has seen them in a review.
            render::warnings(&status.warnings)?;
        }

        // The folder may have been edited while the question was open.
        let now = toolbox.snapshot();
        if flags.json {
            render::json(&mut io::stdout(), &admin.status(&now)?)?;
        } else {
            self.confirm(&status, signature_terms.as_deref())?;
        }
        if now.digest().to_string() != status.digest || !now.obstacles().is_empty() {
            writeln!(
                io::stderr(),
                "warning: the toolbox has changed since it was read. That change is not approved, \
                 so every tool is stopped; `synsema tools status` names it"
            )?;
        } else if signature_terms.is_some()
            && let Some(notice) = admin.status(&now)?.notice
        {
            // The key may not be among the signers, or more people must sign.
            render::warnings(&[format!(
                "the toolbox cannot run here yet: {}",
                notice.reasons().join("; ")
            )])?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn options(&self) -> ApprovalOptions {
        let mut options = ApprovalOptions::default();
        options.base = self.base.as_deref().map(Base::from);
        options.key.clone_from(&self.sign);
        options.lifetime = self.expires;
        options
    }

    fn apply_flags(&self, candidate: &mut Candidate) -> Result<(), Refusal> {
        if let Some(digest) = &self.expect {
            candidate.expect(digest)?;
        }
        if let Some(folder) = &self.manifest {
            candidate.expect_manifests(folder)?;
        }
        if self.lampson {
            candidate.include_lampson()?;
        }
        Ok(())
    }

    fn confirm(&self, status: &Status, signature_terms: Option<&str>) -> io::Result<()> {
        let mut out = io::stdout().lock();
        let (broken, working): (Vec<_>, Vec<_>) =
            status.tools.iter().partition(|tool| tool.state == State::Broken);
        let count = working.len();
        let plural = if count == 1 { "" } else { "s" };
        let place = if self.lampson { ", here and in Lampson" } else { "" };
        writeln!(out, "Approved {count} tool{plural}{place}.\ndigest {}", status.digest)?;
        if let Some(terms) = signature_terms {
            writeln!(out, "{} Commit `.approval` with the tools.", defused(&visible(terms)))?;
        }
        for tool in broken {
            writeln!(out, "`{}` is broken, and will not run.", defused(&visible(&tool.name)))?;
        }
        Ok(())
    }
}

/// Lampson approves one file at a time. Here a name narrows nothing, and the person is told so.
fn accept_name(name: &str, toolbox: &Toolbox) -> Result<(), Failure> {
    lampson_link::require("tools approve NAME", "synsema tools approve")?;
    if !lampson_link::names_a_file(&toolbox.snapshot(), name) {
        return Err(not_approved(format!("the toolbox has no tool or source named `{name}`")));
    }
    let name = defused(&visible(name));
    writeln!(io::stderr(), "note: an approval covers the whole toolbox, and not only `{name}`")?;
    Ok(())
}

fn not_approved(cause: impl Display) -> Failure {
    Failure::Refused(format!("nothing was approved: {cause}"))
}
