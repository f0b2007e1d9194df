// Tests an installed launcher, whose path is in SYNSEMA_LAUNCHER. scripts/try-packages runs this, in a scratch folder.
"use strict";

const assert = require("node:assert/strict");
const { spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const { writeFileSync } = require("node:fs");
const { test } = require("node:test");

const launcher = process.env.SYNSEMA_LAUNCHER;

function run(args, input = "") {
  return spawnSync(launcher, args, { input, encoding: "utf8" });
}

test("standard input and output reach the binary", () => {
  const result = run(["fmt", "-"], "let  a  be 1\n");
  assert.deepEqual([result.status, result.stdout, result.stderr], [0, "let a be 1\n", ""]);
});

test("a failure keeps its message and its exit status", () => {
  writeFileSync("it's $broken.syn", 'raise "no bread"\n');
  const result = run(["run", "it's $broken.syn"]);
  assert.equal(result.status, 1);
  assert.match(result.stderr, /no bread/);
  assert.equal(run(["--no-such-flag"]).status, 2);
});

for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"]) {
  test(`${signal} ends the binary, and then the launcher`, async () => {
    writeFileSync("wait.syn", 'require time\nprint("ready")\nsleep(20)\nprint("survived")\n');
    const child = spawn(launcher, ["run", "wait.syn"]);
    let output = "";
    child.stdout.on("data", (data) => (output += data));
    await once(child.stdout, "data");

    child.kill(signal);

    // The pipes close only when the binary has ended too.
    assert.deepEqual(await once(child, "close"), [null, signal]);
    assert.equal(output, "ready\n");
  });
}
