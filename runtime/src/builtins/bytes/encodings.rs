//! Bytes as text, and back.
//!
//! Invariant: reading is strict. No white space is skipped, and padding stands only at the end.

use data_encoding::{
    BASE32_NOPAD, BASE64, BASE64_NOPAD, BASE64URL_NOPAD, HEXLOWER, HEXLOWER_PERMISSIVE,
};
use encoding_rs::Encoding;
use synsema_bytecode::escape::visible;

use crate::builtins::Args;
use crate::error::{Error, Result};
use crate::value::Value;

/// Base58 takes time by the square of the length. It is made for keys, which are far shorter.
const MAX_BASE58_BYTES: usize = 4096;
/// What that many bytes take at most.
const MAX_BASE58_DIGITS: usize = 5594;

pub(super) fn bytes(args: &Args) -> Result<Value> {
    match args.get(0) {
        Value::Text(text) => read(text, args).map(Value::from),
        Value::List(items) => items.iter().map(byte).collect::<Result<Vec<u8>>>().map(Value::from),
        bytes @ Value::Bytes(_) => Ok(bytes.clone()),
        other => fail!("Cannot convert {} to bytes", other.type_name()),
    }
}

fn byte(item: &Value) -> Result<u8> {
    match item {
        Value::Int(number) if let Ok(byte) = u8::try_from(*number) => Ok(byte),
        _ => fail!("Cannot convert the list to bytes: each item must be an integer from 0 to 255"),
    }
}

fn read(text: &str, args: &Args) -> Result<Vec<u8>> {
    let encoding = encoding(args)?;
    let decoded = match encoding {
        "utf8" => return Ok(text.as_bytes().to_vec()),
        "hex" => HEXLOWER_PERMISSIVE.decode(hex_digits(text)?),
        "base64" if !text.len().is_multiple_of(4) => {
            fail!("bytes: invalid base64: its length, with padding, must be a multiple of 4")
        }
        "base64" => BASE64_NOPAD.decode(without_padding(text)),
        "base64url" => BASE64URL_NOPAD.decode(without_padding(text)),
        "base32" => BASE32_NOPAD.decode(&base32_digits(text).to_ascii_uppercase()),
        "base58" => return read_base58(text),
        _ => return Err(unsupported(args, encoding, "utf8")),
    };
    decoded.map_err(|fault| Error::new(format!("bytes: invalid {encoding}: {fault}")))
}

/// Hex text less its prefix. The decoder would call any text of odd length "invalid length",
/// although the cause is often a line end after the digits.
fn hex_digits(text: &str) -> Result<&[u8]> {
    let digits = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")).unwrap_or(text);
    if let Some(offset) = digits.find(|character: char| !character.is_ascii_hexdigit()) {
        let position = text.len() - digits.len() + offset;
        fail!("bytes: invalid hex: the character at index {position} is not a hex digit");
    }
    if !digits.len().is_multiple_of(2) {
        fail!(
            "bytes: invalid hex: it has an odd number of digits, and each byte takes two; if it is \
             a number, put a 0 before its first digit"
        );
    }
    Ok(digits.as_bytes())
}

/// Base64 text less its padding, if that is well formed. Any other `=` stays, for the decoder to
/// refuse.
pub(in crate::builtins) fn without_padding(text: &str) -> &[u8] {
    match text.as_bytes() {
        [digits @ .., b'=', b'='] | [digits @ .., b'='] if text.len().is_multiple_of(4) => digits,
        digits => digits,
    }
}

/// As [`without_padding`], for base32's groups of eight.
fn base32_digits(text: &str) -> &[u8] {
    let digits = text.trim_end_matches('=');
    if text.len() == digits.len().next_multiple_of(8) { digits } else { text }.as_bytes()
}

fn read_base58(text: &str) -> Result<Vec<u8>> {
    if text.len() > MAX_BASE58_DIGITS {
        fail!("bytes: base58 takes at most {MAX_BASE58_DIGITS} characters");
    }
    bs58::decode(text).into_vec().or_else(|fault| fail!("bytes: invalid base58: {fault}"))
}

pub(super) fn decode(args: &Args) -> Result<Value> {
    let bytes = args.bytes(0)?;
    Ok(match encoding(args)? {
        "utf8" => match str::from_utf8(bytes) {
            Ok(text) => text.into(),
            Err(fault) => fail!(
                "decode: invalid UTF-8 at byte {}; \"utf8_lossy\" replaces what is invalid",
                fault.valid_up_to()
            ),
        },
        "utf8_lossy" => String::from_utf8_lossy(bytes).into_owned().into(),
        "hex" => HEXLOWER.encode(bytes).into(),
        "base64" => BASE64.encode(bytes).into(),
        "base64url" => BASE64URL_NOPAD.encode(bytes).into(),
        "base32" => BASE32_NOPAD.encode(bytes).into(),
        "base58" if bytes.len() > MAX_BASE58_BYTES => {
            fail!("decode: base58 takes at most {MAX_BASE58_BYTES} bytes")
        }
        "base58" => bs58::encode(bytes).into_string().into(),
        label => return decode_charset(bytes, label, args),
    })
}

/// Decodes by a label of the WHATWG Encoding Standard, under which a byte order mark wins.
fn decode_charset(bytes: &[u8], label: &str, args: &Args) -> Result<Value> {
    let Some(charset) = Encoding::for_label_no_replacement(label.as_bytes()) else {
        let known = "a charset such as windows-1252 or utf-16, or utf8, utf8_lossy";
        return Err(unsupported(args, label, known));
    };
    let (text, charset, is_malformed) = charset.decode(bytes);
    if is_malformed {
        fail!("decode: invalid {}", charset.name());
    }
    Ok(text.into_owned().into())
}

fn encoding<'a>(args: &'a Args) -> Result<&'a str> {
    Ok(args.optional_text(1)?.unwrap_or("utf8"))
}

fn unsupported(args: &Args, encoding: &str, plain: &str) -> Error {
    let known = format!("{plain}, hex, base64, base64url, base32 or base58");
    let builtin = args.name();
    let encoding = visible(encoding);
    Error::new(format!("{builtin}: unsupported encoding \"{encoding}\"; use {known}"))
}
