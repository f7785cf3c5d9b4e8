// The drawer that shows a figure's cell below its query, which can be edited and run.

import * as api from "./api.js";
import { byId, fromServer, make, trouble } from "./dom.js";
import { addDownloads } from "./turn.js";

const dialog = byId("evidence", HTMLDialogElement);
const editor = byId("editor", HTMLFormElement);
const sql = byId("sql", HTMLTextAreaElement);
const facts = byId("evidence-facts", HTMLElement);
const result = byId("evidence-result", HTMLElement);

/** @type {api.Data | null} */
let data = null;
let running = new AbortController();

/**
 * @param {Element} target A cell, or a whole piece of evidence, in a run's trail.
 * @param {api.Data | null} source What its query can be run on.
 */
export function showEvidence(target, source) {
  const exhibit = target.closest(".exhibit");
  const copy = target.closest(".evidence")?.cloneNode(true);
  if (!exhibit || !(copy instanceof Element)) return;
  const text = (/** @type {string} */ selector) => exhibit.querySelector(selector)?.textContent ?? "";
  byId("evidence-title", HTMLElement).textContent = text(".purpose");
  facts.textContent = `${text(".id")} · ${text(".facts")}`;
  const cell = copy.querySelector(`td[id="${target.id}"]`);
  cell?.classList.add("cited");
  [copy, ...copy.querySelectorAll("[id]")].forEach((element) => element.removeAttribute("id"));

  data = source;
  const query = source && copy.querySelector(".sql");
  editor.hidden = !query;
  sql.value = query?.textContent ?? "";
  sql.rows = Math.min(sql.value.split("\n").length + 1, 20);
  query?.remove();
  result.replaceChildren(copy);
  dialog.showModal();
  cell?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

async function runQuery() {
  if (!data) return;
  running.abort();
  const { signal } = (running = new AbortController());
  facts.textContent = "Your own query";
  result.replaceChildren(make("p", { class: "working" }, "Running. Closing this stops it."));
  try {
    const { run, html } = await api.run(data, { command: "sql", sql: sql.value }, signal);
    result.replaceChildren(fromServer(html));
    result.querySelector(".trail")?.remove();
    addDownloads(result, run.id);
  } catch (error) {
    if (!signal.aborted) result.replaceChildren(trouble(error));
  }
}

editor.addEventListener("submit", (event) => {
  event.preventDefault();
  void runQuery();
});
sql.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) editor.requestSubmit();
});
dialog.addEventListener("close", () => running.abort());
