//! The lexer, layout rules and parser of the Synsema language.
