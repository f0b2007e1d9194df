//! The builtin catalog.
//!
//! Invariant: a builtin is declared once, here. The checker, the editor and the reference page read
//! its entry, and the runtime binds its body by an exhaustive match on its id.

#[macro_use]
mod declare;
mod attribute;
pub mod elsewhere;
mod entry;

mod bytes;
mod callbacks;
mod calls;
mod collections;
mod commands;
mod convert;
mod csv;
mod documents;
mod files;
mod hashes;
mod http;
mod json;
mod math;
mod reductions;
mod regex;
mod secrets;
mod signatures;
mod spending;
mod sql;
mod system;
mod tables;
mod testing;
mod text;
mod time;
mod tokens;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub use attribute::{Attribute, is_protected};
pub use entry::{Arity, Effect, Entry, Parameter};

areas! {
    convert: Convert(ConvertBuiltin),
    collections: Collections(CollectionsBuiltin),
    callbacks: Callbacks(CallbacksBuiltin),
    text: Text(TextBuiltin),
    regex: Regex(RegexBuiltin),
    system: System(SystemBuiltin),
    bytes: Bytes(BytesBuiltin),
    hashes: Hashes(HashesBuiltin),
    tokens: Tokens(TokensBuiltin),
    signatures: Signatures(SignaturesBuiltin),
    documents: Documents(DocumentsBuiltin),
    spending: Spending(SpendingBuiltin),
    files: Files(FilesBuiltin),
    math: Math(MathBuiltin),
    reductions: Reductions(ReductionsBuiltin),
    time: Time(TimeBuiltin),
    calls: Calls(CallsBuiltin),
    json: Json(JsonBuiltin),
    csv: Csv(CsvBuiltin),
    tables: Tables(TablesBuiltin),
    http: Http(HttpBuiltin),
    commands: Commands(CommandsBuiltin),
    sql: Sql(SqlBuiltin),
    secrets: Secrets(SecretsBuiltin),
    testing: Testing(TestingBuiltin),
}

impl Builtin {
    /// Whether the result is built in the first argument, if that is a list or map with one owner.
    #[doc(hidden)]
    #[inline]
    pub fn reuses_first_argument(self) -> bool {
        use CollectionsBuiltin::{Append, Insert, Merge, Remove, Slice};
        matches!(self, Self::Collections(Append | Insert | Slice | Remove | Merge))
    }

    /// Whether a call can run none of the program's code and touches nothing outside.
    pub fn is_quiet(self) -> bool {
        use Builtin::{Bytes, Collections, Convert, Hashes, Json, Math, Reductions, Regex, Text};
        matches!(
            self,
            Collections(_)
                | Convert(_)
                | Text(_)
                | Regex(_)
                | Math(_)
                | Self::Time(_)
                | Reductions(_)
                | Json(_)
                | Self::Csv(_)
                | Bytes(_)
                | Self::Documents(_)
                | Hashes(_)
        )
    }
}

/// A builtin is stored as its name, so that adding another changes no stored file.
impl Serialize for Builtin {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.entry().name)
    }
}

impl<'de> Deserialize<'de> for Builtin {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::named(&name).ok_or_else(|| de::Error::custom(format!("unknown builtin `{name}`")))
    }
}
