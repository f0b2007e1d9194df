//! The flag with which a host goes without the kernel's wall.

use clap::Args;

#[derive(Args)]
pub(super) struct WallFlag {
    /// Do not have the kernel confine the program. The ceiling still holds, and this is audited
    #[arg(long)]
    pub(super) no_kernel_wall: bool,
}
