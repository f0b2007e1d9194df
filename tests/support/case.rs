//! Reading and running `.cases` files. `tests/conformance/README.md` gives the format.

use crate::expectation::Expectation;
use crate::{Folder, Output, Result, Trap, repository_files, site_port};

/// One small program, and the result that it must give.
pub struct Case {
    /// Its file and title, such as `language/match: a guard sees the binders`.
    pub name: String,
    sections: Vec<Section>,
}

/// A case that is set up and has not run.
pub struct Stage {
    /// Its files and variables.
    pub folder: Folder,
    /// Its command line.
    pub arguments: Vec<String>,
    /// Its standard input.
    pub input: String,
    status: i32,
    trap: Trap,
    sections: Vec<Section>,
}

impl Stage {
    /// Runs the command.
    pub fn run(&self) -> Result<Output> {
        self.folder.run_with_input(&self.arguments, &self.input)
    }
}

struct Section {
    kind: Kind,
    argument: String,
    body: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    File,
    Link,
    Env,
    Run,
    Stdin,
    Exit,
    Expect(Expectation),
    Origin,
}

impl Case {
    /// Every conformance case.
    pub fn all() -> Result<Vec<Self>> {
        let mut cases = Vec::new();
        for file in repository_files("tests/conformance", ".cases")? {
            cases.extend(Self::parse(file.path.trim_end_matches(".cases"), &file.text)?);
        }
        Ok(cases)
    }

    /// Reads the text of one `.cases` file.
    pub fn parse(file: &str, text: &str) -> Result<Vec<Self>> {
        let mut cases: Vec<Self> = Vec::new();
        for line in text.lines() {
            if let Some(title) = line.strip_prefix("=== ") {
                cases.push(Self { name: format!("{file}: {}", title.trim()), sections: vec![] });
            } else if let Some(header) = line.strip_prefix("--- ") {
                let (case, section) = (cases.last_mut().zip(Section::open(header)))
                    .ok_or_else(|| format!("{file}: unexpected section `{line}`"))?;
                case.sections.push(section);
            } else if let Some(section) = cases.last_mut().and_then(|it| it.sections.last_mut()) {
                section.body.extend([line, "\n"]);
            }
        }
        let checks = |section: &Section| matches!(section.kind, Kind::Exit | Kind::Expect(_));
        match cases.iter().find(|case| !case.sections.iter().any(checks)) {
            Some(case) => Err(format!("{} checks nothing", case.name).into()),
            None => Ok(cases),
        }
    }

    /// The path and text of each file that the case writes, with placeholders left in.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.sections.iter())
            .filter(|section| section.kind == Kind::File)
            .map(|section| (section.argument.as_str(), section.body.as_str()))
    }

    /// Those of its [`files`](Self::files) that are `.syn` files.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files().filter(|(path, _)| path.ends_with(".syn"))
    }

    /// The file that the case runs or tests, if that is to succeed.
    pub fn clean_program(&self) -> Option<&str> {
        let argument =
            |kind| self.sections.iter().find(|it| it.kind == kind).map(|it| &*it.argument);
        let mut words = argument(Kind::Run).unwrap_or("run main.syn").split(' ');
        let is_clean = matches!(words.next(), Some("run" | "test"))
            && argument(Kind::Exit).is_none_or(|status| status == "0");
        words.find(|word| is_clean && self.sources().any(|(path, _)| path == *word))
    }

    /// Sets the case up in a folder of its own.
    pub fn stage(&self) -> Result<Stage> {
        let mut folder = Folder::new()?;
        let trap = Trap::set()?;
        let placeholders = [
            ("@SITE@", site_port()?.to_string()),
            ("@TRAP@", trap.port().to_string()),
            ("@DIR@", folder.path().display().to_string()),
        ];
        let sections: Vec<_> = self.sections.iter().map(|it| it.filled(&placeholders)).collect();

        let mut command = "run main.syn";
        let mut input = String::new();
        let mut status = 0;
        for Section { kind, argument, body } in &sections {
            let halves = |at| argument.split_once(at).ok_or(format!("`{argument}` lacks `{at}`"));
            match kind {
                Kind::File => folder.write(argument, format!("{body}\n"))?,
                Kind::Link => {
                    let (path, target) = halves(" -> ")?;
                    folder.link(path, target)?;
                }
                Kind::Env => {
                    let (name, value) = halves("=")?;
                    folder.set_variable(name, value);
                }
                Kind::Run => command = argument,
                Kind::Stdin => input = format!("{body}\n"),
                Kind::Exit => status = argument.parse()?,
                Kind::Expect(_) | Kind::Origin => {}
            }
        }
        let arguments = shlex::split(command).ok_or("the command has an open quote")?;
        Ok(Stage { folder, arguments, input, status, trap, sections })
    }

    /// Runs the case, and describes each way in which the result is not the wanted one.
    pub fn faults(&self) -> Result<Vec<String>> {
        let stage = self.stage()?;
        let output = stage.run()?;
        let Stage { folder, status, trap, sections, .. } = stage;

        let mut faults = Vec::new();
        if trap.is_sprung() {
            faults.push("connected to the trap".to_owned());
        }
        if output.status != status {
            let got = output.status;
            let stderr = &output.stderr;
            faults.push(format!("exit {got}, wanted {status}; stderr:\n{stderr:.600}"));
        }
        for Section { kind, argument, body } in &sections {
            if let Kind::Expect(expectation) = kind {
                faults.extend(expectation.fault(argument, body, &output, &folder));
            }
        }
        Ok(faults)
    }
}

impl Section {
    fn open(header: &str) -> Option<Self> {
        let (name, argument) = match header.split_once(' ').unwrap_or((header, "")) {
            ("program", _) => ("file", "main.syn"),
            other => other,
        };
        let kind = match name {
            "file" => Kind::File,
            "link" => Kind::Link,
            "env" => Kind::Env,
            "run" => Kind::Run,
            "stdin" => Kind::Stdin,
            "exit" => Kind::Exit,
            "since" | "ours" => Kind::Origin,
            _ => Kind::Expect(Expectation::named(name)?),
        };
        Some(Self { kind, argument: argument.trim().to_owned(), body: String::new() })
    }

    fn filled(&self, placeholders: &[(&str, String)]) -> Self {
        let fill = |text: &str| {
            placeholders
                .iter()
                .fold(text.to_owned(), |text, (name, value)| text.replace(name, value))
        };
        let body = fill(self.body.trim_end_matches('\n'));
        Self { kind: self.kind, argument: fill(&self.argument), body }
    }
}
