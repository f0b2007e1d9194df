//! The seccomp filter. It names only the calls that lead round Landlock: to the network, or into
//! another process.
//!
//! The kernel compiles the filter at every start, so it is written as one jump for each call.
//! seccompiler's own builder makes it five times as long.

use std::cell::Cell;
use std::env::consts::ARCH;
use std::mem::offset_of;

use libc::{BPF_ABS, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET, BPF_W, c_long, seccomp_data};
use seccompiler::{SeccompAction, sock_filter};

use super::Wall;

const ALWAYS_REFUSED: &[c_long] = &[
    libc::SYS_execve,
    libc::SYS_execveat,
    // A ring opens sockets without the call for it.
    libc::SYS_io_uring_setup,
    libc::SYS_listen,
    libc::SYS_ptrace,
];

/// One of a pair of datagram sockets can be aimed elsewhere.
const NETWORK: &[c_long] = &[libc::SYS_socket, libc::SYS_socketpair];

/// An x32 call passes the check of the architecture as x86-64, with a number from here up.
const FIRST_X32_CALL: u32 = 0x4000_0000;

/// The `AUDIT_ARCH_…` values of `linux/audit.h`. The calls' numbers hold only within one.
const ARCHITECTURES: [(&str, u32); 3] =
    [("x86_64", 0xc000_003e), ("aarch64", 0xc000_00b7), ("riscv64", 0xc000_00f3)];

thread_local! {
    /// Whether the last filter of this thread lets it reach the network. A fork inherits both.
    static INSTALLED: Cell<Option<bool>> = const { Cell::new(None) };
}

/// Makes these calls fail in this thread and those that it starts.
pub(super) fn restrict(has_network: bool) -> Wall {
    if INSTALLED.get() == Some(has_network) {
        return Wall::Full;
    }
    let Some(&(_, architecture)) = ARCHITECTURES.iter().find(|(name, _)| *name == ARCH) else {
        return Wall::Absent;
    };
    let mut refused = ALWAYS_REFUSED.to_vec();
    if !has_network {
        refused.extend(NETWORK);
    }
    match seccompiler::apply_filter(&filter(architecture, &refused)) {
        Ok(()) => {
            INSTALLED.set(Some(has_network));
            Wall::Full
        }
        Err(_) => Wall::Absent,
    }
}

/// A BPF program, which the kernel runs at every system call.
fn filter(architecture: u32, refused: &[c_long]) -> Vec<sock_filter> {
    // Under another architecture the numbers below would mean other calls, so that is fatal.
    let mut program = vec![
        load(offset_of!(seccomp_data, arch)),
        skip_if(BPF_JEQ, architecture, 1),
        return_action(SeccompAction::KillProcess),
        load(offset_of!(seccomp_data, nr)),
    ];

    let mut tests = vec![(BPF_JGE, FIRST_X32_CALL)];
    for &number in refused {
        tests.push((BPF_JEQ, number as u32));
    }
    // A match skips the tests after it and the return that allows, to land on the one that refuses.
    for (position, &(comparison, operand)) in tests.iter().enumerate() {
        let skipped = tests.len() - position;
        program.push(skip_if(comparison, operand, skipped as u8));
    }
    program.push(return_action(SeccompAction::Allow));
    program.push(return_action(SeccompAction::Errno(libc::EACCES.cast_unsigned())));
    program
}

fn load(offset: usize) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: offset as u32 }
}

fn skip_if(comparison: u32, operand: u32, skipped: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | comparison) as u16, jt: skipped, jf: 0, k: operand }
}

fn return_action(action: SeccompAction) -> sock_filter {
    sock_filter { code: BPF_RET as u16, jt: 0, jf: 0, k: action.into() }
}

#[cfg(test)]
#[expect(unsafe_code, reason = "only a raw call can carry any number")]
mod tests {
    use std::{io, thread};

    use super::*;

    /// Whether the filter stops a call. No call here does anything with these arguments.
    fn is_refused(number: c_long, has_network: bool) -> bool {
        let attempt = move || {
            assert!(restrict(has_network) == Wall::Full);
            let invalid: c_long = -1;
            // SAFETY: the kernel checks each argument, and none is an address of this process.
            let result = unsafe { libc::syscall(number, invalid, invalid, invalid, invalid) };
            result == -1 && io::Error::last_os_error().raw_os_error() == Some(libc::EACCES)
        };
        thread::spawn(attempt).join().unwrap()
    }

    #[test]
    fn the_listed_calls_and_every_x32_call_are_refused() {
        let x32_getpid = c_long::from(FIRST_X32_CALL) | libc::SYS_getpid;
        for has_network in [false, true] {
            assert!(ALWAYS_REFUSED.iter().all(|&call| is_refused(call, has_network)));
            assert!(NETWORK.iter().all(|&call| is_refused(call, has_network) != has_network));
            assert!(is_refused(x32_getpid, has_network));
            assert!(!is_refused(libc::SYS_getpid, has_network));
        }
    }
}
