#!/usr/bin/env node
// Runs the binary from this platform's package, and passes on its streams, its signals and the way that it ended.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { name, optionalDependencies } = require("./package.json");

const FORWARDED_SIGNALS = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2"];

function fail(message) {
  console.error(`synsema: ${message}`);
  // What a shell answers for a command that it cannot find. The binary gives its own meanings to 1 and 2.
  process.exit(127);
}

function findBinary() {
  const platform = `${process.platform}-${process.arch}`;
  const platformPackage = `${name}-${platform}`;
  if (!Object.hasOwn(optionalDependencies, platformPackage)) {
    fail(`there is no binary for ${platform}. There are binaries for Linux and macOS; on Windows, use WSL`);
  }
  try {
    return require.resolve(`${platformPackage}/synsema`);
  } catch {
    return fail(`the package ${platformPackage} is missing. Install ${name} again, with its optional dependencies`);
  }
}

function endLikeChild(status, signal) {
  if (signal === null) {
    process.exit(status);
  }
  // Node.js ignores SIGPIPE. For such a signal, the status is the one that a shell would report.
  process.exitCode = 128 + constants.signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
}

// Listening comes first, so that no signal can end the launcher and leave the child running.
for (const signal of FORWARDED_SIGNALS) {
  process.on(signal, () => child.kill(signal));
}
const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(error.message));
child.on("exit", endLikeChild);
