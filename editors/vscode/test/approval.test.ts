import assert from "node:assert/strict";
import { test } from "node:test";

import { describe } from "../src/approval";

const tool = { name: "ping", hash: "ab12", state: "new" };

test("an approval lists the hash, the digest and each grant", () => {
  assert.equal(
    describe({ ...tool, digest: "cd34", ceiling: ["net(status.example)", "random"] }),
    "Hash: ab12\nToolbox digest: cd34\nCan touch:\n  net(status.example)\n  random",
  );
});

test("a tool with no toolbox and no grants has no digest and touches nothing", () => {
  assert.equal(describe({ ...tool, digest: null, ceiling: [] }), "Hash: ab12\nCan touch: nothing");
});
