//! Parameter names that a model's API may refuse.

use super::Finding;
use crate::schema::Interface;

rule! {
    /// A parameter of a tool whose name is not ASCII.
    ///
    /// The name is a key of the tool's schema. Some model APIs refuse a whole request for one such
    /// key, so the agent loses its other tools too. A description can be in any language.
    ///
    /// ```synsema,wrong
    /// intent: "Gives the year after."
    /// export task main(año)
    ///     give año + 1
    /// ```
    ///
    /// ```synsema,right
    /// intent: "Gives the year after."
    /// -- @param year  integer  El año.
    /// export task main(year)
    ///     give year + 1
    /// ```
    NON_ASCII_PARAMETER = "non-ascii-parameter", tool: Warning
}

pub(super) fn find(interface: &Interface) -> impl Iterator<Item = Finding> {
    interface.parameters.iter().filter(|parameter| !parameter.name.is_ascii()).map(|parameter| {
        let message = format!("the name of the parameter `{}` is not ASCII", parameter.name);
        Finding::new(&NON_ASCII_PARAMETER, parameter.span, message)
            .help("rename it, since some model APIs refuse such a name")
    })
}
