//! The short outline that each of several files gets.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::Serialize;
use synsema_grammar::line_ends;

use super::{Outline, ParseError};
use crate::SourceFile;
use crate::project::follow;

/// Counts and names in place of a whole [`Outline`].
#[derive(Debug, Serialize)]
pub struct Brief<'a> {
    file: &'a str,
    intent: Option<&'a str>,
    lines: usize,
    requires: usize,
    imports: Vec<&'a str>,
    imported_by: Vec<&'a str>,
    symbols: BTreeMap<&'static str, usize>,
    tasks: Vec<String>,
    agents: Vec<String>,
    routes: Vec<String>,
    parse_error: Option<ParseError<'a>>,
}

/// Summarises files whose paths all start at one folder, and says which of them import which.
pub fn briefs<'a>(files: impl IntoIterator<Item = (&'a str, &'a SourceFile)>) -> Vec<Brief<'a>> {
    let mut importers: HashMap<PathBuf, Vec<&str>> = HashMap::default();
    let mut briefs = Vec::new();
    for (file, source) in files {
        let outline = Outline::new(file, source);
        let folder = Path::new(file).parent().unwrap_or(Path::new(""));
        for import in &outline.imports {
            importers.entry(follow(folder, Path::new(import.path))).or_default().push(file);
        }
        briefs.push(Brief::new(outline, source));
    }
    for brief in &mut briefs {
        brief.imported_by = importers.remove(Path::new(brief.file)).unwrap_or_default();
        brief.imported_by.dedup();
    }
    briefs
}

impl<'a> Brief<'a> {
    fn new(outline: Outline<'a>, source: &SourceFile) -> Self {
        let mut symbols = BTreeMap::new();
        for symbol in &outline.symbols {
            *symbols.entry(symbol.kind).or_default() += 1;
        }
        let names = |kind| {
            let of_kind = outline.symbols.iter().filter(|symbol| symbol.kind == kind);
            of_kind.map(|symbol| symbol.name.clone()).collect()
        };
        Self {
            file: outline.file,
            intent: outline.intent,
            lines: line_ends::lines(source.text()).count(),
            requires: outline.requires.len(),
            imports: outline.imports.iter().map(|import| import.alias).collect(),
            imported_by: Vec::new(),
            symbols,
            tasks: names("task"),
            agents: names("agent"),
            routes: names("route"),
            parse_error: outline.parse_error,
        }
    }
}
