//! Why some text is not a grant.

use super::{Capability, MAX_SCOPE_BYTES};
use crate::escape::visible;

/// A fault in a capability's name, scope or binding.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CapabilityError {
    /// No capability has this name.
    #[error("unknown capability `{}`; did you mean `{nearest}`?", visible(.name))]
    Unknown {
        /// The name as it was written.
        name: String,
        /// The capability whose name is most like it.
        nearest: Capability,
    },
    /// What follows a host's `:` is not a port. It is not quoted, since it may be a password.
    #[error("a port is a number from 1 to 65535, with no leading zero; leave it out for any port")]
    Port,
    /// What follows an address's `/` is not a prefix length.
    #[error("`{}` is not an address range, such as `10.0.0.0/8`", visible(.0))]
    Range(String),
    /// A scope is longer than the limit.
    #[error("a scope is at most {MAX_SCOPE_BYTES} bytes long")]
    TooLong,
    /// `memory` has no scope.
    #[error("`memory` needs a scope, such as `memory(\"notes\")`")]
    UnscopedMemory,
    /// Something other than a named secret is tied to hosts.
    #[error("only a named `secret` can be bound to hosts")]
    NotBindable,
    /// A secret's name holds a separator of the host ceiling's notation.
    #[error("a secret's name cannot hold `@` or `|`")]
    SecretName,
    /// A secret is tied to too many hosts for the tie to mean anything.
    #[error(
        "a secret cannot be bound to `{}`: name a host, or a domain as in `*.shop.example`",
        visible(.0)
    )]
    Binding(String),
    /// A host ceiling lists nothing.
    #[error("the list is empty; write `none` to allow nothing")]
    EmptyCapSet,
    /// A host ceiling says `none` and lists something.
    #[error("`none` cannot stand beside other items")]
    NoneAmongItems,
    /// A computed scope adds numbers that are not small integers.
    #[error("only integers can be added together in a scope")]
    Sum,
    /// A term of a computed scope refers to one that does not come before it.
    #[error("a computed scope is malformed")]
    Malformed,
}
