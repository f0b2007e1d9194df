//! Running the binary as a person at a terminal does.
#![expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "this sets up a terminal and a process"
)]

use std::fs::File;
use std::process::{Child, Command};

use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};
use synsema_test_support::Result;

/// Starts a command with all three streams on a new terminal, and gives its screen and keyboard.
///
/// Only the child keeps the terminal open, so reading stops when it ends.
pub(crate) fn start(mut command: Command) -> Result<(Child, File)> {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY;
    #[cfg(target_os = "linux")]
    let flags = flags | OpenptFlags::CLOEXEC;
    let controller = openpt(flags)?;
    grantpt(&controller)?;
    unlockpt(&controller)?;
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let device = File::from(rustix::fs::open(ptsname(&controller, [])?, flags, Mode::empty())?);
    tcsetwinsize(&device, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 })?;
    command.stdin(device.try_clone()?).stdout(device.try_clone()?).stderr(device);
    Ok((command.spawn()?, File::from(controller)))
}
