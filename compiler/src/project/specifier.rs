//! What the text after `use` names.

use std::path::{Component, Path, PathBuf};

const MAX_PACKAGE_NAME: usize = 64;

/// The relative path of the file that `text` names, or `None` for a package or a host's module.
pub(crate) fn module_path(text: &str) -> Result<Option<&Path>, String> {
    if is_package_name(text.strip_prefix("trusted:").unwrap_or(text)) {
        Ok(None)
    } else if text.contains("://") {
        Err(format!("a module is a file of the project, and `{text}` is a URL"))
    } else if let [b'/' | b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', ..] = text.as_bytes() {
        Err(format!("a module's path is relative, and `{text}` is absolute"))
    } else if !text.ends_with(".syn") {
        Err(format!("a module's path ends in `.syn`, and `{text}` does not"))
    } else {
        Ok(Some(Path::new(text)))
    }
}

fn is_package_name(text: &str) -> bool {
    text.len() <= MAX_PACKAGE_NAME
        && text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-'))
}

/// `relative` as seen from `folder`, with `.` and `..` worked out as text.
pub(crate) fn follow(folder: &Path, relative: &Path) -> PathBuf {
    let mut path = PathBuf::new();
    for part in folder.components().chain(relative.components()) {
        match (part, path.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = path.pop(),
            _ => path.push(part),
        }
    }
    path
}
