//! What a file is to its toolbox, judged by its path from the toolbox.

use std::ffi::OsStr;

/// Where a project keeps its tools.
pub(crate) const USUAL_FOLDER: &str = ".lampson/tools";

/// The file that a model is given as its instructions.
pub(crate) const README_FILE: &str = "README.md";

/// The file that says who may call what.
pub(crate) const POLICY_FILE: &str = "policy.toml";

/// The folder that holds a signed statement and its signatures.
pub(crate) const APPROVAL_FOLDER: &str = ".approval";

/// The covered files that are not sources.
pub(crate) const COVERED_DOCUMENTS: [&str; 2] = [README_FILE, POLICY_FILE];

/// The first bytes of an AppleDouble file, in which a Mac keeps another file's attributes.
pub(super) const APPLE_DOUBLE_MAGIC: [u8; 4] = [0x00, 0x05, 0x16, 0x07];

pub(super) fn is_source(path: &str) -> bool {
    path.ends_with(".syn")
}

/// Whether the file decides what a tool does or what a model reads.
pub(super) fn is_covered(path: &str) -> bool {
    is_source(path) || COVERED_DOCUMENTS.contains(&path)
}

/// Kubernetes keeps the real files of a ConfigMap in such folders, and shows them through links.
pub(super) fn is_entered_only_through_links(folder_name: &OsStr) -> bool {
    folder_name.as_encoded_bytes().starts_with(b"..")
}

/// Whether the file is named as those are in which a Mac keeps another file's attributes.
pub(crate) fn may_be_apple_double(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.starts_with("._"))
}

/// The name alone does not decide, so that it cannot hide a source from review.
pub(crate) fn is_apple_double(path: &str, bytes: &[u8]) -> bool {
    may_be_apple_double(path) && bytes.starts_with(&APPLE_DOUBLE_MAGIC)
}

/// Whether the author of a file with this name probably meant it as the policy. Data such as
/// `policy.md` is not meant so, and nor is what an editor leaves beside the real file.
pub(super) fn is_nearly_policy(name: &str) -> bool {
    let is_leftover =
        name.ends_with(['~', '#']) || name.ends_with(".swp") || name.starts_with(".#");
    if name == POLICY_FILE || is_source(name) || is_leftover || may_be_apple_double(name) {
        return false;
    }
    let name = name.to_lowercase();
    (name.contains("polic") && name.contains(".toml"))
        || ["policy", "policy.yaml", "policy.yml"].contains(&name.as_str())
        || strsim::damerau_levenshtein(&name, POLICY_FILE) <= 1
}

/// The name of the tool in this file. Modules and other files have none.
pub(crate) fn tool_name(path: &str) -> Option<&str> {
    let name = path.strip_suffix(".syn")?;
    let is_module = name.starts_with('_') || name.contains('/');
    if is_module { None } else { Some(name) }
}
