//! Hiding the secrets that a server echoes.
//!
//! Invariant: every byte of every echo is hidden, even where two overlap. The host's secrets are
//! hidden first: a program could otherwise seal a guess at how one starts, and see if it matched.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use aho_corasick::AhoCorasick;
use data_encoding::{BASE64, BASE64URL};
use url::Url;

use super::form_encode;
use super::unescape::Escaping;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::ops;
use crate::value::{Map, Part, Secret, Value};

/// Anything shorter turns up by chance, and hiding it would garble the response.
const MIN_MASKED_BYTES: usize = 4;

/// How many layers of escapes are undone. A URL, in JSON that is a string inside JSON, has three.
const MAX_ESCAPE_LAYERS: usize = 3;

pub(super) struct Mask(Vec<Pass>);

struct Pass {
    finder: AhoCorasick,
    /// The secret behind each of the finder's patterns.
    parts: Vec<Rc<Part>>,
}

/// The bytes from `start` to `end` spell the finder's pattern of this number.
struct Echo {
    start: usize,
    end: usize,
    pattern: usize,
}

impl Mask {
    pub(super) fn of(secrets: &[Rc<Secret>], gate: &mut Gate) -> Result<Self> {
        let mut seen = HashSet::new();
        let parts = secrets.iter().flat_map(|secret| secret.parts());
        let (long, short): (Vec<_>, Vec<_>) = parts
            .filter(|part| seen.insert(Rc::as_ptr(part)))
            .partition(|part| part.expose().len() >= MIN_MASKED_BYTES);
        for part in short {
            let name = &part.name;
            gate.warn_once(format!(
                "secret({name}) is under {MIN_MASKED_BYTES} bytes, so an echo of it is not masked"
            ));
        }
        let (variables, others) = long.into_iter().partition(|part| part.source.is_variable);
        let groups = [variables, others].into_iter().filter(|parts: &Vec<_>| !parts.is_empty());
        groups.map(Pass::new).collect::<Result<_>>().map(Self)
    }

    pub(super) fn bytes(&self, bytes: Vec<u8>) -> Vec<u8> {
        self.0.iter().fold(bytes, |bytes, pass| pass.hide(&bytes))
    }

    /// As [`Mask::bytes`], for the host's secrets alone. It is for bytes that will be masked again,
    /// since hiding a program's guess now could break up an echo that only then comes to light.
    pub(super) fn host_secrets(&self, bytes: Vec<u8>) -> Vec<u8> {
        match self.0.first() {
            Some(pass) if pass.parts.iter().all(|it| it.source.is_variable) => pass.hide(&bytes),
            _ => bytes,
        }
    }

    /// Text with U+FFFD for what is not UTF-8.
    pub(super) fn text(&self, bytes: impl Into<Vec<u8>>) -> String {
        String::from_utf8(self.bytes(bytes.into()))
            .unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned())
    }

    /// Decoded JSON, whose depth the decoder has bounded. Masking it after decoding keeps it well
    /// formed, and finds an echo however it was escaped.
    pub(super) fn json(&self, value: &Value) -> Value {
        match value {
            _ if self.0.is_empty() => value.clone(),
            Value::List(items) => Value::List(items.iter().map(|item| self.json(item)).collect()),
            Value::Map(map) => {
                let entries = map.iter().map(|(key, it)| (self.text(key.as_str()), self.json(it)));
                entries.collect::<Map>().into()
            }
            scalar => {
                let shown = ops::display(scalar);
                let masked = self.text(shown.as_str());
                if masked == shown.as_str() { scalar.clone() } else { masked.into() }
            }
        }
    }
}

impl Pass {
    fn new(secrets: Vec<&Rc<Part>>) -> Result<Self> {
        let (patterns, parts): (Vec<_>, _) = (secrets.into_iter())
            .flat_map(|part| forms(part.expose()).into_iter().map(|form| (form, Rc::clone(part))))
            .unzip();
        let finder = AhoCorasick::new(patterns)
            .map_err(|_| Error::new("the secrets in this request are too large to mask"))?;
        Ok(Self { finder, parts })
    }

