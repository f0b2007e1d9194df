//! A warm process, which forks a new worker each time that its parent asks for one.
//!
//! Starting the binary, installing a seccomp filter and reading the root certificates cost several
//! times what a small call does. A fork inherits all three.
//!
//! Invariant: the warm process is sent nothing but open pipes, and draws no random number. So a
//! worker inherits nothing of any call.
#![expect(unsafe_code, reason = "only a raw call can fork")]
#![expect(clippy::disallowed_methods, reason = "this sets a process up, and runs no program")]

mod huge_code;

use std::io::{self, ErrorKind, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::io::{Errno, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use rustix::stdio;

use crate::gate::{SystemCallFilter, preload_root_certificates, prepare_wall};

/// A request is one byte, which carries a worker's standard input, output and error.
const STREAMS: usize = 3;
const REQUEST_SPACE: usize = rustix::cmsg_space!(ScmRights(STREAMS));

/// After this many workers, the warm process spends memory to make the next ones cheaper. A quiet
/// server never gets there.
const BUSY_WORKER_COUNT: u64 = 100;

/// An answer is the worker's process id, or the negated number of the error.
type Answer = i32;

/// Makes this the warm process of whoever holds the other end of standard input, a stream socket.
///
/// It returns `Ok` only in a new worker, which then has its own standard streams. The warm process
/// exits when the socket is closed.
pub fn fork_workers(filter: SystemCallFilter) -> io::Result<()> {
    // A fork keeps only the calling thread, and any lock that another held would stay locked.
    if std::fs::read_dir("/proc/self/task")?.count() != 1 {
        return Err(io::Error::other("a process with several threads cannot fork workers"));
    }
    if filter != SystemCallFilter::Offline {
        preload_root_certificates();
    }
    prepare_wall(filter);

    let socket = stdio::stdin();
    let mut worker_count = 0;
    while let Some([input, output, errors]) = receive_streams(socket)? {
        let answer = match fork_sibling() {
            Ok(Forked::Worker) => {
                // This also closes the worker's copy of the socket, so it can ask for no worker itself.
                stdio::dup2_stdin(input)?;
                stdio::dup2_stdout(output)?;
                stdio::dup2_stderr(errors)?;
                return Ok(());
            }
            Ok(Forked::Warm { worker }) => worker,
            Err(cause) => -cause.raw_os_error().unwrap_or(libc::EIO),
        };
        retry_on_intr(|| rustix::io::write(socket, &answer.to_ne_bytes()))?;

        worker_count += 1;
        if worker_count == BUSY_WORKER_COUNT {
            // Without huge pages, workers are only slower.
            _ = huge_code::move_code_to_huge_pages();
        }
    }
    crate::Watch::exit(0)
}

/// Asks the warm process at the other end of `socket` for a worker with these standard streams, and
/// gives its process id. The worker is a child of this process, which must wait for it.
pub fn request_worker(socket: impl AsFd, streams: [BorrowedFd; STREAMS]) -> io::Result<u32> {
    let mut space = [MaybeUninit::uninit(); REQUEST_SPACE];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    attached.push(SendAncillaryMessage::ScmRights(&streams));
    let request = [IoSlice::new(&[0])];
    retry_on_intr(|| rustix::net::sendmsg(&socket, &request, &mut attached, SendFlags::NOSIGNAL))?;

    let mut answer = [0; size_of::<Answer>()];
    let length = retry_on_intr(|| rustix::io::read(&socket, &mut answer))?;
    if length < answer.len() {
        return Err(io::Error::new(ErrorKind::UnexpectedEof, "the warm process has ended"));
    }
    let answer = Answer::from_ne_bytes(answer);
    u32::try_from(answer).map_err(|_| io::Error::from_raw_os_error(-answer))
}

/// There are none once the socket is closed.
fn receive_streams(socket: BorrowedFd) -> io::Result<Option<[OwnedFd; STREAMS]>> {
    let mut space = [MaybeUninit::uninit(); REQUEST_SPACE];
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    let mut byte = [0];
    let mut request = [IoSliceMut::new(&mut byte)];
    let received = retry_on_intr(|| {
        rustix::net::recvmsg(socket, &mut request, &mut attached, RecvFlags::empty())
    });
    match received {
        // The parent was killed before it read an answer.
        Err(Errno::CONNRESET) => return Ok(None),
        other => other?,
    };

    let Some(RecvAncillaryMessage::ScmRights(streams)) = attached.drain().next() else {
        return Ok(None);
    };
    Ok(Vec::from_iter(streams).try_into().ok())
}

/// Which side of a fork this is.
enum Forked {
    Warm { worker: libc::pid_t },
    Worker,
}

/// Forks a child for this process's parent. That parent can then kill it and read its status as if it
/// had started the worker itself, and the worker's death signal follows that parent.
fn fork_sibling() -> io::Result<Forked> {
    let flags = libc::c_long::from(libc::CLONE_PARENT | libc::SIGCHLD);
    let unused: libc::c_long = 0;
    // SAFETY: with no stack and no `CLONE_VM` this is a fork, so each side has its own memory. The process
    // has one thread, so no lock is held, and the C library's handlers, which a raw call skips, have none
    // to release.
    let id = unsafe { libc::syscall(libc::SYS_clone, flags, unused, unused, unused, unused) };
    match id {
        ..0 => Err(io::Error::last_os_error()),
        0 => Ok(Forked::Worker),
        _ => Ok(Forked::Warm { worker: id as libc::pid_t }),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::thread;

    use super::*;

    #[test]
    fn a_process_with_several_threads_is_refused() {
        let (_running, stop) = mpsc::channel::<()>();
        thread::spawn(move || stop.recv());
        let refusal = fork_workers(SystemCallFilter::Absent).unwrap_err();
        assert!(refusal.to_string().contains("several threads"), "{refusal}");
    }
}
