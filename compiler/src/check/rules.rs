//! The list of rules, which `explain`, `--allow` and the reference page read.

use super::{authority, lints, policy};
use crate::{Rule, grants, project};

/// In the order of the reference page.
static RULES: &[&Rule] = &[
    &project::SYNTAX,
    &project::MODULE,
    &grants::UNKNOWN_CAPABILITY,
    &authority::hidden_require::HIDDEN_REQUIRE,
    &authority::late_require::LATE_REQUIRE,
    &authority::computed_scope::COMPUTED_SCOPE,
    &authority::missing_grant::MISSING_GRANT,
    &lints::unknown_name::UNKNOWN_NAME,
    &lints::wrong_arguments::WRONG_ARGUMENTS,
    &lints::deceptive_text::DECEPTIVE_TEXT,
    &lints::unsupported::UNSUPPORTED,
    &lints::tool_shape::TOOL_SHAPE,
    &lints::lampson_signature::LAMPSON_SIGNATURE,
    &lints::non_ascii_parameter::NON_ASCII_PARAMETER,
    &lints::ignored_tag::IGNORED_TAG,
    &authority::broad_grant::BROAD_GRANT,
    &authority::unused_grant::UNUSED_GRANT,
    &authority::steered_effect::STEERED_EFFECT,
    &authority::exfiltration_path::EXFILTRATION_PATH,
    &lints::deprecated::DEPRECATED,
    &lints::unused_name::UNUSED_NAME,
    &lints::unreachable::UNREACHABLE,
    &lints::lost_write::LOST_WRITE,
    &lints::implicit_result::IMPLICIT_RESULT,
    &super::ceiling_widened::CEILING_WIDENED,
    &lints::or_default::OR_DEFAULT,
    &lints::unfilled_hole::UNFILLED_HOLE,
    &lints::length_field::LENGTH_FIELD,
    &policy::INVALID_POLICY,
    &policy::POLICY_WIDENED,
    &policy::POLICY_SLIP,
    &policy::UNGUARDED_ROUTE,
    &authority::ignored_path::IGNORED_PATH,
    &authority::read_only_write::READ_ONLY_WRITE,
];

impl Rule {
    /// Every rule.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        RULES.iter().copied()
    }

    /// The rule that users call by this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|rule| rule.name == name)
    }
}
