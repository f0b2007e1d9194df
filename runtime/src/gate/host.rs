//! All that the embedding application decides about a run.

use std::collections::HashMap;
use std::env;
use std::io::{self, BufRead, Write};
use std::path::PathBuf;

use synsema_bytecode::capability::{
    Anchors, CapabilityError, FlowRules, Grant, RequestRules, parse_cap_set,
};

use super::{Audit, Confinement, Supervisor, postgres};

/// The cause and the remedy when a host's path starts with `~`, as one from a JSON file may.
pub(super) const UNEXPANDED_TILDE: &str = "no shell expanded the `~`; give the full path";

/// The surroundings of a run, and the limits that it sets on the program.
#[non_exhaustive]
pub struct Host {
    /// The absolute folder that relative paths start from.
    pub working_directory: PathBuf,
    /// Where `env` looks first. `HOME` comes from here too.
    pub variables: Variables,
    /// Where `env` looks next.
    pub env_file: EnvFile,
    /// The most that the program's `require` lines may ask for; `None` for no limit.
    pub ceiling: Option<Vec<Grant>>,
    /// What must also cover each use, as if the whole run were inside a `sandbox under`.
    pub caller_grants: Option<Vec<Grant>>,
    /// Which requests to granted hosts may be sent, and which of them change nothing.
    #[doc(hidden)]
    pub request_rules: RequestRules,
    /// Which reads and which ways out the supervisor hears of, so that it can keep private data in.
    #[doc(hidden)]
    pub flow_rules: FlowRules,
    /// Whether a PostgreSQL database that holds a toolbox's store is out of reach, whatever is granted.
    #[doc(hidden)]
    pub protects_stores: bool,
    /// Whether the program has a file system at all.
    pub profile: Profile,
    /// What the kernel holds the whole process to, from the start of the run.
    pub confinement: Confinement,
    /// What `args()` gives.
    pub args: Vec<String>,
    /// What becomes of what the program prints.
    pub output: Output,
    /// What `read_line` reads.
    pub stdin: Box<dyn BufRead>,
    /// Where `print` writes.
    pub stdout: Box<dyn Write>,
    /// Where `eprint`, `log` and warnings are written.
    pub stderr: Box<dyn Write>,
    /// Where each check is recorded.
    pub audit: Audit,
    /// Who hears what the program does, and makes its changes for it.
    pub supervisor: Option<Box<dyn Supervisor>>,
    /// What judges each result of a tool that was compiled for its tests.
    #[doc(hidden)]
    pub result_check: Option<Box<ResultCheck>>,
    /// Where a rehearsal's PostgreSQL statements go. With none, its tests must answer them.
    #[doc(hidden)]
    pub test_database: Option<postgres::Config>,
}

/// Is given a result as JSON, and says what is wrong with it.
pub(crate) type ResultCheck = dyn Fn(&str) -> Result<(), String>;

impl Host {
    /// A host that shares nothing with this process: no variables, no env file and no input, with
    /// its output captured.
    pub fn new(working_directory: impl Into<PathBuf>) -> Self {
        Self {
            working_directory: working_directory.into(),
            variables: Variables::Given(HashMap::new()),
            env_file: EnvFile::Off,
            ceiling: None,
            caller_grants: None,
            request_rules: RequestRules::default(),
            flow_rules: FlowRules::default(),
            protects_stores: false,
            profile: Profile::Native,
            confinement: Confinement::Off,
            args: Vec::new(),
            output: Output::Captured,
            stdin: Box::new(io::empty()),
            stdout: Box::new(io::sink()),
            stderr: Box::new(io::sink()),
            audit: Audit::default(),
            supervisor: None,
            result_check: None,
            test_database: None,
        }
    }

    /// A host with this process's working directory, variables and standard streams, and the env
    /// file that `SYNSEMA_ENV_FILE` chooses. It fails if the working directory is gone.
    pub fn from_process() -> io::Result<Self> {
        let env_file = match env::var_os("SYNSEMA_ENV_FILE") {
            None => EnvFile::Default,
            Some(path) if path.is_empty() => EnvFile::Off,
            Some(path) => EnvFile::Named(path.into()),
        };
        Ok(Self {
            variables: Variables::Process,
            env_file,
            output: Output::Streamed,
            stdin: Box::new(io::BufReader::new(io::stdin())),
            stdout: Box::new(io::stdout()),
            stderr: Box::new(io::stderr()),
            ..Self::new(env::current_dir()?)
        })
    }

    /// Sets the ceiling from a list such as `stdout,net=shop.example`, or `none`. Its paths are
    /// placed by the working directory and `HOME` as they are at this call.
    pub fn limit_to(&mut self, cap_set: &str) -> Result<(), CapabilityError> {
        self.ceiling = Some(parse_cap_set(cap_set, &self.anchors())?);
        Ok(())
    }

    /// What relative paths and `~` stand for on this host.
    pub fn anchors(&self) -> Anchors {
        let home = self.variables.get("HOME");
        Anchors::new(&self.working_directory.to_string_lossy(), home.as_deref())
    }

    /// Whether the ceiling lets a grant through. It passes whole or not at all.
    pub(super) fn admits(&self, grant: &Grant) -> bool {
        let Some(ceiling) = &self.ceiling else { return true };
        ceiling.iter().any(|allowed| allowed.covers_grant(grant))
    }
}

/// The variables of a run.
#[derive(Clone)]
#[non_exhaustive]
pub enum Variables {
    /// This process's environment.
    Process,
    /// These and no others.
    Given(HashMap<String, String>),
}

impl Variables {
    pub(super) fn get(&self, name: &str) -> Option<String> {
        match self {
            // The system would match `A=b` against the start of the entry `A=b=c`.
            Self::Process if name.contains('=') => None,
            Self::Process => env::var_os(name).map(|value| value.to_string_lossy().into_owned()),
            Self::Given(variables) => variables.get(name).cloned(),
        }
    }
}

/// Which file of `KEY=value` lines a run reads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EnvFile {
    /// `.env` in the working directory, if there is one.
    Default,
    /// This one, with a warning if it cannot be read.
    Named(PathBuf),
    /// None.
    Off,
}

/// Which builtins exist, whatever is granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Profile {
    /// All of them.
    Native,
    /// None that reaches files, commands or databases.
    Pure,
}

/// What becomes of what a program prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// Each line is written as it is printed.
    Streamed,
    /// `print`, `show` and `log` are kept for [`Gate::output`](super::Gate::output), and
    /// nothing is written to standard output.
    Captured,
    /// Only the runtime's warnings are written.
    Hidden,
}
