// The console on loopback, from its link to the audit log. The tests follow on from each other.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import { after, test } from "node:test";

import { buttons, inspect, launch, mainText, press } from "./browser.js";
import { listen, Shop } from "./shop.js";

const shop = await Shop.open();
const browser = await launch();
const page = await browser.newPage();
const link = await shop.link();
const site = new URL(link).origin;
after(async () => {
  await browser.close();
  shop.close();
});

const refund = (cause: string, cents = 380) => shop.plan("refund", { id: "P-101", cause, cents });
const state = async (id: string) => (await shop.json("plans", id)).state;

test("the link lets one browser in, once", async () => {
  await page.goto(link);
  assert.match(await mainText(page), /Every tool is stopped[^]*Nothing is waiting/);
  await inspect(page, "inbox-empty");

  const other = await browser.newPage();
  assert.equal((await other.goto(link))?.status(), 403);
  await inspect(other, "link-used");
  assert.equal((await other.goto(site))?.status(), 401);
  await other.close();
});

test("a widened tool is approved, but not one that is edited while its review is open", async () => {
  await shop.approve();
  const grant = 'require net("tracking.post.example")';
  shop.edit("track_parcel.syn", grant, `${grant}\nrequire net("maps.example")`);
  await page.goto(`${site}/reach`);
  await inspect(page, "reach-widened");
  await page.goto(`${site}/tools`);
  assert.match(
    await mainText(page),
    /WIDENED[^]*gains net\(maps.example\)[^]*require net\("maps.example"\)[^]*Approve/,
  );
  await inspect(page, "tools-review");

  shop.edit("track_parcel.syn", "maps.example", "other.example");
  await press(page, "Approve");
  assert.match(await mainText(page), /Nothing was approved[^]*other.example/);
  assert.equal((await shop.json("status")).ready, false);

  await press(page, "Approve");
  assert.equal((await shop.json("status")).ready, true);
  await inspect(page, "tools");
  await press(page, "leave_note", "link");
  assert.match(await mainText(page), /Leaves a note[^]*maxLength[^]*export task leave_note/);
  await inspect(page, "tool");
});

test("a new plan appears by itself, and its commit sends what was shown", async () => {
  await page.goto(site);
  await refund("burnt");
  await shop.plan("leave_note", { id: "P-102", note: "Leave it in the shed." });
  await shop.plan("leave_note", { id: "P-103", note: "Ring twice." }, "c-ben");
  await page.getByText("Ring twice.").waitFor();
  await inspect(page, "inbox");

  await press(page, /burnt/, "link");
  await inspect(page, "plan-step");
  const shown = await mainText(page);
  await press(page, "Commit");
  assert.equal(shop.payments.length, 1);
  const { key, body } = shop.payments[0]!;
  assert.ok(shown.includes(`idempotency-key: ${key}`));
  assert.deepEqual(JSON.parse(body), JSON.parse(/\nbody\n(\{[^}]*\})/.exec(shown)![1]!));
  assert.match(await mainText(page), /committed[^]*uid:\d+[^]*R-1/);
  assert.deepEqual(await buttons(page), []);
  await inspect(page, "plan-committed");
});

test("the agent is told the reason for a rejection", async () => {
  const id = await refund("dry");
  await page.goto(`${site}/plans/${id}`);
  await page.getByLabel("Reason").fill("The loaves were fine.");
  await press(page, "Reject");
  assert.match(await shop.planStatus(id), /rejected.*The loaves were fine\./);
});

