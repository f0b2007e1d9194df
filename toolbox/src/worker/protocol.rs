//! What a parent and its worker say to each other.
//!
//! The parent writes one [`Job`] to the worker's standard input, and reads [`Message`]s from its
//! standard output until `Done` or `Failed`. It answers with a [`Reply`] each event for which
//! [`awaits_reply`] holds. If the stream ends sooner, the worker's standard error says why, and its
//! status is 3 if it passed its budget of time or memory.
//!
//! Invariant: a message is its length and then its MessagePack, so half of one is never acted on.

use std::collections::HashMap;
use std::io::{self, ErrorKind, Read, Write};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use synsema_runtime::{Event, FileChange};

use super::Protected;

/// One call.
#[derive(Serialize, Deserialize)]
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
    /// Its `toolbox` is also the working directory.
    pub(crate) protected: Protected,
    /// Whether the call may end as a pending plan.
    pub(crate) is_preview: bool,
    pub(crate) timeout: Duration,
    /// In bytes.
    pub(crate) max_memory: usize,
}

/// From the worker.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Message {
    /// What the tool printed, line ends included. The worker sets no limit on the total.
    Log(String),
    Event(Event),
    /// The task gave a result, and these writes are still to be made.
    Done {
        output: String,
        is_json: bool,
        changes: Vec<FileChange>,
    },
    /// What was still staged is dropped.
    Failed {
        error: String,
        is_over_budget: bool,
    },
}

/// From the parent: leave to go on, or the refusal that ends the call.
pub(crate) type Reply = Result<(), String>;

/// Whether the worker waits for a [`Reply`] to this.
pub(crate) fn awaits_reply(event: &Event) -> bool {
    !matches!(event, Event::Used(_) | Event::Denied(_))
}

pub(crate) fn send(mut pipe: impl Write, message: &impl Serialize) -> io::Result<()> {
    let body = rmp_serde::to_vec(message).map_err(io::Error::other)?;
    let length = u32::try_from(body.len()).map_err(io::Error::other)?;
    pipe.write_all(&length.to_le_bytes())?;
    pipe.write_all(&body)?;
    pipe.flush()
}

/// Fails with [`ErrorKind::UnexpectedEof`] if the other side is gone.
pub(crate) fn receive<T: DeserializeOwned>(mut pipe: impl Read) -> io::Result<T> {
    let mut length = [0; 4];
    pipe.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length);
    // The length is the other side's word, so memory is taken only as the bytes arrive.
    let mut body = Vec::new();
    if pipe.take(length.into()).read_to_end(&mut body)? < length as usize {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    rmp_serde::from_slice(&body).map_err(|fault| io::Error::new(ErrorKind::InvalidData, fault))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_arrives_whole_or_not_at_all() {
        let (message, mut sent) = (Message::Log("one\n".into()), Vec::new());
        send(&mut sent, &message).unwrap();
        assert_eq!(receive::<Message>(&*sent).unwrap(), message);
        for length in 0..sent.len() {
            let fault = receive::<Message>(&sent[..length]).unwrap_err();
            assert_eq!(fault.kind(), ErrorKind::UnexpectedEof);
        }
    }
}
