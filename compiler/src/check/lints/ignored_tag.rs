//! Tags that look like a check, and are none.

use super::Finding;
use crate::schema::Interface;

rule! {
    /// A `@param` or `@gives` tag that enforces nothing.
    ///
    /// The tag names no parameter, repeats an earlier tag, has no type, or contradicts the signature
    /// or the default. A `type` that contains itself or is too large to write out counts as no type.
    /// The model is still shown the description of a tag that names a parameter.
    ///
    /// A type ends at two spaces. Here only one follows it, so all of the text is a description:
    ///
    /// ```synsema,wrong
    /// intent: "Doubles a number."
    /// -- @param count integer How many there are.
    /// export task main(count)
    ///     give count * 2
    /// ```
    ///
    /// ```synsema,right
    /// intent: "Doubles a number."
    /// -- @param count integer  How many there are.
    /// export task main(count)
    ///     give count * 2
    /// ```
    IGNORED_TAG = "ignored-tag", note
}

pub(super) fn find(interface: &Interface) -> impl Iterator<Item = Finding> {
    let faults = interface.faults.iter();
    faults.map(|fault| Finding::new(&IGNORED_TAG, fault.span, &fault.message).help(fault.help))
}