test("a write is committed and undone, and one that it overtook is stale meanwhile", async () => {
  const notes = shop.read("data/notes.jsonl");
  await page.goto(site);
  await press(page, /shed/, "link");
  await press(page, "Commit");
  assert.match(shop.read("data/notes.jsonl"), /shed/);
  await inspect(page, "plan-undoable");
  await press(page, "Undo");
  assert.equal(shop.read("data/notes.jsonl"), notes);

  shop.edit("data/orders.json", "on the van", "delivered");
  await page.goto(site);
  await press(page, /Ring twice/, "link");
  assert.match(await mainText(page), /stale[^]*orders.json` has changed/);
  assert.deepEqual(await buttons(page), ["Reject"]);
  await inspect(page, "plan-stale");
});

test("a commit that fails says so", async () => {
  await page.goto(`${site}/plans/${await refund("declined")}`);
  await press(page, "Commit");
  assert.match(await mainText(page), /failed[^]*did not confirm the refund/);
  await inspect(page, "plan-failed");
  await page.goto(`${site}/?state=decided&from=c-ana`);
  await inspect(page, "inbox-decided");
});

test("the audit page names the actor, and the chain verifies", async () => {
  await page.goto(`${site}/audit`);
  await page.getByText("The log is intact").waitFor();
  for (const verb of ["approved", "committed", "rejected", "undone"]) {
    assert.ok((await mainText(page)).includes(`${verb} by uid:${process.getuid?.()}`), verb);
  }
  await page.locator("summary", { hasText: "rejected by" }).click();
  assert.match(await mainText(page), /The loaves were fine/);
  await inspect(page, "audit");
});

test("a plan can be decided by keyboard alone, and with scripts off", async () => {
  const storageState = await page.context().storageState();
  const plain = await browser.newPage({ storageState, javaScriptEnabled: false });
  const id = await refund("late", 100);
  await plain.goto(site);
  for (const target of ["late", "Commit"]) {
    for (
      let presses = 0;
      !(await plain.locator(":focus", { hasText: target }).count());
      presses++
    ) {
      assert.ok(presses < 20, `${target} was not reached`);
      await plain.keyboard.press("Tab");
    }
    await Promise.all([plain.waitForEvent("load"), plain.keyboard.press("Enter")]);
  }
  assert.equal(await state(id), "committed");
  await plain.close();
});

test("a form on another site is refused, and so is another name for the host", async (context) => {
  const id = await refund("forged", 1);
  await page.goto(`${site}/plans/${id}`);
  // Another port of this host is sent the cookie, and this one even has the token.
  const token = await page.locator("[name=token]").first().inputValue();
  const forger = createServer((_request, response) => {
    response.setHeader("content-type", "text/html");
    response.end(`<form method="post" action="${site}/plans/${id}/commit">
      <input name="token" value="${token}"><button>Win</button></form>`);
  });
  context.after(() => forger.close());
  await page.goto(`http://${await listen(forger)}`);
  await press(page, "Win");
  assert.match(await mainText(page), /did not come from this console/);
  assert.equal(await state(id), "pending");

  assert.equal((await page.goto(site.replace("127.0.0.1", "localhost")))?.status(), 403);
  assert.equal((await page.goto(site))?.status(), 200);
});

test("no two labels of the drawing overlap with 40 tools", async () => {
  const names = Array.from({ length: 34 }, (_, index) => `shop_tool_${index}`);
  for (const [index, name] of names.entries()) {
    const host = `${["crm", "stock", "mail", "pay", "maps", "rota"][index % 6]}.shop.example`;
    const file = `data/ledger-${index % 12}.json`;
    const send = index % 4 ? `http_get("https://${host}/")` : `http_post("https://${host}/", "")`;
    const header = `intent: "Helps."\nrequire net("${host}")\nrequire file.read("${file}")`;
    shop.write(
      `${name}.syn`,
      `${header}\nexport task ${name}()\n    give [${send}, read_file("${file}")]\n`,
    );
  }
  const caller = (name: string, step: number) =>
    `[callers.${name}]\ntools = ${JSON.stringify(names.filter((_, index) => index % step === 0))}\n`;
  shop.write("policy.toml", shop.read("policy.toml") + caller("office", 1) + caller("driver", 3));
  await shop.approve();

  await page.goto(`${site}/reach`);
  assert.equal(await page.locator(".drawing .tool").count(), 40);
  const overlapping = await page.locator(".drawing text").evaluateAll((labels) => {
    const boxes = labels.map((label) => label.getBoundingClientRect());
    const meet = (one: DOMRect, other: DOMRect) =>
      one.left < other.right &&
      other.left < one.right &&
      one.top < other.bottom &&
      other.top < one.bottom;
    return boxes.filter(
      (box) => box.height < 11 || boxes.some((other) => other !== box && meet(box, other)),
    ).length;
  });
  assert.equal(overlapping, 0);
  await inspect(page, "reach-40");
});
