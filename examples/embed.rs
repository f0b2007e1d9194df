//! Compiles a tool and calls it inside this process. Try it with `cargo run --example embed`.
#![expect(clippy::disallowed_macros, clippy::disallowed_methods, reason = "this is the host")]

use std::error::Error;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use synsema_bytecode::Program;
use synsema_compiler::{Diagnostic, Loader, Project, SourceFile, compile};
use synsema_runtime::{Budgets, Gate, Host, Variables, call};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TOOL: &str = r#"
intent: "Tells one of the shop's settings."
require env("SHOP_HOURS")
require env("SHOP_TAKINGS")

-- @param name  text  The name of the setting.
export task setting(name)
    give env(name)
"#;

fn main() -> Result<()> {
    let program = build(TOOL)?;
    for arguments in [r#"{"name": "SHOP_HOURS"}"#, r#"{"name": "SHOP_TAKINGS"}"#] {
        match ask(&program, arguments) {
            Ok(answer) => println!("{answer}"),
            Err(error) => println!("failed: {error}"),
        }
    }
    Ok(())
}

fn build(source: &str) -> Result<Program> {
    let entry = Arc::new(SourceFile::new(source.into()));
    let project = Project::load(Path::new("setting.syn"), entry, &NoModules);
    compile(&project).map_err(|faults| faults.iter().map(describe).collect::<String>().into())
}

fn describe(fault: &Diagnostic) -> String {
    let place = &fault.primary.place;
    format!("{}:{}: {}\n", place.path, place.start().line, fault.message)
}

fn ask(program: &Program, arguments: &str) -> Result<String> {
    let settings = [("SHOP_HOURS", "07:00 to 15:00"), ("SHOP_TAKINGS", "412.50")];
    let mut host = Host::new("/");
    host.variables = Variables::Given(settings.map(|(name, it)| (name.into(), it.into())).into());
    // The tool requires both variables, and this host allows it one.
    host.limit_to("env=SHOP_HOURS")?;

    let mut budgets = Budgets::default();
    budgets.fuel = Some(100_000);
    budgets.deadline = Some(Instant::now() + Duration::from_secs(10));

    Ok(call(program, &mut Gate::new(host), budgets, "setting", arguments)?.output)
}

/// The compiler reads modules only through a loader, and this one has none to give.
struct NoModules;

impl Loader for NoModules {
    fn locate(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.into())
    }

    fn load(&self, _: &Path) -> io::Result<Arc<SourceFile>> {
        Err(io::ErrorKind::NotFound.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_example_runs() {
        main().unwrap();
    }

    #[test]
    fn the_tool_gets_only_what_the_host_allows() {
        let program = build(TOOL).unwrap();
        assert_eq!(ask(&program, r#"{"name": "SHOP_HOURS"}"#).unwrap(), "07:00 to 15:00");
        let refusal = ask(&program, r#"{"name": "SHOP_TAKINGS"}"#).unwrap_err().to_string();
        assert!(refusal.contains("not granted"), "{refusal}");
    }

    #[test]
    fn an_endless_tool_runs_out_of_fuel() {
        let program = build("export task setting()\n    while true\n        1\n").unwrap();
        assert!(ask(&program, "{}").unwrap_err().to_string().contains("fuel"));
    }

    #[test]
    fn a_fault_is_told_with_its_line() {
        assert!(build("\nlet be\n").unwrap_err().to_string().starts_with("setting.syn:2: "));
    }

    #[test]
    fn the_manual_quotes_this_file() {
        let blocks: Vec<_> = include_str!("../docs/embedding.md").split("```rust\n").collect();
        assert!(blocks.len() > 1);
        for block in &blocks[1..] {
            let (code, _) = block.split_once("```").unwrap();
            assert!(include_str!("embed.rs").contains(code), "{code}");
        }
    }
}
