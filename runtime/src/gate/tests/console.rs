use super::*;

/// Uses the console in every way, and gives standard output, standard error and what was captured.
fn use_console(output: Output) -> (String, String, Vec<String>) {
    let stdout = Tape::default();
    let stderr = Tape::default();
    let host = Host {
        output,
        stdout: Box::new(stdout.clone()),
        stderr: Box::new(stderr.clone()),
        ..host()
    };
    let mut gate = start(host, &[]);
    gate.print("a\nb".into()).unwrap();
    gate.eprint("c".into()).unwrap();
    gate.log("d").unwrap();
    gate.read_line(Some("e? ")).unwrap();
    (stdout.text(), stderr.text(), gate.output().iter().cloned().collect())
}

#[test]
fn output_is_streamed_captured_or_hidden_as_the_host_chooses() {
    assert_eq!(use_console(Output::Streamed), ("a\nb\ne? ".into(), "c\n[LOG] d\n".into(), vec![]));
    let captured = vec!["a\nb".into(), "[LOG] d".into()];
    assert_eq!(use_console(Output::Captured), (String::new(), "c\n".into(), captured));
    assert_eq!(use_console(Output::Hidden), Default::default());
}

#[test]
fn output_that_cannot_be_written_ends_the_run() {
    let host = Host { output: Output::Streamed, stdout: Box::new(full_stream()), ..host() };
    let error = start(host, &[]).print("a".into()).unwrap_err();
    assert!(matches!(error.cause(), Cause::Fatal(_)), "{error}");
}

#[test]
fn a_line_loses_its_line_end_and_only_a_prompt_needs_a_grant() {
    let mut gate = start(Host { stdin: Box::new(&b"a\r\n\n\xffz"[..]), ..host() }, &[]);
    gate.enter_sandbox();
    assert!(gate.read_line(Some("? ")).is_err());
    let lines: Vec<_> = std::iter::from_fn(|| gate.read_line(None).unwrap()).collect();
    assert_eq!(lines, ["a", "", "\u{fffd}z"]);
}

#[test]
fn a_bare_reveal_or_spend_draws_a_warning() {
    let stderr = Tape::default();
    start(Host { stderr: Box::new(stderr.clone()), ..host() }, &["reveal", "spend=EUR", "env"]);
    assert_eq!(stderr.text(), "warning: `require reveal` has no scope, so it covers every name\n");
}
