//! Colours. Keywords, literals and comments are sent too, for editors that have no grammar.

use synsema_compiler::editor::{self, Colour, NameKind, Role};
use synsema_grammar::{Lexeme, line_ends};
use tower_lsp::lsp_types::{
    SemanticToken, SemanticTokenModifier as Modifier, SemanticTokenType as Type, SemanticTokens,
    SemanticTokensFullOptions, SemanticTokensLegend, SemanticTokensOptions, Url,
};

use crate::workspace::Workspace;

/// The legend. A token gives its type and its modifiers by their places in these lists.
const TYPES: [Type; 13] = [
    Type::KEYWORD,
    Type::STRING,
    Type::NUMBER,
    Type::COMMENT,
    Type::NAMESPACE,
    Type::FUNCTION,
    Type::PARAMETER,
    Type::VARIABLE,
    Type::STRUCT,
    Type::PROPERTY,
    Type::ENUM,
    Type::ENUM_MEMBER,
    Type::MACRO,
];
const MODIFIERS: [Modifier; 3] =
    [Modifier::DECLARATION, Modifier::MODIFICATION, Modifier::DEFAULT_LIBRARY];

pub(crate) fn options() -> SemanticTokensOptions {
    let legend =
        SemanticTokensLegend { token_types: TYPES.into(), token_modifiers: MODIFIERS.into() };
    let full = Some(SemanticTokensFullOptions::Bool(true));
    SemanticTokensOptions { legend, full, ..SemanticTokensOptions::default() }
}

pub(crate) fn full(workspace: &Workspace, uri: &Url) -> Option<SemanticTokens> {
    let project = workspace.project(uri)?;
    let text = project.entry().source().text();
    let encoding = workspace.encoding;
    let mut data = Vec::new();
    let mut previous = 0;
    for (span, colour) in editor::colours(&project) {
        let wanted = token_type(colour);
        let mut start = span.start as usize;
        // Most editors take no token that runs over a line's end.
        for line in line_ends::split_inclusive(text.get(span.range())?) {
            let length = encoding.width(line.trim_end_matches(line_ends::CHARACTERS));
            if length > 0 {
                // It is placed from the start of the token before it, or else of its line.
                let between = line_ends::normalize(text.get(previous..start)?);
                data.push(SemanticToken {
                    delta_line: between.matches('\n').count() as u32,
                    delta_start: encoding.width(between.rsplit('\n').next()?),
                    length,
                    token_type: TYPES.iter().position(|it| *it == wanted)? as u32,
                    token_modifiers_bitset: modifiers(colour),
                });
                previous = start;
            }
            start += line.len();
        }
    }
    Some(SemanticTokens { result_id: None, data })
}

fn token_type(colour: Colour) -> Type {
    match colour {
        Colour::Lexeme(Lexeme::Keyword) => Type::KEYWORD,
        Colour::Lexeme(Lexeme::Text) => Type::STRING,
        Colour::Lexeme(Lexeme::Number) => Type::NUMBER,
        Colour::Lexeme(Lexeme::Comment) => Type::COMMENT,
        Colour::Name(NameKind::Module, _) => Type::NAMESPACE,
        Colour::Name(NameKind::Task | NameKind::Test | NameKind::Builtin, _) => Type::FUNCTION,
        Colour::Name(NameKind::Parameter, _) => Type::PARAMETER,
        Colour::Name(NameKind::Variable | NameKind::Constant, _) => Type::VARIABLE,
        Colour::Name(NameKind::Type, _) => Type::STRUCT,
        Colour::Name(NameKind::Field, _) => Type::PROPERTY,
        Colour::Name(NameKind::Enum, _) => Type::ENUM,
        Colour::Name(NameKind::Variant, _) => Type::ENUM_MEMBER,
        Colour::Name(NameKind::Capability, _) => Type::MACRO,
    }
}

fn modifiers(colour: Colour) -> u32 {
    let modifier = match colour {
        Colour::Name(NameKind::Builtin | NameKind::Constant, _) => Modifier::DEFAULT_LIBRARY,
        Colour::Name(_, Role::Binding) => Modifier::DECLARATION,
        Colour::Name(_, Role::Write) => Modifier::MODIFICATION,
        _ => return 0,
    };
    MODIFIERS.iter().position(|it| *it == modifier).map_or(0, |bit| 1 << bit)
}
