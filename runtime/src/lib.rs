//! The sandboxed virtual machine that runs Synsema bytecode.
