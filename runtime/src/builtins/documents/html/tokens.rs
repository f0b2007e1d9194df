//! Feeding html5ever's tree builder from html5gum's tokenizer.
//!
//! html5ever has a tokenizer of its own, but the loader would relocate its table of entities at
//! every start of every program. It also compares a tag's attributes each with each before it
//! reports the tag, which is too late for [`MAX_ATTRIBUTES`]. `docs/performance.md` has the figures.

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Doctype, Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::{Attribute, QualName, ns};
use html5gum::emitters::callback::{Callback, CallbackEmitter, CallbackEvent};
use html5gum::{Emitter, ForwardingEmitter, Span, State, Tokenizer};

use crate::builtins::documents::{MAX_ATTRIBUTES, too_many_attributes};

/// Nothing here reports a line.
const LINE: u64 = 1;

/// Gives `sink` each token of a page, and stops if `check` fails after one.
pub(super) fn feed(
    html: &str,
    sink: &impl TokenSink,
    check: impl FnMut() -> Result<(), String>,
) -> Result<(), String> {
    let feeder = Feeder { sink, check, tag: None, next_state: None };
    let mut faults = Tokenizer::new_with_emitter(html, Steered(CallbackEmitter::new(feeder)));
    if let Some(Ok(fault)) = faults.next() {
        return Err(fault);
    }
    _ = sink.process_token(Token::EOFToken, LINE);
    sink.end();
    Ok(())
}

struct Feeder<'a, S, F> {
    sink: &'a S,
    check: F,
    /// The start tag that is being read.
    tag: Option<Tag>,
    /// How the sink wants what follows a tag to be read.
    next_state: Option<State>,
}

impl<S: TokenSink, F: FnMut() -> Result<(), String>> Feeder<'_, S, F> {
    fn hear(&mut self, event: CallbackEvent) -> Result<(), String> {
        match (event, &mut self.tag) {
            (CallbackEvent::OpenStartTag { name }, tag) => {
                *tag = Some(bare_tag(TagKind::StartTag, name));
            }
            (CallbackEvent::AttributeName { name }, Some(tag)) => {
                if tag.attrs.len() == MAX_ATTRIBUTES {
                    return Err(too_many_attributes());
                }
                let name = QualName::new(None, ns!(), String::from_utf8_lossy(name).into());
                tag.attrs.push(Attribute { name, value: StrTendril::new() });
            }
            (CallbackEvent::AttributeValue { value }, Some(tag)) => {
                if let Some(attribute) = tag.attrs.last_mut() {
                    attribute.value = text(value);
                }
            }
            (CallbackEvent::CloseStartTag { self_closing }, tag) => {
                if let Some(mut tag) = tag.take() {
                    let mut seen = foldhash::HashSet::default();
                    tag.attrs.retain(|attribute| seen.insert(attribute.name.local.clone()));
                    self.give(Token::TagToken(Tag { self_closing, ..tag }))?;
                }
            }
            (CallbackEvent::EndTag { name }, _) => {
                self.give(Token::TagToken(bare_tag(TagKind::EndTag, name)))?;
            }
            (CallbackEvent::String { value }, _) => {
                for run in value.chunk_by(|&left, &right| left != 0 && right != 0) {
                    self.give(match run {
                        [0] => Token::NullCharacterToken,
                        _ => Token::CharacterTokens(text(run)),
                    })?;
                }
            }
            (CallbackEvent::Comment { value }, _) => self.give(Token::CommentToken(text(value)))?,
            (CallbackEvent::ProcessingInstruction { target, data }, _) => {
                self.give(Token::CommentToken(text(&[b"?", target, b" ", data].concat())))?;
            }
            (
                CallbackEvent::Doctype { name, public_identifier, system_identifier, force_quirks },
                _,
            ) => self.give(Token::DoctypeToken(Doctype {
                name: Some(text(name)),
                public_id: public_identifier.map(text),
                system_id: system_identifier.map(text),
                force_quirks,
            }))?,
            // A browser reads on past faults, and drops the attributes of an end tag.
            _ => {}
        }
        Ok(())
    }

    fn give(&mut self, token: Token) -> Result<(), String> {
        self.next_state = match self.sink.process_token(token, LINE) {
            TokenSinkResult::Plaintext => Some(State::PlainText),
            TokenSinkResult::RawData(RawKind::Rcdata) => Some(State::RcData),
            TokenSinkResult::RawData(RawKind::Rawtext) => Some(State::RawText),
            TokenSinkResult::RawData(_) => Some(State::ScriptData),
            _ => None,
        };
        (self.check)()
    }
}

/// The only tokens that leave the tokenizer are the reasons to stop it.
impl<S: TokenSink, F: FnMut() -> Result<(), String>> Callback<String, ()> for Feeder<'_, S, F> {
    fn handle_event(&mut self, event: CallbackEvent, _: Span<()>) -> Option<String> {
        self.hear(event).err()
    }
}

/// Lets the sink decide how the tokenizer goes on, as a browser's tree builder does.
struct Steered<C: Callback<String, ()>>(CallbackEmitter<C, String>);

impl<S: TokenSink, F: FnMut() -> Result<(), String>> ForwardingEmitter
    for Steered<Feeder<'_, S, F>>
{
    type Token = String;

    fn inner(&mut self) -> &mut impl Emitter<Token = String> {
        &mut self.0
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        _ = self.0.emit_current_tag();
        self.0.callback_mut().next_state.take()
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        // This hands over the text that is held back, which may open elements again.
        self.0.init_comment();
        self.0.callback_mut().sink.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

fn bare_tag(kind: TagKind, name: &[u8]) -> Tag {
    let name = String::from_utf8_lossy(name).into();
    Tag { kind, name, self_closing: false, attrs: Vec::new(), had_duplicate_attributes: false }
}

fn text(bytes: &[u8]) -> StrTendril {
    String::from_utf8_lossy(bytes).as_ref().into()
}
