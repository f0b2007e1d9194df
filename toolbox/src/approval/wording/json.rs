//! The review, for a script.

use serde_json::{Value, json};

use super::{describe_change, widening_lines};
use crate::approval::{FileReview, Review, ToolReview};
use crate::folder::Tool;

impl Review<'_> {
    /// What `tools review --format json` prints.
    pub fn to_json(&self) -> Value {
        let mut review = json!({
            "digest": self.snapshot.digest().to_string(),
            "widened": widening_lines(self),
            "warnings": self.warnings,
            "tools": Value::from_iter(self.tools.iter().map(tool)),
            "files": Value::from_iter(self.files.iter().map(file)),
        });
        if !self.routes.is_empty()
            && let Value::Object(review) = &mut review
        {
            let routes =
                self.routes.iter().map(|found| (found.caller.clone(), json!(found.routes)));
            review.insert("routes".to_owned(), routes.collect());
        }
        review
    }
}

fn tool(review: &ToolReview) -> Value {
    let manifest = review.tool.and_then(|tool| tool.manifest.as_ref());
    json!({
        "name": review.name,
        "change": describe_change(review.change),
        "broken": review.tool.is_some_and(Tool::is_broken),
        "ceiling": review.tool.map(Tool::ceiling).unwrap_or_default(),
        "widened": review.widened,
        "narrowed": review.narrowed,
        "input_schema": manifest.map(|manifest| &manifest.input_schema),
        "output_schema": manifest.map(|manifest| &manifest.output_schema),
    })
}

fn file(review: &FileReview) -> Value {
    json!({"path": review.path, "change": describe_change(review.change), "hunks": review.hunks})
}
