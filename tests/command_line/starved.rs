//! Runs whose surroundings fail them: pipes that stall or close, and a system short of memory.

use std::io::{self, Read};
use std::process::{Child, Stdio};

use synsema_test_support::{Folder, Result, status_of};

const FLOOD: &str = "while true\n    print(\"line\")\n    eprint(\"line\")\n";

#[test]
fn the_timeout_ends_a_wait_for_input_or_for_the_source() -> Result {
    let folder = Folder::new()?;
    folder.write("main.syn", "read_line()")?;
    for file in ["main.syn", "-"] {
        let mut waiting = start(&folder, &["run", "--timeout=0.3", file])?;
        assert_eq!(status_of(&mut waiting)?, 3);
        assert_eq!(text_of(waiting.stderr)?, "Runtime error: time limit exceeded\n");
        assert_eq!(folder.run(&["run", "--timeout=60", file])?.status, 0);
    }
    Ok(())
}

#[test]
fn the_timeout_ends_a_run_whose_reader_has_stopped_reading() -> Result {
    let folder = Folder::new()?;
    folder.write("main.syn", "while true\n    eprint(\"a\")\n")?;
    assert_eq!(status_of(&mut start(&folder, &["run", "--timeout=1", "main.syn"])?)?, 3);
    Ok(())
}

#[test]
fn a_closed_pipe_ends_a_flood_without_a_panic() -> Result {
    let folder = Folder::new()?;
    folder.write("main.syn", FLOOD)?;
    let mut child = start(&folder, &["run", "main.syn"])?;
    child.stdout.take().ok_or("no pipe")?.read_exact(&mut [0])?;
    let told = text_of(child.stderr.take())?;
    assert!(told.contains("cannot write the output") && !told.contains("panic"), "{told}");
    assert_eq!(status_of(&mut child)?, 1);

    let mut unheard = start(&folder, &["run", "main.syn"])?;
    drop((unheard.stdout.take(), unheard.stderr.take()));
    assert_eq!(status_of(&mut unheard)?, 1);
    Ok(())
}

#[test]
#[cfg(target_os = "linux")]
#[expect(clippy::disallowed_types, reason = "a shell sets the limit on memory")]
fn an_allocation_that_the_system_refuses_is_status_3() -> Result {
    let run = |source: &str| {
        let script = r#"ulimit -v 400000 && echo "$1" | "$0" run --no-env-file -"#;
        let arguments = ["-c", script, env!("CARGO_BIN_EXE_synsema"), source];
        std::process::Command::new("sh").args(arguments).output()
    };
    let refused = run(crate::budgets::DOUBLING)?;
    assert_eq!(refused.status.code(), Some(3));
    assert_eq!(refused.stderr, b"Runtime error: memory limit exceeded\n");
    assert_eq!(run("print(1)")?.stdout, b"1\n");
    Ok(())
}

#[test]
#[cfg(target_os = "linux")]
#[expect(clippy::disallowed_methods, reason = "the kernel tells a process's peak in /proc")]
fn a_text_that_doubles_under_64m_never_holds_160_mb() -> Result {
    // A report too long for its pipe keeps the process alive at its very end, to be measured.
    let padding = "print(join(apply(range(4000), (n) => \"\"), join(range(200), \"\")))\n";
    let folder = Folder::new()?;
    folder.write("main.syn", [padding, crate::budgets::DOUBLING].concat())?;
    let mut child = start(&folder, &["run", "--max-memory=64M", "--format=json", "main.syn"])?;
    child.stdout.as_mut().ok_or("no pipe")?.read_exact(&mut [0])?;
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id()))?;
    let peak = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1);
    let peak = peak.ok_or("no peak")?.parse::<u64>()? * 1024;
    assert!(text_of(child.stdout.take())?.contains("memory limit exceeded"));
    assert_eq!(status_of(&mut child)?, 3);
    assert!((16_000_000..160_000_000).contains(&peak), "{peak} bytes");
    Ok(())
}

fn start(folder: &Folder, arguments: &[&str]) -> Result<Child> {
    let mut command = folder.command(arguments)?;
    Ok(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?)
}

fn text_of(pipe: Option<impl Read>) -> Result<String> {
    Ok(io::read_to_string(pipe.ok_or("no pipe")?)?)
}
