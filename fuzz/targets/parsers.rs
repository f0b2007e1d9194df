//! Any bytes, given to a builtin that parses: it gives a value, or an error that `try` catches.
#![no_main]

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use synsema_bytecode::Program;
use synsema_compiler::{Loader, Project, SourceFile, compile};
use synsema_runtime::{Budgets, Cause, Gate, Host, call, read_env_file};

thread_local! {
    static PARSERS: Program = {
        let source = SourceFile::new(include_bytes!("parsers.syn").as_slice().into());
        let project = Project::load(Path::new("/parsers.syn"), Arc::new(source), &NoModules);
        compile(&project).unwrap()
    };
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // One byte picks the builtin. The rest of the line is its pattern, selector or label.
    let Some((choice, rest)) = bytes.split_first() else { return };
    let Some(line_end) = rest.iter().position(|&byte| byte == b'\n') else { return };
    let detail = &rest[..line_end];
    let input = &rest[line_end + 1..];

    // An env file has no builtin, and is quick to read, so every input is tried as one.
    for name in read_env_file(input).keys() {
        assert!(name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'), "{name}");
    }

    // The debug form of a slice of bytes is a JSON array.
    let arguments = format!(r#"{{"choice": {choice}, "detail": {detail:?}, "input": {input:?}}}"#);
    let mut gate = Gate::new(Host::new("/"));
    let result =
        PARSERS.with(|program| call(program, &mut gate, Budgets::default(), "parse", &arguments));
    if let Err(error) = result {
        assert!(matches!(error.cause(), Cause::Limit(_)), "{error}");
    }
});

struct NoModules;

impl Loader for NoModules {
    fn locate(&self, _: &Path) -> io::Result<PathBuf> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn load(&self, _: &Path) -> io::Result<Arc<SourceFile>> {
        Err(io::ErrorKind::NotFound.into())
    }
}
