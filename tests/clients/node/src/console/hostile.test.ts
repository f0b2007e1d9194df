// What a fooled model or a stranger writes stays text, wherever it is shown.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { inspect, launch, press } from "./browser.js";
import { Shop } from "./shop.js";

const HOSTILE = "<img src=x onerror=alert(1)><b id=planted>\u202egnp.exe\u200b";
const SHOWN = String.raw`<img src=x onerror=alert(1)><b id=planted>\u{202e}gnp.exe\u{200b}`;
const MEGABYTE = `${HOSTILE} https://evil.example/ ${"W".repeat(1_000_000)}`;
const TOOL = `intent: "Keeps a text. <b id=planted>"
require file.write("data/**")
export task keep(name, content)
    write_file("data/" + name, slice(content, 0, 3000))
    give content
`;

const shop = await Shop.open();
const browser = await launch();
const page = await browser.newPage();
shop.write("keep.syn", TOOL);
shop.edit("policy.toml", '"leave_note",', '"keep", "leave_note",');
await shop.approve();
await page.goto(await shop.link());
const site = new URL(page.url()).origin;
after(async () => {
  await browser.close();
  shop.close();
});

/** The hostile text must be shown at least so many times. */
async function assertStaysText(name: string, times: number) {
  const text = (await page.locator("main").textContent()) ?? "";
  assert.ok(text.split(SHOWN).length > times, `${name} lacks the text`);
  assert.doesNotMatch(text, /[\u202e\u200b]/);
  assert.equal(await page.locator("#planted, main img, a[href*=evil]").count(), 0);
  const height = await page.evaluate(() => document.documentElement.scrollHeight);
  assert.ok(height < 6000, `${name} is ${height} pixels high`);
  // This rule measures each line of a megabyte. The other tests hold the same colours to it.
  await inspect(page, name, { rules: { "color-contrast": { enabled: false } } });
}

test("in the arguments, a path, a diff and a result", async () => {
  const name = HOSTILE + "W".repeat(150);
  const id = await shop.largePlan("keep", { name, content: MEGABYTE }, { id: "c-ana" });
  await page.goto(`${site}/plans/${id}`);
  await press(page, "Commit");
  assert.match((await page.locator(".length").allInnerTexts()).join(), /1,000,\d+ characters/);
  await assertStaysText("hostile-plan", 5);
});

test("in the ctx", async () => {
  const id = await shop.largePlan(
    "keep",
    { name: "a", content: "" },
    { id: HOSTILE, name: MEGABYTE },
  );
  await page.goto(`${site}/plans/${id}`);
  await assertStaysText("hostile-ctx", 3);
});

test("in the inbox and the log", async () => {
  await page.goto(site);
  await assertStaysText("hostile-inbox", 1);
  await page.goto(`${site}/audit`);
  await page.locator("summary", { hasText: "committed by" }).click();
  await assertStaysText("hostile-audit", 2);
  await press(page, /in full/, "link");
  await assertStaysText("hostile-call", 1);
});

test("in a source, as one line or as very many", async () => {
  // A source may have a million bytes in all.
  shop.write("keep.syn", `${TOOL}-- ${MEGABYTE.slice(0, 990_000)}\n`);
  await page.goto(`${site}/tools`);
  await assertStaysText("hostile-review", 1);

  shop.write("keep.syn", `${TOOL}${`-- ${HOSTILE}\n`.repeat(15_000)}`);
  await page.goto(`${site}/tools`);
  await assertStaysText("hostile-lines", 15_000);
});
