//! The kinds of thing that a program can ask for.

use serde::{Deserialize, Serialize};

/// What follows `require`, without its scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each variant is the name that programs write")]
pub enum Capability {
    Net,
    File,
    FileRead,
    FileWrite,
    Env,
    Secret,
    Reveal,
    Exec,
    Db,
    Spend,
    Time,
    Random,
    Stdout,
    Stdin,
    Llm,
    Judge,
    Serve,
    Sign,
    Wallet,
    Memory,
    SandboxRun,
    Attest,
    Declassify,
}
