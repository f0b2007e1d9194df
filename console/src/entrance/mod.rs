//! The two ways in. A console has exactly one of them.

mod link;
mod open_id;

pub(crate) use link::Link;
pub(crate) use open_id::OpenId;
pub use open_id::OpenIdSettings;

pub(crate) enum Entrance {
    Link(Link),
    OpenId(Box<OpenId>),
}
