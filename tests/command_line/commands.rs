//! What `run` hands to a command, and that nothing of the command is left afterwards.

use synsema_test_support::{Folder, Output, Result};

/// Leaves a process in the background that holds the pipe `held`, and then does as it is told.
const JOB: &str = "exec 5>held\n(sleep 20; echo survived >&5) >/dev/null 2>&1 &\neval \"$1\"\n";

/// Prints the status of a run of `JOB`, and then what `held` carries until nobody holds it.
fn aftermath(flags: &str, then: &str, timeout: u32) -> Result<Output> {
    let folder = Folder::new()?;
    folder.write("job", JOB)?;
    let program = format!(r#"run("sh", ["job", "{then}"], {timeout}, {{"max_output": 99000000}})"#);
    folder.write("main.syn", format!("require exec(\"sh\")\n{program}\n"))?;
    let script = format!(
        "mkfifo held; exec 3<>held 4<held
        synsema run {flags} main.syn || echo status $?
        exec 3>&-; cat <&4"
    );
    folder.shell(&script)
}

#[test]
fn a_process_group_ends_with_its_command() {
    assert_eq!(aftermath("", "echo finished >&5", 60).unwrap().stdout, "finished\n");
}

#[test]
fn a_process_group_ends_at_its_timeout() {
    let output = aftermath("", "wait", 1).unwrap();
    assert_eq!(output.stdout, "status 1\n");
    assert!(output.stderr.contains("\"sh\" timed out after 1s"), "{output:?}");
}

#[test]
fn a_process_group_ends_when_a_budget_ends_the_run() {
    assert_eq!(aftermath("--timeout 1", "wait", 60).unwrap().stdout, "status 3\n");
    assert_eq!(aftermath("--max-memory 16M", "yes", 60).unwrap().stdout, "status 3\n");
}

#[test]
fn a_process_group_ends_when_the_run_is_killed() {
    assert_eq!(aftermath("", "kill -KILL $PPID; wait", 60).unwrap().stdout, "status 137\n");
}

#[test]
fn a_command_gets_its_three_streams_only() {
    let folder = Folder::new().unwrap();
    folder.write("job", "echo reached >&7\n").unwrap();
    folder.write("main.syn", "require exec(\"sh\")\nrun(\"sh\", [\"job\"])\n").unwrap();
    assert_eq!(folder.shell("sh job 7>&1").unwrap().stdout, "reached\n");
    let output = folder.shell("synsema run main.syn 7>&1").unwrap();
    assert_eq!((output.status, &*output.stdout), (0, ""));
}

#[test]
fn a_relative_entry_of_the_path_is_skipped() {
    let folder = Folder::new().unwrap();
    folder.write("bin/greet", "#!/bin/sh\necho hello\n").unwrap();
    folder.write("main.syn", "require exec(\"greet\")\nprint(run(\"greet\").stdout)\n").unwrap();
    let with = |entry| {
        folder.shell(&format!("chmod +x bin/greet; PATH={entry}:$PATH synsema run main.syn"))
    };
    assert_eq!(with("$PWD/bin").unwrap().stdout, "hello\n\n");
    assert!(with("bin").unwrap().stderr.contains("cannot start \"greet\""));
}
