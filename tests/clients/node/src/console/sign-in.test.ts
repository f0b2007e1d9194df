// The console behind a real OpenID provider.

import assert from "node:assert/strict";
import { createHash, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { after, test } from "node:test";

import type { Page } from "playwright-core";

import { buttons, inspect, launch, mainText, press } from "./browser.js";
import { startProvider } from "./provider.js";
import { listen, Shop } from "./shop.js";

const probe = createServer();
const address = await listen(probe);
const site = `http://${address}`;
const { issuer, server } = await startProvider(site);
const shop = await Shop.open();
const browser = await launch();
const LEADS = '"lea@shop.example", "group:support-leads"';
shop.edit("policy.toml", 'mode = "ask"', `mode = "ask"\napprovers = [${LEADS}]`);
await shop.approve();
probe.close();
await shop.console(
  ...`--listen ${address} --url ${site} --issuer ${issuer} --client-id console`.split(" "),
  ..."--client-secret-env CLIENT_SECRET --api-client helpdesk".split(" "),
);
after(async () => {
  await browser.close();
  server.close();
  shop.close();
});

const refund = (cause: string, caller = "support") =>
  shop.plan("refund", { id: "P-101", cause, cents: 10 }, "c-ana", caller);
const ofSupport = await refund("from support");
const ofTill = await refund("from the till", "till");

async function visit(person: string, url: string): Promise<Page> {
  const page = await browser.newPage({ extraHTTPHeaders: { person } });
  await page.goto(url);
  return page;
}

/** Lea's access token for the console's URL, as another client would get it. */
async function token(client_id: string): Promise<string> {
  const code_verifier = randomUUID() + randomUUID();
  const common = { client_id, redirect_uri: `${issuer}/done`, resource: site };
  const query = new URLSearchParams({
    ...common,
    response_type: "code",
    scope: "plans",
    code_challenge: createHash("sha256").update(code_verifier).digest("base64url"),
    code_challenge_method: "S256",
  });
  const page = await visit("lea", `${issuer}/auth?${query}`);
  const code = new URL(page.url()).searchParams.get("code") ?? "";
  const body = new URLSearchParams({
    ...common,
    grant_type: "authorization_code",
    code,
    code_verifier,
  });
  return (await (await fetch(`${issuer}/token`, { method: "POST", body })).json()).access_token;
}

test("a lead sees only their callers' plans and calls", async () => {
  const page = await visit("lea", site);
  assert.match(await mainText(page), /from support/);
  assert.doesNotMatch(await mainText(page), /till/);
  await inspect(page, "lead-inbox");
  assert.equal((await page.goto(`${site}/plans/${ofTill}`))?.status(), 404);
  await page.goto(`${site}/audit`);
  assert.match(await mainText(page), /as support/);
  assert.doesNotMatch(await mainText(page), /till/);
  await press(page, "Sign out");
  assert.match(await mainText(page), /signed out/);
});

test("a stranger sees nothing, even with a lead's address unverified", async () => {
  const page = await visit("eve", site);
  assert.match(await mainText(page), /nothing for you here/);
  await inspect(page, "stranger");
  assert.equal((await page.goto(`${site}/plans/${ofSupport}`))?.status(), 404);
  for (const path of ["tools", "tools/refund", "reach", "audit"]) {
    assert.equal((await page.goto(`${site}/${path}`))?.status(), 403, path);
  }
});

test("of two leads who commit at once, one wins and the other is told", async () => {
  const url = `${site}/plans/${await refund("raced")}`;
  const pages = [await visit("lea", url), await visit("max", url)];
  await Promise.all(pages.map((page) => press(page, "Commit")));
  const texts = await Promise.all(pages.map(mainText));
  const told = texts.map((text) => /(lea@shop.example|max) has already committed/.test(text));
  assert.deepEqual(told.filter(Boolean), [true]);
  assert.equal(shop.payments.filter(({ body }) => body.includes("raced")).length, 1);
  await inspect(pages[told.indexOf(true)]!, "plan-lost");
});

test("an agent's token gets 401 from the JSON routes, and the application's is taken", async () => {
  const id = await refund("by JSON");
  for (const [client, status] of [
    ["agent", 401],
    ["helpdesk", 200],
  ] as const) {
    const headers = { authorization: `Bearer ${await token(client)}` };
    assert.equal((await fetch(`${site}/api/plans`, { headers })).status, status);
    const commit = await fetch(`${site}/api/plans/${id}/commit`, { method: "POST", headers });
    assert.equal(commit.status, status);
  }
  assert.equal((await shop.json("plans", id)).actor, "lea@shop.example");
});

test("a customer decides their own plan only once `self` is approved", async () => {
  const page = await visit("c-ana", `${site}/plans/${ofSupport}`);
  assert.match(await mainText(page), /Nothing is here/);

  shop.edit("policy.toml", LEADS, `${LEADS}, "self"`);
  assert.equal((await page.reload())?.status(), 404);
  const lead = await visit("lea", `${site}/tools`);
  assert.match(await mainText(lead), /gains the approvers self[^]*tools approve --sign/);
  assert.deepEqual(await buttons(lead), []);
  await inspect(lead, "lead-review");

  await shop.approve();
  await page.reload();
  await inspect(page, "plan-own");
  await press(page, "Commit");
  assert.equal((await shop.json("plans", ofSupport)).actor, "c-ana");
});
