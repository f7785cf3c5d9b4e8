// The page of `vouch serve`.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";

import { DARK_PHONE, MARKUP, assertUsable, crates, scratch, visit } from "./support.js";

/** @typedef {import("./support.js").Page} Page */

/**
 * @param {Page} page
 * @param {string} name
 * @param {string} content
 */
async function drop(page, name, content) {
  await page.getByRole("button", { name: "Try the sample" }).waitFor();
  const dataTransfer = await page.evaluateHandle(
    (file) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([file.content], file.name));
      return transfer;
    },
    { name, content },
  );
  await page.dispatchEvent("#drop", "drop", { dataTransfer });
}

/**
 * Asks by keyboard, and gives the finished turn.
 * @param {Page} page
 * @param {string} question
 */
async function ask(page, question) {
  await page.getByLabel("Your question").fill(question);
  await page.keyboard.press("Enter");
  const turn = page.locator(".turn:not([aria-busy])", { has: page.getByRole("heading", { name: question }) });
  await turn.waitFor();
  return turn;
}

/**
 * The text of the file that a button saves.
 * @param {import("playwright-core").Locator} button
 */
async function saved(button) {
  const [download] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  return readFileSync(await download.path(), "latin1");
}

test("from a dropped file to findings, questions, evidence and downloads", async (t) => {
  const { serve } = scratch(t);
  const first = await serve();
  const page = await visit(t, first.address);
  const finding = page.locator(".finding").first();
  const drawer = page.locator("#evidence");

  await t.test("findings appear unasked, beside the profile", async () => {
    await drop(page, "crates.csv", crates());
    assert.match(await finding.innerText(), /Plums.*50%/s);
    assert.ok(await finding.locator(".wide svg").isVisible());
    await page.locator("#about").getByText("revenue", { exact: true }).waitFor();
    assert.ok(await page.locator("#about .chip").count());
    await assertUsable(page);
  });

  await t.test("a figure shows its cell, and its query can be edited and run", async () => {
    await finding.getByRole("link", { name: "50%" }).first().click();
    assert.equal(Number(await drawer.locator(".cited").innerText()), 0.5);
    assert.match(await drawer.getByLabel("SQL").inputValue(), /FROM\s+"?crates/);
    await assertUsable(page);
    await drawer.getByLabel("SQL").fill("DELETE FROM crates");
    await page.keyboard.press("Control+Enter");
    assert.match(await drawer.getByRole("alert").innerText(), /refused/);
    await drawer.getByLabel("SQL").fill("SELECT count(*) AS n FROM crates");
    await drawer.getByRole("button", { name: "Run" }).click();
    await drawer.getByRole("cell", { name: "900" }).waitFor();
    await page.keyboard.press("Escape");
  });

  await t.test("a question is answered with a table that sorts, and is followed up", async () => {
    const answer = await ask(page, "How many rows are there by fruit?");
    const keys = (/** @type {typeof answer} */ turn) => turn.locator(".result td:first-child").allInnerTexts();
    await answer.getByRole("button", { name: "Fruit", exact: true }).click();
    assert.deepEqual(await keys(answer), ["Figs", "Pears", "Plums"]);
    await answer.getByRole("button", { name: "Fruit" }).click();
    assert.deepEqual(await keys(answer), ["Plums", "Pears", "Figs"]);
    assert.deepEqual((await keys(await ask(page, "by market instead"))).sort(), ["Harbour", "Uptown"]);
  });

  await t.test("a table, a chart and a report download", async () => {
    const turn = page.locator(".turn").last();
    assert.match(await saved(turn.getByRole("button", { name: "Download as CSV" })), /\nHarbour,450\n/);
    assert.match(await saved(turn.getByRole("button", { name: "Download the chart as SVG" })), /^<svg.*Uptown/s);
    const address = page.url();
    await page.getByRole("button", { name: "Write a report" }).click();
    assert.match(await saved(page.getByRole("button", { name: "Download the report" })), /^<!DOCTYPE html>.*Plums/s);
    await page.goto(address);
  });

  await t.test("the conversation and a rating survive a reload and a restart", async () => {
    await finding.getByRole("button", { name: "Useful", exact: true }).click();
    await finding.getByRole("button", { pressed: true }).waitFor();
    await page.reload();
    await finding.getByRole("button", { name: "Useful", pressed: true }).waitFor();
    const path = new URL(page.url()).pathname;
    await first.stop();
    await page.goto((await serve()).address.replace("/?", `${path}?`));
    await finding.waitFor();
    const titles = ["What stands out", "How many rows are there by fruit?", "by market instead"];
    assert.deepEqual(await page.locator(".turn h2").allInnerTexts(), titles);
    assert.match(await (await ask(page, "only for Figs")).innerText(), /150/);
  });

  await t.test("a run can be deleted", async () => {
    await page.getByRole("button", { name: "Earlier runs" }).click();
    await page.getByRole("button", { name: "Delete only for Figs" }).click();
    await assertUsable(page);
    await page.getByRole("button", { name: "Really delete" }).click();
    await page.locator("#home").waitFor();
    assert.doesNotMatch(await page.locator("#runs").innerText(), /only for Figs/);
  });
});

test("steps stream in, and a run can be stopped", async (t) => {
  const silentModel = createServer().listen(0, "127.0.0.1");
  t.after(() => silentModel.close().closeAllConnections());
  await once(silentModel, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (silentModel.address());
  const { serve, write } = scratch(t);
  const model = ["--model", "openai:silent", "--base-url", `http://127.0.0.1:${port}/v1`];
  const page = await visit(t, (await serve(write("crates.csv", crates()), ...model)).address);
  await page.getByRole("button", { name: "openai:silent" }).waitFor();
  await Promise.all([once(silentModel, "request"), page.getByRole("button", { name: "crates.csv" }).click()]);
  await page.locator(".turn[aria-busy] .steps li").first().waitFor();
  await page.getByRole("button", { name: "Stop" }).click();
  assert.match(await page.locator(".turn .notice").first().innerText(), /Stopped/);
  await page.getByRole("button", { name: "Ask", exact: true }).waitFor();
});

test("a bad file is explained, and an unclear date order is asked about", async (t) => {
  const page = await visit(t, (await scratch(t).serve()).address);
  await drop(page, "nothing.csv", "");
  assert.match(await page.locator("#home").getByRole("alert").innerText(), /nothing\.csv.*empty/);
  await assertUsable(page);

  const buffer = Buffer.from("day,visits\n01/02/2024,1\n03/04/2024,2\n07/02/2024,3\n");
  await page.locator("#file").setInputFiles({ name: "days.csv", mimeType: "text/csv", buffer });
  await page.getByRole("button", { name: "Day first" }).click();
  await page.locator("#about").getByText("2024-02-01 to 2024-04-03").waitFor();
});

test("markup in a cell, a header or a question stays text, on a dark phone too", async (t) => {
  const page = await visit(t, (await scratch(t).serve()).address, DARK_PHONE);
  await drop(page, "<b>.csv", crates({ fruit: MARKUP, header: "<u>fruit</u>" }));
  assert.ok((await page.locator(".finding").first().innerText()).includes(MARKUP));
  await page.locator("#about").getByText("<u>fruit</u>", { exact: true }).waitFor();
  await ask(page, `What about ${MARKUP} and <u>this</u>?`);
  await assertUsable(page);
  await page.getByRole("button", { name: "Earlier runs" }).click();
  await page.locator("#runs a").getByText(MARKUP).waitFor();
  assert.equal(await page.locator("b, u, img:not(.brand img)").count(), 0);
});
