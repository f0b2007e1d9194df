//! Signing with `ssh-keygen`, as Git does, so that a passphrase, an agent and a hardware key all work.
//!
//! Invariant: what is signed is fixed before the person is asked. A statement that is already in the
//! folder is signed only if it says what a new one would.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use ssh_key::public::KeyData;
use ssh_key::{PrivateKey, PublicKey};

use super::envelope::Envelope;
use super::signature::{self, NAMESPACE};
use super::{Statement, statement};
use crate::folder::APPROVAL_FOLDER;
use crate::model::{Approval, Clock, Environment};
use crate::policy::Policy;

/// How far a colleague's clock may be ahead, before their statement counts as dated ahead.
const CLOCK_SKEW: Duration = Duration::from_secs(60);

/// A signature that is about to be made.
pub(in crate::approval) struct Signing {
    key_file: PathBuf,
    key: KeyData,
    toolbox: String,
    lifetime: Option<Duration>,
    /// The statement of others that this signature will stand beside.
    joined: Option<(Envelope, Statement)>,
    variables: Environment,
    clock: Clock,
}

impl Signing {
    pub(in crate::approval) fn new(
        key_file: &Path,
        toolbox: &str,
        lifetime: Option<Duration>,
        variables: &Environment,
        clock: &Clock,
    ) -> Result<Self, String> {
        let signing = Self {
            key: public_key(key_file)?,
            key_file: key_file.to_owned(),
            toolbox: toolbox.to_owned(),
            lifetime,
            joined: None,
            variables: variables.clone(),
            clock: clock.clone(),
        };
        // This fails before the review, so that nobody reads one in vain.
        signing.expiry(clock.now())?;
        Ok(signing)
    }

    /// The statement in the folder, if it is for this toolbox and this very key has signed it.
    pub(in crate::approval) fn own_statement(&self, toolbox: &Path) -> Option<Statement> {
        let (envelope, statement) = self.statement_in(toolbox)?;
        if self.has_signed(&envelope) { Some(statement) } else { None }
    }

    /// Decides to sign beside others, if they have signed these very contents and that still stands.
    pub(in crate::approval) fn join_others(
        &mut self,
        toolbox: &Path,
        approval: &Approval,
        policy: Option<&Policy>,
        revoked_serial: Option<i64>,
    ) {
        let Some((envelope, statement)) = self.statement_in(toolbox) else { return };
        let now = self.clock.now();
        let can_be_joined = self.lifetime.is_none()
            && statement.agrees_with(&Statement::new(&self.toolbox, now, approval, policy))
            && statement.expired_at(now).is_none()
            && !statement.is_dated_after(now + CLOCK_SKEW)
            && Some(statement.serial) > revoked_serial
            && envelope.keys().any(|(_, key)| key.is_ok())
            && !self.has_signed(&envelope);
        if can_be_joined {
            self.joined = Some((envelope, statement));
        }
    }

    /// What the signature will stand for, in a sentence.
    pub(in crate::approval) fn terms(&self) -> String {
        let (company, expires) = match &self.joined {
            Some((_, statement)) => (
                format!(", beside others who signed at {}", statement.time),
                statement.expires.clone(),
            ),
            None => (String::new(), self.expiry(self.clock.now()).unwrap_or_default()),
        };
        let expiry =
            expires.map_or("It never expires".to_owned(), |time| format!("It expires at {time}"));
        format!("The signature is for the toolbox `{}`{company}. {expiry}.", self.toolbox)
    }

    /// Signs, and writes the statement and its signatures into the toolbox.
    pub(in crate::approval) fn sign(
        mut self,
        toolbox: &Path,
        approval: &Approval,
        policy: Option<&Policy>,
    ) -> Result<(), String> {
        let mut envelope = match self.joined.take() {
            Some((envelope, _)) => envelope,
            None => {
                let now = self.clock.now();
                let mut statement = Statement::new(&self.toolbox, now, approval, policy);
                statement.expires = self.expiry(now)?;
                let statement = statement.to_bytes().map_err(|fault| fault.to_string())?;
                Envelope { statement, signatures: BTreeMap::new() }
            }
        };

        let signature = self
            .run_ssh_keygen(&envelope.statement)
            .map_err(|cause| format!("ssh-keygen did not sign: {cause}"))?;
        let key = signature::verify(&signature, &envelope.statement)
            .map_err(|fault| format!("the signature {fault}"))?;
        // The review was compared with what that other key had signed.
        if key != self.key {
            return Err(format!(
                "{} and its `.pub` file are different keys",
                self.key_file.display()
            ));
        }
        envelope.add_signature(&key, signature);
        envelope
            .write(toolbox)
            .map_err(|cause| format!("cannot write `{APPROVAL_FOLDER}`: {cause}"))
    }

    fn statement_in(&self, toolbox: &Path) -> Option<(Envelope, Statement)> {
        // Whatever cannot be read is simply replaced.
        let envelope = Envelope::read(toolbox).ok()??;
        let statement = Statement::parse(&envelope.statement).ok()?;
        if statement.toolbox == self.toolbox { Some((envelope, statement)) } else { None }
    }

    fn has_signed(&self, envelope: &Envelope) -> bool {
        envelope.keys().any(|(_, key)| key.is_ok_and(|key| key == self.key))
    }

    fn expiry(&self, now: SystemTime) -> Result<Option<String>, String> {
        let Some(lifetime) = self.lifetime else { return Ok(None) };
        let expiry = statement::expiry(now, lifetime).ok_or("the expiry is after the year 9999")?;
        Ok(Some(expiry))
    }

    fn run_ssh_keygen(&self, statement: &[u8]) -> io::Result<Vec<u8>> {
        // The statement goes in a file, since ssh-keygen asks for a passphrase only if its input is the terminal.
        let folder = tempfile::tempdir()?;
        let message = folder.path().join("statement");
        fs::write(&message, statement)?;

        let status = Command::new("ssh-keygen")
            .env_clear()
            .envs(self.variables.iter())
            .args(["-q", "-Y", "sign", "-n", NAMESPACE, "-f"])
            .args([&self.key_file, &message])
            .stdout(Stdio::null())
            .status()?;
        if !status.success() {
            return Err(io::Error::other(status.to_string()));
        }
        fs::read(message.with_extension("sig"))
    }
}

/// The public half of a key. Its file may hold either half, and OpenSSH's private form has the public one
/// in the clear. An older form needs the `.pub` file beside it.
fn public_key(key_file: &Path) -> Result<KeyData, String> {
    let shown = key_file.display();
    let text = fs::read_to_string(key_file)
        .map_err(|cause| format!("cannot read the key {shown}: {cause}"))?;
    let key = match PrivateKey::from_openssh(&text) {
        Ok(private) => private.public_key().clone(),
        Err(_) => {
            let beside = fs::read_to_string(key_file.with_added_extension("pub")).unwrap_or(text);
            PublicKey::from_openssh(beside.trim())
                .map_err(|_| format!("{shown} is not an SSH key"))?
        }
    };
    if !signature::is_supported(key.key_data()) {
        return Err(format!("keys of the type {} are not supported", key.algorithm()));
    }
    Ok(key.key_data().clone())
}
