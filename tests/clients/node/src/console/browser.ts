// Chromium, and what is asked of every page in it.
//
// With `SCREENSHOTS=DIR`, each page that is inspected is also saved there, light and dark at each width.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

import axe from "axe-core";
import { chromium, type Browser, type Page } from "playwright-core";

const DESKTOP = { width: 1200, height: 800 };
const PHONE = { width: 360, height: 740 };
const LOOKS = [
  { name: "phone", viewport: PHONE, colorScheme: "dark" },
  { name: "desktop", viewport: DESKTOP, colorScheme: "light" },
] as const;

export function launch(): Promise<Browser> {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export function mainText(page: Page): Promise<string> {
  return page.locator("main").innerText();
}

/** Presses a button or follows a link, and waits for the page that it leads to. */
export async function press(page: Page, name: string | RegExp, role: "button" | "link" = "button") {
  const loaded = page.waitForEvent("load");
  await page.getByRole(role, { name, exact: true }).click();
  await loaded;
}

export function buttons(page: Page): Promise<string[]> {
  return page.locator("main button:visible").allInnerTexts();
}

/** Asserts that the page fits its window and has no serious fault, on a dark phone and a light desktop. */
export async function inspect(page: Page, name: string, options: axe.RunOptions = {}) {
  // The page's own policy would refuse a script tag.
  await page.evaluate(axe.source);
  for (const { name: look, viewport, colorScheme } of LOOKS) {
    await page.setViewportSize(viewport);
    for (const scheme of process.env.SCREENSHOTS ? (["light", "dark"] as const) : []) {
      await page.emulateMedia({ colorScheme: scheme });
      const path = `${process.env.SCREENSHOTS}/${name}-${look}-${scheme}.png`;
      await page.screenshot({ path, fullPage: true, caret: "initial" });
    }
    await page.emulateMedia({ colorScheme });
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    assert.equal(width, viewport.width, `${name} does not fit: ${look}`);

    const faults = await page.evaluate(async (chosen) => {
      const injected = (globalThis as unknown as { axe: typeof axe }).axe;
      const { violations } = await injected.run({
        ...chosen,
        preload: false,
        resultTypes: ["violations"],
      });
      const serious = violations.filter(
        ({ impact }) => impact === "serious" || impact === "critical",
      );
      return serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html.slice(0, 200)}`);
    }, options);
    assert.deepEqual(faults, [], `${name}: ${look}`);
  }
}
