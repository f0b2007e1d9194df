//! The fields of a query or of a posted form.

use std::str::FromStr;

use synsema_toolbox::internal::ListFilter;
use url::form_urlencoded;

use crate::response::Problem;

#[derive(Default)]
pub(crate) struct Form(Vec<(String, String)>);

impl Form {
    pub(crate) fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
    }

    /// A field that was left empty counts as missing.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        let (_, value) = self.0.iter().find(|(found, _)| found == name)?;
        if value.is_empty() { None } else { Some(value) }
    }

    pub(crate) fn parsed<T: FromStr>(&self, name: &str) -> Result<Option<T>, Problem> {
        let Some(value) = self.get(name) else { return Ok(None) };
        let unknown = |_| Problem::bad_request(format!("`{name}` cannot be `{value}`"));
        value.parse().map(Some).map_err(unknown)
    }

    pub(crate) fn filter(&self) -> ListFilter {
        let field = |name| self.get(name).map(|value| value.trim().to_owned());
        ListFilter { caller: field("caller"), tool: field("tool"), user: field("from") }
    }
}

/// The query that [`Form::filter`] reads as this filter, with further fields. It starts with `?`, or is empty.
pub(crate) fn query(filter: &ListFilter, further: &[(&str, &str)]) -> String {
    let mut query = form_urlencoded::Serializer::new(String::new());
    query.extend_pairs(further);
    for (name, value) in
        [("caller", &filter.caller), ("tool", &filter.tool), ("from", &filter.user)]
    {
        if let Some(value) = value {
            query.append_pair(name, value);
        }
    }
    let query = query.finish();
    if query.is_empty() { query } else { format!("?{query}") }
}
