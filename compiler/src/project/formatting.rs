//! The entry file as the formatter would write it.

use synsema_grammar::ast::Span;

use super::Project;
use super::load_errors::parse_errors;
use crate::{Diagnostic, SourceFile};

impl Project {
    /// The entry file's text with its indentation, spacing and blank lines set.
    ///
    /// # Errors
    /// A file that does not parse is not formatted, nor one that would then be too large to load.
    /// No other fault counts, in it or in its modules.
    pub fn formatted(&self) -> Result<String, Vec<Diagnostic>> {
        let errors: Vec<_> = parse_errors(self.entry()).collect();
        if !errors.is_empty() {
            return Err(errors);
        }
        synsema_grammar::format(self.entry().source.text(), SourceFile::MAX_BYTES).ok_or_else(
            || {
                let mebibytes = SourceFile::MAX_BYTES >> 20;
                let message = format!("the formatted file would be larger than {mebibytes} MiB");
                vec![self.limit_error(0, Span::default(), message)]
            },
        )
    }
}
