//! Verifying a toolbox's statement against the host's signers.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Statement;
use super::envelope::{Envelope, STATEMENT_FILE};
use super::signature;
use super::signers::{Signer, Signers, count_people};
use crate::approval::line_ends;
use crate::folder::APPROVAL_FOLDER;
use crate::model::{Clock, SignedApproval};

/// The settings of a host on which only a signature approves.
#[derive(Clone, Copy)]
pub(crate) struct Trust<'a> {
    /// An `allowed_signers` file.
    pub(crate) signers: &'a Path,
    /// The name that a statement must have.
    pub(crate) toolbox: Option<&'a str>,
    pub(crate) quorum: usize,
    pub(crate) clock: &'a Clock,
}

/// A statement for this toolbox that enough trusted people have signed. It may have expired or been
/// revoked since, and the folder may not be what it describes.
pub(in crate::approval) struct Verified {
    pub(in crate::approval) statement: Statement,
    pub(in crate::approval) signed: SignedApproval,
}

/// Why a toolbox has no [`Verified`] statement.
#[derive(Debug)]
pub(in crate::approval) struct Distrust {
    pub(in crate::approval) reason: String,
    /// Whether the host's own settings are at fault, so that no signature could help.
    pub(in crate::approval) is_misconfigured: bool,
}

impl Trust<'_> {
    /// The signers, the statement and its signatures are all read afresh.
    pub(in crate::approval) fn verify(&self, toolbox: &Path) -> Result<Verified, Distrust> {
        let (name, signers) =
            self.settings(toolbox).map_err(|reason| Distrust { reason, is_misconfigured: true })?;
        self.verify_statement(toolbox, name, &signers)
            .map_err(|reason| Distrust { reason, is_misconfigured: false })
    }

    /// The real path of the signers, which no tool may write.
    pub(crate) fn real_signers_path(&self) -> Option<PathBuf> {
        fs::canonicalize(self.signers).ok()
    }

    fn settings(&self, toolbox: &Path) -> Result<(&str, Signers), String> {
        let name = self
            .toolbox
            .ok_or("signers are set, so name the toolbox with `--toolbox` or SYNSEMA_TOOLBOX")?;
        if self.quorum == 0 {
            return Err("the quorum must be a whole number, and at least 1".to_owned());
        }

        let path = self.signers.display();
        if self.real_signers_path().is_some_and(|real| real.starts_with(toolbox)) {
            return Err(format!(
                "the signers file {path} is inside the toolbox, where whoever writes tools could add a key; keep it outside"
            ));
        }
        let bytes = fs::read(self.signers)
            .map_err(|cause| format!("cannot read the signers file {path}: {cause}"))?;
        let signers = Signers::parse(&String::from_utf8_lossy(&bytes));
        Ok((name, signers.map_err(|(line, cause)| format!("{path}:{line}: {cause}"))?))
    }

    fn verify_statement(
        &self,
        toolbox: &Path,
        name: &str,
        signers: &Signers,
    ) -> Result<Verified, String> {
        let place = format!("`{APPROVAL_FOLDER}/{STATEMENT_FILE}`");
        let envelope = Envelope::read(toolbox)?
            .ok_or_else(|| format!("only a signature approves here, and there is no {place}"))?;

        let (holders, faults) = holders(&envelope, signers, self.clock.now());
        let people = count_people(&holders);
        if people < self.quorum {
            let shortfall = match people {
                0 => format!("no trusted key has signed {place}"),
                _ => format!(
                    "{place} needs the signatures of {} different people, and has {people}",
                    self.quorum
                ),
            };
            return Err([vec![shortfall], faults].concat().join("; "));
        }

        let statement = Statement::parse(&envelope.statement)
            .map_err(|cause| format!("{place} cannot be read: {cause}"))?;
        if statement.toolbox != name {
            return Err(format!(
                "the statement is for the toolbox `{}`, not `{name}`",
                statement.toolbox
            ));
        }
        let mut names: Vec<_> = holders.into_iter().map(|holder| holder.name).collect();
        names.sort();
        names.dedup();
        let signed = SignedApproval {
            toolbox: statement.toolbox.clone(),
            serial: statement.serial,
            time: statement.time.clone(),
            expires: statement.expires.clone(),
            signers: names,
        };
        Ok(Verified { statement, signed })
    }
}

/// The trusted holders of the keys that signed, and what is wrong with the other signatures.
fn holders(envelope: &Envelope, signers: &Signers, now: SystemTime) -> (Vec<Signer>, Vec<String>) {
    let mut holders = Vec::new();
    let mut faults = Vec::new();
    for (file, key) in envelope.keys() {
        match key.and_then(|key| signers.holder_of(&key, now)) {
            Ok(holder) => holders.push(holder),
            Err(fault) => faults.push(format!("`{file}` {fault}")),
        }
    }
    if holders.is_empty() && was_rewritten_by_checkout(envelope) {
        faults.push(format!("in the statement, {}", line_ends::ADVICE));
    }
    (holders, faults)
}

fn was_rewritten_by_checkout(envelope: &Envelope) -> bool {
    let text = String::from_utf8_lossy(&envelope.statement);
    let original = line_ends::with_plain_line_ends(&text);
    let signs_original = |bytes: &Vec<u8>| signature::verify(bytes, original.as_bytes()).is_ok();
    original != text && envelope.signatures.values().any(signs_original)
}
