//! Who may call what: `policy.toml`.

mod mode;

pub(crate) use mode::{Mode, Treatment};

/// How a call or a listing says whom it is for. With no policy, all but `Named` are the system user.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Identity {
    /// It does not say, which a policy refuses.
    #[default]
    Unnamed,
    /// The caller with this name.
    Named(String),
    /// The one caller whose `users` match the call's `ctx.from.id`.
    FromCtx,
}