    /// The echoes in `bytes`, as they are and under up to `layers` layers of escapes.
    fn find(&self, bytes: &[u8], layers: usize) -> Vec<Echo> {
        let mut echoes: Vec<Echo> = Vec::new();
        for found in self.finder.find_overlapping_iter(&spaces_as_plus(bytes)) {
            let pattern = found.pattern().as_usize();
            push_merging(&mut echoes, Echo { start: found.start(), end: found.end(), pattern });
        }
        if layers == 0 {
            return echoes;
        }
        for escaping in [Escaping::Json, Escaping::Url] {
            let Some(inner) = escaping.undo(bytes) else { continue };
            for echo in self.find(&inner.bytes, layers - 1) {
                let start = inner.original_offset(echo.start);
                let end = inner.original_offset(echo.end);
                echoes.push(Echo { start, end, ..echo });
            }
        }
        echoes
    }

    fn hide(&self, bytes: &[u8]) -> Vec<u8> {
        let mut found = self.find(bytes, MAX_ESCAPE_LAYERS);
        found.sort_by_key(|echo| echo.end);
        let mut echoes = Vec::new();
        for echo in found {
            push_merging(&mut echoes, echo);
        }
        let mut hidden = Vec::with_capacity(bytes.len());
        let mut copied = 0;
        for Echo { start, end, pattern } in echoes {
            let name = self.parts.get(pattern).map_or("", |part| &part.name);
            hidden.extend_from_slice(bytes.get(copied..start).unwrap_or_default());
            hidden.extend_from_slice(format!("[secret {name}]").as_bytes());
            copied = end;
        }
        hidden.extend_from_slice(bytes.get(copied..).unwrap_or_default());
        hidden
    }
}

/// Adds an echo, and joins it with those that it overlaps. Echoes must arrive in the order of their
/// ends, so that each can swallow only the latest ones.
fn push_merging(echoes: &mut Vec<Echo>, mut echo: Echo) {
    while let Some(earlier) = echoes.pop_if(|earlier| earlier.end > echo.start) {
        if earlier.start < echo.start {
            echo = Echo { end: echo.end, ..earlier };
        }
    }
    echoes.push(echo);
}

/// A form writes a space as `+`, and a server may read `+` as a space, so the two are not told apart.
fn spaces_as_plus(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().map(|&byte| if byte == b' ' { b'+' } else { byte }).collect()
}

/// The ways in which a value is commonly written, before any escaping by the server.
fn forms(value: &[u8]) -> BTreeSet<Vec<u8>> {
    // `trim` drops the blanks around a secret, and so does a server with a header's value.
    let trimmed = str::from_utf8(value).map_or(value.trim_ascii(), |text| text.trim().as_bytes());
    let mut forms = vec![value.to_vec(), trimmed.to_vec()];
    for value in BTreeSet::from([value, trimmed]) {
        // What we send is listed too: a `%` before or inside it could mislead the unescaping.
        let mut encoded = vec![form_encode(value)];
        encoded.extend(str::from_utf8(value).ok().and_then(url_forms).into_iter().flatten());
        encoded.extend(base64_forms(value));
        forms.extend(encoded.into_iter().map(String::into_bytes));
    }
    let long_enough = forms.iter().filter(|form| form.len() >= MIN_MASKED_BYTES);
    long_enough.map(|form| spaces_as_plus(form)).collect()
}

/// Alone, and at each of the three alignments inside a longer text, less the digits that it shares
/// with its neighbours there.
fn base64_forms(value: &[u8]) -> Vec<String> {
    let mut forms = Vec::new();
    for alphabet in [&BASE64, &BASE64URL] {
        let alone = alphabet.encode(value);
        forms.extend([alone.trim_end_matches('=').to_owned(), alone]);
        for shift in 0..3 {
            let digits = alphabet.encode(&[&vec![0; shift], value].concat());
            let own = (shift * 8).div_ceil(6)..(shift + value.len()) * 8 / 6;
            forms.extend(digits.get(own).map(str::to_owned));
        }
    }
    forms
}

