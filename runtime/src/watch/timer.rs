//! The hard timeout: an alarm that interrupts a builtin, a system call or the compiler alike.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{io, mem, ptr};

use super::{exceed, exit};
use crate::error::Limit;

/// How long after the timeout the ending may still be written. It can block on a full pipe.
const GRACE: Duration = Duration::from_millis(750);

/// A timer of zero would never ring.
const SHORTEST: Duration = Duration::from_micros(1);
/// Three years, which is as much as every system accepts.
const LONGEST: Duration = Duration::from_secs(100_000_000);

static HAS_RUNG: AtomicBool = AtomicBool::new(false);

pub(super) fn start(timeout: Duration) -> io::Result<()> {
    let timer = libc::itimerval {
        it_value: timeval(timeout.clamp(SHORTEST, LONGEST)),
        it_interval: timeval(GRACE),
    };
    // SAFETY: all zeroes is a valid `sigaction` and `sigset_t`, each pointer is to a live local or
    // is null where that is allowed, and `ring` has the signature of a plain handler.
    let started = unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = ring as extern "C" fn(c_int) as libc::sighandler_t;
        // The second ring must be able to interrupt the handler of the first.
        action.sa_flags = libc::SA_NODEFER | libc::SA_RESTART;
        let mut alarm: libc::sigset_t = mem::zeroed();
        libc::sigemptyset(&raw mut action.sa_mask) == 0
            && libc::sigaction(libc::SIGALRM, &raw const action, ptr::null_mut()) == 0
            // A process inherits the signals that its parent blocked.
            && libc::sigemptyset(&raw mut alarm) == 0
            && libc::sigaddset(&raw mut alarm, libc::SIGALRM) == 0
            && libc::sigprocmask(libc::SIG_UNBLOCK, &raw const alarm, ptr::null_mut()) == 0
            && libc::setitimer(libc::ITIMER_REAL, &raw const timer, ptr::null_mut()) == 0
    };
    if started { Ok(()) } else { Err(io::Error::last_os_error()) }
}

extern "C" fn ring(_signal: c_int) {
    if HAS_RUNG.swap(true, Ordering::SeqCst) {
        exit();
    }
    exceed(Limit::Time);
}

/// The fields' types differ between systems, and all of them hold [`LONGEST`].
fn timeval(time: Duration) -> libc::timeval {
    libc::timeval { tv_sec: time.as_secs() as _, tv_usec: time.subsec_micros() as _ }
}
