//! The seccomp filter. Every start pays for its length, so it names only the calls that lead round
//! Landlock: to the network, or into another process.

use std::env::consts::ARCH;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use super::Wall;

/// A call's number, and its number in the x32 convention.
type Call = (libc::c_long, libc::c_long);

const NEVER: &[Call] = &[
    (libc::SYS_execve, 520),
    (libc::SYS_execveat, 545),
    // A ring opens sockets without the call for it.
    (libc::SYS_io_uring_setup, 425),
    (libc::SYS_listen, 50),
    (libc::SYS_ptrace, 521),
];

/// One of a pair of datagram sockets can be aimed elsewhere.
const NETWORK: &[Call] = &[(libc::SYS_socket, 41), (libc::SYS_socketpair, 53)];

/// An x32 call passes the check of the architecture as x86-64, and differs only by this bit.
const X32_BIT: libc::c_long = 0x4000_0000;

/// Makes these calls fail in this thread and those that it starts.
pub(super) fn restrict(has_network: bool) -> Wall {
    enforce(has_network).map_or(Wall::Absent, |()| Wall::Full)
}

fn enforce(has_network: bool) -> seccompiler::Result<()> {
    let calls = NEVER.iter().chain(if has_network { &[] } else { NETWORK });
    let numbers = calls.flat_map(|&(native, x32)| {
        [Some(native), cfg!(target_arch = "x86_64").then_some(X32_BIT | x32)]
    });
    let filter = SeccompFilter::new(
        numbers.flatten().map(|number| (number, Vec::new())).collect(),
        SeccompAction::Allow,
        SeccompAction::Errno(libc::EACCES.cast_unsigned()),
        ARCH.try_into()?,
    )?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}
