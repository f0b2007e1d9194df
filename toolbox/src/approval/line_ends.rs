//! Telling a file that a checkout has rewritten from one that was edited.

use crate::model::HexDigest;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// What to tell a person about such a file.
pub(super) const ADVICE: &str = "only its line ends or byte order mark differ; to keep Git from \
    changing them, put `* -text` in the toolbox's `.gitattributes`";

/// Whether a file would have this hash with other line ends, or with or without a byte order mark.
pub(super) fn explain_difference(bytes: &[u8], hash: &HexDigest) -> bool {
    let Ok(text) = str::from_utf8(bytes) else { return false };
    let with_lf = with_plain_line_ends(text);
    let with_crlf = with_lf.replace('\n', "\r\n");
    [with_lf, with_crlf].iter().any(|body| {
        HexDigest::of(body) == *hash || HexDigest::of(format!("{BYTE_ORDER_MARK}{body}")) == *hash
    })
}

/// The text with LF for CRLF, and with no byte order mark.
pub(super) fn with_plain_line_ends(text: &str) -> String {
    text.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n")
}
