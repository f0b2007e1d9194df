//! Any bytes, as a source file: they are checked, fixed, described and compiled, or they are refused.
#![no_main]

use std::io;
use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use synsema_bytecode::Program;
use synsema_compiler::manifest::Manifest;
use synsema_compiler::outline::{Outline, caps};
use synsema_compiler::{
    CheckOptions, Diagnostic, Loader, Project, SourceFile, check, compile, repairs,
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A source never holds a NUL, so one can part the entry file from its module.
    let mut files =
        bytes.splitn(2, |&byte| byte == 0).map(|it| Arc::new(SourceFile::new(it.into())));
    let entry = files.next().unwrap();
    let module = OneModule(files.next());
    let load = |entry| Project::load(Path::new("/shop/main.syn"), entry, &module);
    let project = load(Arc::clone(&entry));

    let mut options = CheckOptions::default();
    options.lampson = true;
    let findings = check(slice::from_ref(&project), &options);
    findings.iter().for_each(assert_points_at_text);
    Outline::new("main.syn", &entry).summary();
    caps(slice::from_ref(&project), &[], &options);

    match compile(&project) {
        Ok(program) => {
            assert_can_be_stored(&program, &project, &findings);
            for repair in
                repairs(&findings).into_iter().filter(|it| Arc::ptr_eq(&it.before, &entry))
            {
                assert!(compile(&load(repair.after)).is_ok(), "a safe fix broke the program");
            }
        }
        Err(errors) => {
            errors.iter().for_each(assert_points_at_text);
            assert!(!project.load_errors().is_empty(), "only code generation failed: {errors:?}");
        }
    }
});

fn assert_points_at_text(finding: &Diagnostic) {
    let labels = finding.secondary.iter().chain([&finding.primary]).map(|label| &label.place);
    let edits = finding.fixes.iter().flat_map(|fix| &fix.edits).map(|edit| &edit.place);
    for place in labels.chain(edits) {
        let range = place.span.start as usize..place.span.end as usize;
        assert!(place.source.text().get(range).is_some(), "{}: {:?}", finding.message, place.span);
        assert!(place.start().line <= place.end().line);
    }
}

fn assert_can_be_stored(program: &Program, project: &Project, findings: &[Diagnostic]) {
    let stored = program.to_bytes().unwrap();
    assert_eq!(Program::from_bytes(&stored).unwrap().to_bytes().unwrap(), stored);
    if let Ok(manifest) = Manifest::new(project, findings) {
        assert_eq!(Manifest::from_json(manifest.to_json().unwrap().as_bytes()).unwrap(), manifest);
    }
}

/// Answers every `use` with the same file.
struct OneModule(Option<Arc<SourceFile>>);

impl Loader for OneModule {
    fn locate(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.into())
    }

    fn load(&self, _: &Path) -> io::Result<Arc<SourceFile>> {
        self.0.clone().ok_or(io::ErrorKind::NotFound.into())
    }
}
