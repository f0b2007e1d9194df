//! Text.
//!
//! Invariant: every builtin here takes time linear in what it reads and writes.

mod ansi;
mod case;
pub(super) mod pieces;
mod template;
pub(super) mod url;

use synsema_bytecode::catalog::TextBuiltin;
use unicode_normalization::UnicodeNormalization;

use super::{Args, tables};
use crate::error::Result;
use crate::ops;
use crate::value::{Text, Value};

pub(super) fn call(id: TextBuiltin, args: &mut Args) -> Result<Value> {
    use TextBuiltin as Id;
    let textual = |position| ops::textual(args.get(position));
    Ok(match id {
        Id::Upper => case::upper(&textual(0)).into(),
        Id::Lower => case::lower(&textual(0)).into(),
        Id::FoldText | Id::Fold => case::fold(&textual(0)).into(),
        Id::Trim if let Value::Secret(secret) = args.get(0) => secret.trimmed().into(),
        Id::Trim => trim(textual(0)).into(),
        Id::StartsWith => textual(0).starts_with(textual(1).as_str()).into(),
        Id::EndsWith => textual(0).ends_with(textual(1).as_str()).into(),
        Id::Split => pieces::split(&textual(0), &textual(1)).into(),
        Id::Join if args.given(2).is_some() => tables::join(args)?,
        Id::Join => pieces::join(args.list(0)?, &textual(1))?.into(),
        Id::Replace | Id::ReplaceText => {
            pieces::replace(&textual(0), &textual(1), &textual(2))?.into()
        }
        Id::Fmt => {
            let values = (!args.get(1).is_nothing()).then(|| args.map(1)).transpose()?;
            template::fill(&textual(0), &values.unwrap_or_default())?.into()
        }
        Id::Nfc => args.text(0)?.nfc().collect::<String>().into(),
        Id::Nfd => args.text(0)?.nfd().collect::<String>().into(),
        Id::Nfkc => args.text(0)?.nfkc().collect::<String>().into(),
        Id::Nfkd => args.text(0)?.nfkd().collect::<String>().into(),
        Id::StripAnsi => ansi::strip(&textual(0)).into(),
        Id::UrlEncode => url::encode(args.text(0)?).into(),
        Id::UrlDecode => url::decode(args.text(0)?)?.into(),
        // HTML's rule for attributes leaves `&notes;` and a link's `&copy=1` whole, where its rule
        // for running text would decode their first letters.
        Id::HtmlUnescape => htmlize::unescape_attribute(args.text(0)?.as_str()).as_ref().into(),
    })
}

fn trim(text: Text) -> Text {
    let trimmed = text.trim();
    if trimmed.len() == text.len() { text } else { trimmed.into() }
}
