//! What a file is to its toolbox, judged by its path from the toolbox.

/// Where a project keeps its tools.
pub(crate) const USUAL_FOLDER: &str = ".lampson/tools";

/// The file that a model is given as its instructions.
pub(crate) const README_FILE: &str = "README.md";

/// The file that says who may call what.
pub(crate) const POLICY_FILE: &str = "policy.toml";

/// The covered files that are not sources.
pub(crate) const COVERED_DOCUMENTS: [&str; 2] = [README_FILE, POLICY_FILE];

pub(super) fn is_source(path: &str) -> bool {
    path.ends_with(".syn")
}

/// Whether the file decides what a tool does or what a model reads.
pub(super) fn is_covered(path: &str) -> bool {
    is_source(path) || COVERED_DOCUMENTS.contains(&path)
}

/// The name of the tool in this file. Modules and other files have none.
pub(crate) fn tool_name(path: &str) -> Option<&str> {
    let name = path.strip_suffix(".syn")?;
    let is_module = name.starts_with('_') || name.contains('/');
    if is_module { None } else { Some(name) }
}
