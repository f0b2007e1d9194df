//! The examples and the documentation, tried against the binary.

#![cfg(test)]

mod bakery;
mod documentation;
