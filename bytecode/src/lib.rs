//! What the Synsema compiler and runtime agree on: instructions, capabilities and builtins.
