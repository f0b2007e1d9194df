//! The server's types, as far as their text must be told apart.

use postgres_protocol::Oid;

use super::{ClientError, Connection};

/// Domains and arrays can be built on each other. One that is deeper than this is left as text.
const MAX_NESTING: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Bool,
    Integer,
    Float,
    Numeric,
    Bytea,
    Json,
    Timestamp,
    TimestampTz,
    Array { element: Box<Type>, delimiter: char },
    Other,
}

impl Type {
    /// The usual types, whose ids are the same on every server.
    fn built_in(oid: Oid) -> Option<Self> {
        Some(match oid {
            16 => Self::Bool,
            17 => Self::Bytea,
            20 | 21 | 23 => Self::Integer,
            114 | 3802 => Self::Json,
            700 | 701 => Self::Float,
            1114 => Self::Timestamp,
            1184 => Self::TimestampTz,
            1700 => Self::Numeric,
            // These are `name`, `text`, `char`, `varchar`, `date`, `void` and `uuid`.
            19 | 25 | 1042 | 1043 | 1082 | 2278 | 2950 => Self::Other,
            _ => return None,
        })
    }
}

impl Connection {
    pub(super) fn type_of(&mut self, oid: Oid) -> Result<Type, ClientError> {
        self.nested_type(oid, 0)
    }

    fn nested_type(&mut self, oid: Oid, depth: usize) -> Result<Type, ClientError> {
        if let Some(known) = Type::built_in(oid).or_else(|| self.known_types.get(&oid).cloned()) {
            return Ok(known);
        }
        if depth == MAX_NESTING {
            return Ok(Type::Other);
        }
        let row = self.run_script(&format!(
            "SELECT typbasetype, typelem, typdelim, typoutput = 'pg_catalog.array_out'::pg_catalog.regproc \
             FROM pg_catalog.pg_type WHERE oid = {oid}"
        ))?;
        let [base, element, delimiter, is_array] = row.as_slice() else { return Ok(Type::Other) };
        let found = match (base.parse(), element.parse(), delimiter.parse()) {
            // A domain has the text of the type that it is built on.
            (Ok(base @ 1..), _, _) => self.nested_type(base, depth + 1)?,
            (_, Ok(element), Ok(delimiter)) if is_array == "t" => {
                Type::Array { element: Box::new(self.nested_type(element, depth + 1)?), delimiter }
            }
            _ => Type::Other,
        };
        self.known_types.insert(oid, found.clone());
        Ok(found)
    }
}
