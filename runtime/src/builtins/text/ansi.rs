//! `strip_ansi`: what a terminal would leave on the screen, as plain text.

use std::iter::Peekable;
use std::str::Chars;

const ESCAPE: char = '\x1b';
const BELL: char = '\x07';

pub(super) fn strip(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut line_start = 0;
    let mut rest = text.chars().peekable();
    while let Some(character) = rest.next() {
        match character {
            ESCAPE => skip_sequence(&mut rest),
            '\n' => {
                plain.push('\n');
                line_start = plain.len();
            }
            // What follows a carriage return is drawn over the line so far.
            '\r' if !matches!(rest.peek(), None | Some('\n')) => plain.truncate(line_start),
            _ if character.is_ascii_control() && character != '\t' => {}
            _ => plain.push(character),
        }
    }
    plain
}

/// Skips what follows an escape character, to the end of its sequence or of the text.
fn skip_sequence(rest: &mut Peekable<Chars>) {
    match rest.next() {
        Some('[') => {
            rest.find(|last| matches!(last, '@'..='~'));
        }
        Some(']' | 'P' | 'X' | '^' | '_') => {
            while let Some(character) = rest.next() {
                if character == BELL || (character == ESCAPE && rest.next_if_eq(&'\\').is_some()) {
                    break;
                }
            }
        }
        Some('(' | ')' | '*' | '+' | '#' | '%') => {
            rest.next();
        }
        _ => {}
    }
}
