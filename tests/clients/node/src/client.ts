// Uses a server as two people through the official TypeScript client, while the provider changes
// its key. The arguments are the server's URL, the issuer's, and the version of the protocol.

import assert from "node:assert/strict";

import {
  Client,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";

import { Login } from "./login.js";
import { people, type Person } from "./people.js";

const [url = "", issuer = "", version = ""] = process.argv.slice(2);

interface User {
  person: Person;
  login: Login;
  client: Client;
}

/** The client is given only the server's URL, and learns the rest from the refusal. */
async function signIn(person: Person): Promise<User> {
  const login = new Login(person.id);
  const newTransport = () =>
    new StreamableHTTPClientTransport(new URL(url), { authProvider: login });
  const mode = version === "2025-11-25" ? "legacy" : "auto";
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });

  const refused = newTransport();
  await assert.rejects(client.connect(refused), UnauthorizedError);
  assert(login.callback);
  await refused.finishAuth(login.callback);

  await client.connect(newTransport());
  assert.equal(client.getNegotiatedProtocolVersion(), version);
  return { person, login, client };
}

async function signInAll(): Promise<User[]> {
  const users = [];
  for (const person of people) {
    users.push(await signIn(person));
  }
  return users;
}

async function check({ person, client }: User) {
  const { tools } = await client.listTools();
  const names = tools.map((tool) => tool.name);
  assert.deepEqual(names, [...person.tools, "permissions"]);

  const [block] = (await client.callTool({ name: "whoami" })).content;
  assert(block?.type === "text");
  assert.deepEqual(JSON.parse(block.text), { id: person.id, ...person.claims });

  const takings = await client.callTool({ name: "takings" });
  assert.equal(Boolean(takings.isError), !person.tools.includes("takings"));
}

function algorithm({ login }: User): string {
  const [header = ""] = login.tokens()?.access_token.split(".") ?? [];
  return JSON.parse(Buffer.from(header, "base64url").toString()).alg;
}

const early = await signInAll();
await Promise.all(early.map(check));
assert.deepEqual(early.map(algorithm), ["RS256", "RS256"]);

assert((await fetch(`${issuer}/change-key`, { method: "POST" })).ok);
const late = await signInAll();
await Promise.all(late.map(check));

// The server has now dropped the old key, so the early clients must renew their tokens to go on.
await Promise.all(early.map(check));
assert.deepEqual(early.map(algorithm), ["ES256", "ES256"]);

await Promise.all([...early, ...late].map((user) => user.client.close()));
