// Saved HTML files.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { DARK_PHONE, MARKUP, assertUsable, crates, scratch, visit } from "./support.js";

/**
 * Saves what a command makes of a table, and gives the file's address.
 * @param {import("./support.js").Test} t
 * @param {string} table
 * @param {string} command
 * @param {string[]} words
 */
function saved(t, table, command, ...words) {
  const { folder, write, vouch } = scratch(t);
  vouch(command, write("crates.csv", table), ...words, "-o", "saved.html");
  return pathToFileURL(`${folder}/saved.html`).href;
}

test("a figure leads to its cell, beside its SQL", async (t) => {
  const page = await visit(t, saved(t, crates(), "report"));
  await page.locator(".finding").getByRole("link", { name: "50%" }).first().click();
  const cell = page.locator("td:target");
  assert.equal(Number(await cell.innerText()), 0.5);
  for (const part of [cell, page.locator(".evidence:has(td:target) .sql")]) {
    await part.waitFor();
    const top = (await part.boundingBox())?.y ?? -1;
    assert.ok(top >= 0 && top < 720, "it is in view");
  }
  const dangling = await page.$$eval("a[href^='#']", (links) =>
    links.map((link) => link.getAttribute("href") ?? "").filter((href) => !document.querySelector(href)),
  );
  assert.deepEqual(dangling, []);
});

test("markup in a cell or a header stays text", async (t) => {
  const page = await visit(t, saved(t, crates({ fruit: MARKUP, header: "<u>fruit</u>" }), "report"));
  assert.ok((await page.locator(".finding").first().innerText()).includes(MARKUP));
  assert.ok((await page.locator(".trail").textContent())?.includes("<u>fruit</u>"));
  assert.equal(await page.locator("img, u").count(), 0);
});

test("a chart gives values on hover, and its series switch off", async (t) => {
  const page = await visit(t, saved(t, crates(), "ask", "bar chart of total revenue by fruit and market"));
  const series = page.locator(".wide [data-series='0']");
  await series.first().locator("rect").hover();
  assert.match(await page.locator(".tip").innerText(), /: 3,7\d\d$/);
  await page.locator(".legend button").first().click();
  assert.equal(await series.filter({ visible: true }).count(), 0);
  assert.ok(await page.locator(".wide [data-series='1']").first().isVisible());
});

test("the sample's report is usable on a desktop and on a dark phone", async (t) => {
  const { folder, vouch } = scratch(t);
  vouch("report", "sample:shop", "-o", "saved.html");
  for (const options of [{}, DARK_PHONE]) {
    const page = await visit(t, pathToFileURL(`${folder}/saved.html`).href, options);
    await page.locator("a.figure").first().click();
    await assertUsable(page);
  }
});
