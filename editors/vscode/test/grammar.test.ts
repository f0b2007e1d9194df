// Tokenises programs with VS Code's own engine. `UPDATE_SNAPSHOTS=1 npm test` writes the snapshots again.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";

import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { type IGrammar, INITIAL, type IToken, parseRawGrammar, Registry } from "vscode-textmate";

const GRAMMAR = "syntaxes/synsema.tmLanguage.json";

async function loadGrammar(): Promise<IGrammar> {
  await loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new Registry({
    onigLib: Promise.resolve({ createOnigScanner, createOnigString }),
    loadGrammar: () => Promise.resolve(parseRawGrammar(readFileSync(GRAMMAR, "utf8"), GRAMMAR)),
  });
  const grammar = await registry.loadGrammar("source.synsema");
  assert(grammar);
  return grammar;
}

/** The innermost scope, leaving out that of the whole file. */
function scopeOf(token: IToken | undefined): string | undefined {
  return token?.scopes.slice(1).at(-1)?.replace(".synsema", "");
}

/** Writes each run of tokens that share a scope as `‹scope text›`. */
function highlight(grammar: IGrammar, source: string): string {
  let state = INITIAL;
  const lines = source.split(/\r?\n/).map((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    const runs = tokens.filter(
      (token, index) => scopeOf(token) !== scopeOf(tokens[index - 1]) || index === 0,
    );
    const pieces = runs.map((token, index) => {
      const text = line.slice(token.startIndex, runs[index + 1]?.startIndex);
      const scope = scopeOf(token);
      return scope && text ? `‹${scope} ${text}›` : text;
    });
    return pieces.join("");
  });
  assert.equal(state.depth, 1, "a string is still open at the end of the file");
  return lines.join("\n");
}

function programsUnder(folder: string): string[] {
  const paths = readdirSync(folder, { encoding: "utf8", recursive: true });
  const programs = paths.filter((path) => path.endsWith(".syn"));
  assert.notEqual(programs.length, 0);
  return programs.map((path) => join(folder, path));
}

const grammar = loadGrammar();

for (const program of ["../../examples/bakery", "test"].flatMap(programsUnder)) {
  test(`${basename(program)} is highlighted as in its snapshot`, async () => {
    const highlighted = highlight(await grammar, readFileSync(program, "utf8"));
    const snapshot = `test/snapshots/${basename(program, ".syn")}.txt`;
    if (process.env.UPDATE_SNAPSHOTS) {
      writeFileSync(snapshot, highlighted);
    }
    assert.equal(highlighted, readFileSync(snapshot, "utf8"));
  });
}

test("an unfinished string ends with its line", async () => {
  const lines = highlight(await grammar, 'print("half\\\nrequire net').split("\n");
  assert.equal(lines[1], "‹keyword.other require› ‹support.type.capability net›");
});
