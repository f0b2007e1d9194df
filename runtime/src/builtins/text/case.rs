//! Letter case, and folding for loose matching.

use compact_str::CompactString;

use crate::value::Text;

pub(super) fn upper(text: &str) -> Text {
    convert(text, str::make_ascii_uppercase, str::to_uppercase)
}

pub(super) fn lower(text: &str) -> Text {
    convert(text, str::make_ascii_lowercase, str::to_lowercase)
}

/// ASCII keeps its length, so it is converted inside its copy, and a short one needs no buffer.
#[inline]
fn convert(text: &str, ascii: impl Fn(&mut str), unicode: impl Fn(&str) -> String) -> Text {
    if !text.is_ascii() {
        return unicode(text).into();
    }
    let mut copy = CompactString::new(text);
    ascii(copy.as_mut_str());
    copy.into()
}

pub(super) fn fold(text: &str) -> Text {
    let lowered = lower(text);
    if lowered.is_ascii() {
        return lowered;
    }
    let mut folded = String::with_capacity(lowered.len());
    for letter in lowered.chars() {
        match unaccented(letter) {
            Some(plain) => folded.push_str(plain),
            None => folded.push(letter),
        }
    }
    folded.into()
}

/// The language fixes this table. It is not Unicode's decomposition: `ř` stays, and `ø` folds.
fn unaccented(letter: char) -> Option<&'static str> {
    Some(match letter {
        'à' | 'á' | 'â' | 'ã' | 'ä' | 'å' | 'ā' | 'ă' | 'ą' => "a",
        'ç' | 'ć' | 'ĉ' | 'ċ' | 'č' => "c",
        'ð' => "d",
        'è' | 'é' | 'ê' | 'ë' | 'ē' | 'ĕ' | 'ė' | 'ę' | 'ě' => "e",
        'ĝ' | 'ğ' | 'ġ' | 'ģ' => "g",
        'ì' | 'í' | 'î' | 'ï' | 'ĩ' | 'ī' | 'ĭ' | 'į' | 'ı' => "i",
        'ñ' | 'ń' | 'ņ' | 'ň' => "n",
        'ò' | 'ó' | 'ô' | 'õ' | 'ö' | 'ø' | 'ō' | 'ŏ' | 'ő' => "o",
        'ś' | 'ŝ' | 'ş' | 'š' => "s",
        'ù' | 'ú' | 'û' | 'ü' | 'ũ' | 'ū' | 'ŭ' | 'ů' | 'ű' | 'ų' => "u",
        'ý' | 'ÿ' => "y",
        'ź' | 'ż' | 'ž' => "z",
        'æ' => "ae",
        'œ' => "oe",
        'ß' => "ss",
        'þ' => "th",
        _ => return None,
    })
}
