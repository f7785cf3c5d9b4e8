// The binary, a real Chromium, and a scratch folder for each test.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";

import axe from "axe-core";
import { chromium } from "playwright-core";

/**
 * @typedef {import("node:test").TestContext} Test
 * @typedef {import("playwright-core").Page} Page
 */

export const MARKUP = "<img src=x onerror=alert(1)>";

const binary = resolve(process.env["VOUCH_BIN"] ?? assert.fail("Set VOUCH_BIN to the vouch binary."));
const executablePath = (process.env["PATH"] ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find(existsSync);
assert.ok(executablePath, "Install Chromium, and put it on PATH.");
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

/**
 * Crates of fruit, of which one kind is returned far more often.
 * @param {{fruit?: string, header?: string}} [names] Of that kind, and of its column.
 */
export function crates({ fruit = "Plums", header = "fruit" } = {}) {
  const rows = Array.from({ length: 900 }, (_, at) => {
    const [kind, market] = [at % 3, Math.floor(at / 3) % 2];
    const returned = Math.floor(at / 6) % 10 < (kind === 0 ? 5 : 1) ? "yes" : "no";
    return [[fruit, "Pears", "Figs"][kind], ["Harbour", "Uptown"][market], 20 + ((at * 7) % 11), returned].join(",");
  });
  return [`${header},market,revenue,returned`, ...rows].join("\n");
}

/** @param {Test} test */
export function scratch(test) {
  const folder = mkdtempSync(join(tmpdir(), "vouch-browser-"));
  const options = { cwd: folder, env: { HOME: folder, VOUCH_HOME: join(folder, "home") } };
  /** @type {(() => Promise<unknown>)[]} */
  const stops = [];
  test.after(async () => {
    await Promise.all(stops.map((stop) => stop()));
    rmSync(folder, { recursive: true });
  });
  return {
    folder,
    /** @type {(name: string, content: string) => string} */
    write: (name, content) => (writeFileSync(join(folder, name), content), join(folder, name)),
    /** @param {string[]} words */
    vouch: (...words) => execFileSync(binary, words, { ...options, stdio: "pipe" }),
    /** @param {string[]} words */
    async serve(...words) {
      const server = spawn(binary, ["serve", "--port", "0", ...words], options);
      const ended = once(server, "exit");
      const stop = () => (server.kill("SIGKILL"), ended);
      stops.push(stop);
      for await (const address of createInterface(server.stdout)) return { address, stop };
      return assert.fail(`vouch serve ended: ${server.stderr.read()}`);
    },
  };
}

/**
 * Opens an address. The test fails on a script error, a breach of the content policy, a dialog from `alert`, or a
 * request to anywhere else.
 * @param {Test} test
 * @param {string} address
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function visit(test, address, options) {
  const context = await browser.newContext(options);
  const page = await context.newPage();
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
  page.on("dialog", (dialog) => (faults.push(`alert: ${dialog.message()}`), dialog.dismiss()));
  page.on("request", (request) => {
    const url = new URL(request.url());
    if (url.hostname && url.hostname !== new URL(address).hostname) faults.push(`request to ${url}`);
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

/**
 * Fails on anything serious that axe finds, and on a page that is wider than its window.
 * @param {Page} page
 */
export async function assertUsable(page) {
  await page.evaluate(axe.source);
  /** @type {axe.AxeResults} */
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`),
    [],
  );
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "it scrolls sideways");
}

/** @type {import("playwright-core").BrowserContextOptions} */
export const DARK_PHONE = { viewport: { width: 360, height: 740 }, colorScheme: "dark" };
