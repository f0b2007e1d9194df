//! Makes text safe to show to a person.
//!
//! Invariant: a character that could hide, reorder or forge what is on the screen is written as an
//! escape. None is dropped, so the reader still sees that it was there.

use std::borrow::Cow;

/// The text on one line, with line breaks and [deceptive](is_deceptive) characters escaped.
///
/// ```
/// assert_eq!(synsema_bytecode::escape::visible("a\u{202e}b\n"), r"a\u{202e}b\n");
/// ```
pub fn visible(text: &str) -> Cow<'_, str> {
    let needs_escape = |character| character == '\n' || is_deceptive(character);
    if !text.contains(needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if needs_escape(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    Cow::Owned(shown)
}

/// Whether a character controls a terminal, changes the direction of text or takes no room.
///
/// Tabs, line feeds, accents and the joiners that emoji and some scripts need are not deceptive.
pub fn is_deceptive(character: char) -> bool {
    match character {
        '\t' | '\n' => false,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            true
        }
        '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}' => true,
        '\u{2061}'..='\u{2064}' | '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' => true,
        '\u{2028}' | '\u{2029}' => true,
        other => other.is_control(),
    }
}

#[cfg(test)]
mod tests {
    use super::visible;

    #[test]
    fn controls_and_invisible_characters_are_escaped() {
        assert_eq!(visible("\x1b[2J\r\0\u{9b}"), r"\u{1b}[2J\r\u{0}\u{9b}");
        assert_eq!(visible("a\u{200b}\u{2066}\u{e0041}"), r"a\u{200b}\u{2066}\u{e0041}");
    }

    #[test]
    fn accents_tabs_and_joined_emoji_are_left_alone() {
        let text = "camión\t👩\u{200d}🍳 \\ \"";
        assert_eq!(visible(text), text);
    }
}
