// A copy of the bakery in a scratch folder, its payment service, and the processes that serve it.

import { execFile, spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { createHash, createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";

const BAKERY = new URL("../../../../../examples/bakery/.lampson/tools", import.meta.url);
const SIGNING_SECRET = "whsec_example";
const SIGNED_URL = "https://shop.example/tools";
export const CLIENT_SECRET = "s3cret: with + signs";

/** Gives the address at which the server now listens. */
export async function listen(server: Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function lineWith(stream: Readable, pattern: RegExp): Promise<string> {
  for await (const line of createInterface(stream)) {
    const found = pattern.exec(line);
    if (found) {
      return found[0];
    }
  }
  throw new Error(`no line matched ${pattern}`);
}

export class Shop {
  /** What the payment service has been sent. */
  readonly payments: { key: string; body: string }[] = [];
  private readonly root = mkdtempSync(join(tmpdir(), "console-"));
  private readonly children: ChildProcessWithoutNullStreams[] = [];
  private signedAddress?: Promise<string>;
  private readonly env = {
    PATH: process.env.PATH,
    SYNSEMA_STATE_DIR: join(this.root, "state"),
    SIGNING_SECRET,
    CLIENT_SECRET,
  };
  /** It declines a refund whose cause is `declined`. */
  private readonly service = createServer(async (request, response) => {
    const body = await text(request);
    if (request.method === "POST") {
      this.payments.push({ key: String(request.headers["idempotency-key"]), body });
    }
    response.writeHead(body.includes("declined") ? 502 : 200, {
      "content-type": "application/json",
    });
    response.end(request.method === "POST" ? '{"id": "R-1"}' : "[]");
  });

  static async open(): Promise<Shop> {
    const shop = new Shop();
    cpSync(BAKERY, shop.path(""), { recursive: true });
    const address = await listen(shop.service);
    shop.edit("refund.syn", "127.0.0.1:8750", address);
    return shop;
  }

  close(): void {
    this.children.forEach((child) => child.kill("SIGKILL"));
    this.service.close();
    rmSync(this.root, { recursive: true, maxRetries: 3 });
  }

  path(file: string): string {
    return join(this.root, "tools", file);
  }

  read(file: string): string {
    return readFileSync(this.path(file), "utf8");
  }

  write(file: string, content: string): void {
    writeFileSync(this.path(file), content);
  }

  edit(file: string, from: string, to: string): void {
    this.write(file, this.read(file).replaceAll(from, to));
  }

  /** What a `tools` command prints with `--json`, whatever its exit status. */
  json(...words: string[]): Promise<any> {
    const command = ["tools", "--dir", this.path(""), "--json", ...words];
    const options = { env: this.env, maxBuffer: 64 << 20 };
    return new Promise((resolve, reject) => {
      execFile("synsema", command, options, (fault, stdout) =>
        stdout ? resolve(JSON.parse(stdout)) : reject(fault),
      );
    });
  }

  async approve(): Promise<void> {
    await this.json("approve", "--expect", (await this.json("status")).digest);
  }

  /** Calls a tool for a user, and gives the id of its plan. */
  async plan(tool: string, args: object, user = "c-ana", caller = "support"): Promise<string> {
    const ctx = JSON.stringify({ from: { id: user } });
    const flags = ["--as", caller, "--ctx", ctx, "--args", JSON.stringify(args)];
    const report = await this.json("call", tool, "--preview", ...flags);
    if (!report.plan) {
      throw new Error(`no plan was made: ${report.error}`);
    }
    return report.plan;
  }

  /** The same by a signed call, since no command line holds a megabyte. */
  async largePlan(tool: string, args: object, from: object): Promise<string> {
    const flags = ["--url", SIGNED_URL, "--secret-env", "SIGNING_SECRET", "--as", "support"];
    this.signedAddress ??= lineWith(
      this.start("serve", "--http", "127.0.0.1:0", ...flags).stderr,
      /127\.0\.0\.1:\d+/,
    );
    const body = JSON.stringify({ call_id: randomUUID(), name: tool, args, ctx: { from } });
    const request = { method: "POST", headers: sign(body), body };
    const answer = await (await fetch(`http://${await this.signedAddress}/`, request)).text();
    const id = /plan ([0-9a-f]{12})/.exec(answer)?.[1];
    if (!id) {
      throw new Error(`no plan was made: ${answer.slice(0, 300)}`);
    }
    return id;
  }

  /** What Ana's agent is told of a plan over MCP. */
  planStatus(id: string): Promise<string> {
    const server = this.start("serve", "--as", "support", "--ctx", '{"from": {"id": "c-ana"}}');
    const clientInfo = { name: "test", version: "1" };
    const hello = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo };
    for (const message of [
      { id: 1, method: "initialize", params: hello },
      { method: "notifications/initialized" },
      { id: 2, method: "tools/call", params: { name: "plan_status", arguments: { id } } },
    ]) {
      server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    }
    return lineWith(server.stdout, /"id":2.*/);
  }

  /** Starts a console on loopback, and gives its link. */
  link(): Promise<string> {
    return lineWith(this.start("console").stdout, /http:\S+/);
  }

  /** Starts a console at which people sign in. */
  async console(...flags: string[]): Promise<void> {
    await lineWith(this.start("console", ...flags).stderr, /listening on/);
  }

  private start(...words: string[]): ChildProcessWithoutNullStreams {
    const child = spawn("synsema", ["tools", "--dir", this.path(""), ...words], { env: this.env });
    this.children.push(child);
    return child;
  }
}

function sign(body: string): Record<string, string> {
  const digest = `sha-256=:${createHash("sha256").update(body).digest("base64")}:`;
  const created = Math.floor(Date.now() / 1000);
  const parameters = `("@method" "@target-uri" "content-digest");created=${created};keyid="k1";alg="hmac-sha256"`;
  const base = [
    '"@method": POST',
    `"@target-uri": ${SIGNED_URL}`,
    `"content-digest": ${digest}`,
    `"@signature-params": ${parameters}`,
  ].join("\n");
  const signature = createHmac("sha256", SIGNING_SECRET).update(base).digest("base64");
  return {
    "content-digest": digest,
    "signature-input": `sig1=${parameters}`,
    signature: `sig1=:${signature}:`,
  };
}
