//! What a parent and its worker say to each other.
//!
//! 1. The parent writes a [`Hello`] and one [`Job`] to the worker's standard input.
//! 2. The worker writes its own `Hello` to standard output, and then [`Message`]s, up to `Done` or
//!    `Failed`. After each one that [awaits leave](Message::awaits_leave), it reads a [`Leave`].
//!    After a `WayOut` it reads a [`Ruling`].
//! 3. If the stream ends sooner, the worker's standard error says why, and its status is 3 if it
//!    passed its budget of time or memory.
//!
//! Invariant: a frame is its length and then its MessagePack, so half of one is never acted on.

use std::collections::HashMap;
use std::io::{self, ErrorKind, Read, Write};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use synsema_bytecode::capability::RequestRules;
use synsema_runtime::internal::{
    AnnouncedRequest, FirstStep, PrivateUse, StepDescription, SystemCallFilter, Verdict, WayOut,
};
use synsema_runtime::{FileChange, Reveal, Spend, Step};

use super::Protected;

/// Raise this with any change to the types here, or to the runtime's types that they hold.
const VERSION: u32 = 4;

/// The first frame each way. Its form never changes, so any two versions can tell each other apart.
#[derive(Serialize, Deserialize)]
pub(super) struct Hello {
    version: u32,
}

impl Hello {
    pub(super) fn send(pipe: impl Write) -> io::Result<()> {
        send(pipe, &Self { version: VERSION })
    }

    /// Fails unless the other side speaks this version.
    pub(super) fn receive(pipe: impl Read) -> io::Result<()> {
        let Self { version } = receive(pipe)?;
        if version == VERSION {
            return Ok(());
        }
        let cause = format!(
            "the worker and its parent speak versions {} and {} of their protocol; use one release \
             for both",
            version.min(VERSION),
            version.max(VERSION),
        );
        Err(io::Error::new(ErrorKind::InvalidData, cause))
    }
}

/// One call.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    /// From `Program::to_bytes`.
    #[serde(with = "serde_bytes")]
    pub(crate) bytecode: Vec<u8>,
    /// The exported task to call.
    pub(crate) task: String,
    /// A JSON object, as text, so that no number loses a digit.
    pub(crate) arguments: String,
    /// All the variables that the tool can see. `HOME` also places `~`.
    pub(crate) variables: HashMap<String, String>,
    /// What must also cover each use, as `policy.toml` spells it.
    pub(crate) caller_grants: Option<Vec<String>>,
    pub(crate) request_rules: RequestRules,
    /// The caller's `private`, spelt likewise.
    pub(crate) private: Vec<String>,
    /// The caller's `trusted`.
    pub(crate) trusted: Vec<String>,
    /// Its `toolbox` is also the working directory.
    pub(crate) protected: Protected,
    pub(crate) reads: Reads,
    pub(crate) first_step: FirstStep,
    /// Whether the host has waived the kernel's wall.
    pub(crate) no_kernel_wall: bool,
    /// Whether a database that holds a store is out of reach.
    pub(crate) protects_stores: bool,
    /// Which warm process suits it. The worker still works out its own wall, and adds what is missing.
    pub(crate) filter: SystemCallFilter,
    pub(crate) timeout: Duration,
    pub(crate) max_memory_bytes: usize,
}

/// What a worker does about each thing that it reads on the disk.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Reads {
    Unreported,
    Reported,
    /// It waits for leave, so that the parent can hash the thing first.
    Awaited,
}

/// From the worker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Message {
    /// What the tool printed, line ends included. The worker sets no limit on the total.
    Printed(String),
    /// The first use or denial of something.
    Verdict(Verdict),
    /// An attempt to reveal a secret, for the ledger.
    Reveal(Reveal),
    /// An attempt to spend, for the ledger. One that is granted is followed by its step.
    Spend(Spend),
    /// The first look at something on the disk, before it is taken.
    Read(synsema_runtime::Read),
    /// A request, before it is sent, if the job has rules for requests.
    Request(AnnouncedRequest),
    /// A read of private data, before it is made.
    PrivateUse(PrivateUse),
    /// A way out, which is asked for as a step if it is held.
    WayOut(WayOut),
    /// An irreversible step, with the writes staged so far, which must be made first.
    Step { step: Step, changes: Vec<FileChange>, description: Option<StepDescription> },
    /// Writes that follow an irreversible step, and must be made now.
    Changes(Vec<FileChange>),
    /// The task gave a result, and these writes are still to be made.
    Done { output: String, is_json: bool, changes: Vec<FileChange> },
    /// What was still staged is dropped.
    Failed { error: String, is_over_budget: bool },
}

impl Message {
    /// Whether the worker waits for a [`Leave`] after this.
    pub(crate) fn awaits_leave(&self, reads: Reads) -> bool {
        match self {
            Self::Read(_) => reads == Reads::Awaited,
            Self::Reveal(_) | Self::Spend(_) | Self::Request(_) => true,
            Self::Step { .. } | Self::Changes(_) | Self::PrivateUse(_) => true,
            Self::WayOut(_) => false,
            Self::Printed(_) | Self::Verdict(_) | Self::Done { .. } | Self::Failed { .. } => false,
        }
    }
}

/// From the parent: the worker may go on.
#[derive(Serialize, Deserialize)]
pub(super) struct Leave;

/// From the parent: its answer to a [`Message::WayOut`].
#[derive(Serialize, Deserialize)]
pub(super) struct Ruling {
    pub(super) is_held: bool,
}

pub(super) fn send(mut pipe: impl Write, frame: &impl Serialize) -> io::Result<()> {
    let body = rmp_serde::to_vec(frame).map_err(io::Error::other)?;
    let length = u32::try_from(body.len()).map_err(io::Error::other)?;
    pipe.write_all(&length.to_le_bytes())?;
    pipe.write_all(&body)?;
    pipe.flush()
}

/// Fails with [`ErrorKind::UnexpectedEof`] if the other side is gone.
pub(super) fn receive<T: DeserializeOwned>(mut pipe: impl Read) -> io::Result<T> {
    let mut length = [0; 4];
    pipe.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length);

    // The length is the other side's word, so memory is taken only as the bytes arrive.
    let mut body = Vec::new();
    pipe.take(length.into()).read_to_end(&mut body)?;
    if body.len() < length as usize {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    rmp_serde::from_slice(&body).map_err(|fault| io::Error::new(ErrorKind::InvalidData, fault))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(value: &impl Serialize) -> Vec<u8> {
        let mut sent = Vec::new();
        send(&mut sent, value).unwrap();
        sent
    }

    #[test]
    fn a_message_arrives_whole_or_not_at_all() {
        let message = Message::Printed("one\n".into());
        let sent = frame(&message);
        assert_eq!(receive::<Message>(&*sent).unwrap(), message);
        for length in 0..sent.len() {
            let fault = receive::<Message>(&sent[..length]).unwrap_err();
            assert_eq!(fault.kind(), ErrorKind::UnexpectedEof);
        }
    }

    #[test]
    fn another_version_is_refused_by_its_number() {
        assert!(Hello::receive(&*frame(&Hello { version: VERSION })).is_ok());
        let fault = Hello::receive(&*frame(&Hello { version: 99 })).unwrap_err();
        assert!(fault.to_string().contains(&format!("versions {VERSION} and 99")), "{fault}");
    }
}
