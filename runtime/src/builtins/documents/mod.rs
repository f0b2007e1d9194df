//! TOML, XML and HTML.
//!
//! Invariant: wherever a parser's work or stack would outgrow its input, a limit refuses that input.

mod html;
mod toml;
mod xml;

use synsema_bytecode::catalog::DocumentsBuiltin;
use synsema_bytecode::escape::visible;

use super::Args;
use crate::error::{Error, Result};
use crate::value::Value;

/// Room for the deepest recursion that the limits allow, which is TOML's parser dropping 80 inline
/// tables, each under a key of 79 parts. Pages that are not touched cost nothing.
const STACK_BYTES: usize = 32 << 20;

/// The attributes of a tag are compared each with each.
const MAX_ATTRIBUTES: usize = 4096;

fn too_many_attributes() -> String {
    format!("a tag has over {MAX_ATTRIBUTES} attributes")
}

pub(super) fn call(id: DocumentsBuiltin, args: &Args) -> Result<Value> {
    stacker::grow(STACK_BYTES, || convert(id, args))
}

fn convert(id: DocumentsBuiltin, args: &Args) -> Result<Value> {
    let result = match id {
        DocumentsBuiltin::TomlParse => {
            toml::parse(args.text(0)?).or_else(|fault| args.given(1).cloned().ok_or(fault))
        }
        DocumentsBuiltin::TomlEncode => toml::encode(&args.map(0)?).map(Value::from),
        DocumentsBuiltin::XmlParse => xml::parse(args.text(0)?),
        DocumentsBuiltin::HtmlSelect => html::select(args.text(0)?, args.text(1)?),
        DocumentsBuiltin::HtmlText => html::text(args.text(0)?).map(Value::from),
    };
    result.map_err(|fault| Error::new(format!("{}: {}", args.name(), visible(&fault))))
}
