//! Names in braces inside a quoted text, which a template would fill in.

/// The name that starts each `{name}` or `{name.field}` in a text.
pub(super) fn names_in_braces(text: &str) -> impl Iterator<Item = &str> {
    text.split('{').skip(1).filter_map(|after_brace| {
        let (path, _) = after_brace.split_once('}')?;
        if !path.split('.').all(is_word) {
            return None;
        }
        path.split('.').next()
    })
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || it == '_')
}
