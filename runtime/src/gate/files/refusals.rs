//! Paths that no grant opens.
//!
//! Invariant: these rules read the path's text alone, so they are tested on every system.

use std::path::{Component, Path};

/// The longest path, in bytes: what Linux itself accepts.
pub(super) const MAX_PATH_BYTES: usize = 4096;

/// The most names in a path once it is normalised. Each folder that a write makes is judged and
/// recorded under its own whole path, so that cost grows with the square of the depth.
pub(super) const MAX_PATH_DEPTH: usize = 256;

/// Why a path, as the program wrote it, cannot be used.
pub(super) fn malformed(path: &str, refuses_aliases: bool) -> Option<String> {
    if path.is_empty() {
        Some("the path is empty".into())
    } else if path.len() > MAX_PATH_BYTES {
        Some(format!("the path is longer than {MAX_PATH_BYTES} bytes"))
    } else if path.contains('\0') {
        Some("the path holds a NUL character".into())
    } else if (refuses_aliases || cfg!(windows)) && is_windows_alias(path) {
        Some("Windows reads the path as another name or as a device".into())
    } else {
        None
    }
}

/// Whether an absolute path lies in a folder that shows the environment, memory or devices.
pub(super) fn is_system_path(path: &Path) -> bool {
    let Some(top) = path.components().find(|part| matches!(part, Component::Normal(_))) else {
        return false;
    };
    // Some disks ignore case, so `/DEV` may be `/dev`.
    ["proc", "sys", "dev"].iter().any(|name| top.as_os_str().eq_ignore_ascii_case(name))
}

/// Whether Windows would open something other than what the path's text names.
fn is_windows_alias(path: &str) -> bool {
    let below_drive = match path.as_bytes() {
        // `\\host\share`, `\\?\` and `\\.\`.
        [b'/' | b'\\', b'/' | b'\\', ..] => return true,
        [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..] => path.get(3..).unwrap_or_default(),
        _ => path,
    };
    below_drive.split(['/', '\\']).any(is_alias_name)
}

fn is_alias_name(name: &str) -> bool {
    if name == "." || name == ".." {
        return false;
    }
    // Windows drops these from the end of a name.
    if name.ends_with(['.', ' ']) {
        return true;
    }
    // A colon starts a stream or ends a drive; `\??\` is the kernel's own namespace.
    if name.contains([':', '?']) {
        return true;
    }
    is_short_name(name) || is_device(name)
}

/// An 8.3 name, such as `PROGRA~1`.
fn is_short_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    let Some((_, number)) = stem.rsplit_once('~') else { return false };
    let is_number = !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
    is_number && stem.chars().count() <= 8
}

/// A device's name stays one under any extension.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    match stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT")) {
        Some(port) => matches!(port.parse(), Ok('0'..='9' | '¹' | '²' | '³')),
        None => matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_aliases_are_told_from_the_plain_names_beside_them() {
        for (alias, plain) in [
            ("data/keys.", "data/.keys"),
            ("data /keys", "my data/keys"),
            ("data/.../keys", "data/.././keys"),
            ("SECRET~1/a.txt", "draft~/a.txt"),
            ("data/LEDGE~12.TXT", "data/a long name~1.txt"),
            ("a.txt:hidden", "a.txt"),
            ("C:/a.txt::$DATA", "C:/a.txt"),
            ("data/con", "data/console"),
            ("NUL .txt", "NULL.txt"),
            ("Com1.tar.gz", "com10.tar.gz"),
            ("LPT²", "LPT"),
            (r"\\?\C:\data", r"C:\data"),
            (r"\??\UNC\host", r"\UNC\host"),
            (r"\\host\share", r"\host\share"),
            ("//host/share", "host//share"),
            ("C:name", r"C:\name"),
        ] {
            assert!(is_windows_alias(alias), "{alias}");
            assert!(!is_windows_alias(plain), "{plain}");
        }
    }

    #[test]
    fn system_folders_are_known_by_their_whole_name_at_the_root() {
        for path in ["/proc", "/proc/self/environ", "/sys/kernel", "/dev/mem", "/DEV/null"] {
            assert!(is_system_path(Path::new(path)), "{path}");
        }
        for path in ["/", "/process", "/devel/a", "/home/dev/proc"] {
            assert!(!is_system_path(Path::new(path)), "{path}");
        }
    }

    #[test]
    fn a_path_may_reach_the_limit_and_not_pass_it() {
        assert_eq!(malformed(&"a".repeat(MAX_PATH_BYTES), false), None);
        assert!(
            malformed(&"a".repeat(MAX_PATH_BYTES + 1), false).unwrap().contains("longer than 4096")
        );
    }
}