/// As it is sent when it is written into a URL's path, and into its query.
fn url_forms(text: &str) -> Option<[String; 2]> {
    let in_path = Url::parse(&format!("http://host/{text}")).ok()?;
    let in_query = Url::parse(&format!("http://host/?{text}")).ok()?;
    Some([in_path.path().strip_prefix('/')?, in_query.query()?].map(str::to_owned))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::builtins::json;
    use crate::gate::Host;
    use crate::value::Source;

    const KEY: &str = "añ/o \"4471\"?>";

    fn mask(key: &str, guess: &str) -> Mask {
        let source = Source { is_variable: true, is_bound: false };
        let key = Secret::new("KEY".into(), key.as_bytes(), source, None);
        let guess = Secret::seal("guess".into(), guess.as_bytes(), true);
        Mask::of(&[guess.into(), key.into()], &mut Gate::new(Host::new("/"))).unwrap()
    }

    #[test]
    fn each_common_encoding_is_hidden() {
        let mask = mask(KEY, "");
        for echo in [
            KEY,
            "a%C3%B1%2Fo+%224471%22%3F%3E",
            "a%C3%B1/o%20%224471%22?%3E",
            r#"a\u00f1\/o \"4471\"?>"#,
            r#"añ/o \"4471\"?\u003e"#,
            r#"a\\u00f1/o \\\"4471\\\"?>"#,
            &BASE64.encode(KEY.as_bytes()),
            &BASE64URL.encode(KEY.as_bytes()),
        ] {
            assert_eq!(mask.text(format!("<{echo}>")), "<[secret KEY]>", "{echo}");
        }
        for before in ["a", "ab", "abc"] {
            let inside = BASE64.encode(format!("{before}{KEY}!").as_bytes());
            assert!(mask.text(inside).contains("[secret KEY]"), "{before}");
        }
        assert_eq!(mask.text("añ/o 4471"), "añ/o 4471");
    }

    /// Writes each character as it is, unless it introduces an escape, or escaped in either case.
    fn escape(text: &str, is_json: bool, choices: &[u8]) -> String {
        let mut escaped = String::new();
        for (character, choice) in text.chars().zip(choices.iter().cycle()) {
            let plain = character.to_string();
            let introducer = if is_json { '\\' } else { '%' };
            let hex: String = if is_json {
                plain.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect()
            } else {
                plain.bytes().map(|byte| format!("%{byte:02x}")).collect()
            };
            escaped += &match choice {
                0 if character != introducer => plain,
                1 => hex,
                _ => hex.to_uppercase().replace('U', "u"),
            };
        }
        escaped
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

        #[test]
        fn any_mix_of_escapes_is_hidden(
            key in "k[a+/= \"ñ🍞%\\\\]{3,9}y",
            layers in prop::collection::vec((any::<bool>(), prop::collection::vec(0..3_u8, 1..9)), 1..=3),
        ) {
            let mut echo = key.clone();
            for (is_json, choices) in &layers {
                echo = escape(&echo, *is_json, choices);
            }
            let masked = mask(&key, "").text(format!("%20\\n<{echo}>%2f"));
            prop_assert_eq!(masked, "%20\\n<[secret KEY]>%2f");
        }
    }

    #[test]
    fn a_space_may_be_a_plus_or_escaped() {
        assert_eq!(mask("a b c+d", "").text("a+b%20c%2bd a+b+c"), "[secret KEY] a+b+c");
    }

    #[test]
    fn a_sealed_guess_at_the_start_of_a_key_shows_nothing() {
        for guess in ["key=t", "key=x"] {
            assert_eq!(mask("tulip", guess).text("key=tulip"), "key=[secret KEY]");
        }
        assert_eq!(mask("tulip", "key=t").text("key=top"), "[secret guess]op");
    }

    #[test]
    fn echoes_that_overlap_are_hidden_whole() {
        assert_eq!(mask("abab", "").text("ababab abababab."), "[secret KEY] [secret KEY].");
    }

    #[test]
    fn json_is_masked_in_keys_numbers_and_any_escape() {
        let document = r#"{"4471": [4471, "\u0034471", 12]}"#;
        let masked = mask("4471", "").json(&json::Decoder::new(false).decode(document).unwrap());
        let expected = r#"{[secret KEY]: ["[secret KEY]", "[secret KEY]", 12]}"#;
        assert_eq!(ops::display(&masked).as_str(), expected);
    }
}
