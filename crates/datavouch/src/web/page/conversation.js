// The runs on one source, one below the other, beside its profile.

import * as api from "./api.js";
import { byId, fromServer, make, toast } from "./dom.js";
import { showEvidence } from "./evidence.js";
import { around } from "./run.js";
import { Turn, offerQuestions, titleOf } from "./turn.js";

/** How far back a conversation is shown when its address is opened. */
const MOST_RESUMED = 20;

const workspace = byId("workspace", HTMLElement);
const thread = byId("thread", HTMLElement);
const about = byId("about", HTMLElement);
const composer = byId("composer", HTMLFormElement);
const question = byId("question", HTMLInputElement);
const stopButton = byId("stop", HTMLButtonElement);
const reportButton = byId("write-report", HTMLButtonElement);

/**
 * @typedef {object} Conversation
 * @property {api.Data | null} data None when the server does not offer the source.
 * @property {api.Run[]} runs
 * @property {string | null} job The job that is at work.
 * @property {boolean} isProfiled
 * @property {AbortController} leaving Stops its work when the reader leaves it.
 */

/** @returns {Conversation} */
const empty = () => ({ data: null, runs: [], job: null, isProfiled: false, leaving: new AbortController() });
let current = empty();

export function close() {
  current.leaving.abort();
  current = empty();
  workspace.hidden = true;
  thread.replaceChildren();
  about.replaceChildren();
  setBusy(false);
}

/** @param {string} id */
export const holds = (id) => current.runs.some((run) => run.id === id);

/**
 * @param {string} name
 * @param {api.Data | null} data
 */
function enter(name, data) {
  close();
  current.data = data;
  document.title = `${name} · vouch`;
  byId("source-name", HTMLElement).textContent = name;
  byId("read-only", HTMLElement).hidden = data !== null;
  composer.hidden = reportButton.hidden = about.hidden = data === null;
  workspace.hidden = false;
  byId("source-name", HTMLElement).focus();
}

/**
 * Explores a source.
 * @param {api.Source} source
 * @returns {Promise<api.Fault | undefined>} Why it cannot be read, if it cannot.
 */
export async function begin(source) {
  enter(source.name, { source, dates: null });
  const error = await perform({ command: "explore" });
  return error instanceof api.Fault && error.code === "bad_source" ? error : undefined;
}

/**
 * Shows a stored run below those that it followed.
 * @param {string} id
 */
export async function resume(id) {
  const last = await api.show(id);
  const chain = [last];
  for (let earlier = last.run.follows; earlier && chain.length < MOST_RESUMED;) {
    const shown = await api.show(earlier).catch(() => null);
    if (shown) chain.unshift(shown);
    earlier = shown?.run.follows ?? null;
  }
  enter(last.source?.name ?? "An earlier run", last.source && { source: last.source, dates: last.run.dates });
  for (const shown of chain) {
    const turn = new Turn(titleOf(shown.run));
    thread.append(turn.element);
    finish(turn, shown);
  }
  if (chain.length > 1) thread.lastElementChild?.scrollIntoView();
  await showProfile();
}

/**
 * @param {Turn} turn
 * @param {api.Shown} shown
 */
function finish(turn, shown) {
  turn.finish(shown, ask);
  turn.dropNotes(current.runs.flatMap((run) => run.notes));
  current.runs.push(shown.run);
}

/** @param {boolean} isBusy */
function setBusy(isBusy) {
  if (!isBusy && document.activeElement === stopButton) question.focus();
  stopButton.hidden = !isBusy;
  byId("ask", HTMLButtonElement).hidden = reportButton.disabled = isBusy;
}

/**
 * Adds a turn, and runs it.
 * @param {api.Task} task
 * @returns {Promise<unknown>} Its error, if it failed.
 */
async function perform(task) {
  const here = current;
  if (!here.data) return;
  if (!stopButton.hidden) return toast("Wait for the answer above, or stop it.");
  const turn = new Turn(titleOf(task));
  const again = () => {
    // While another question runs this one is refused, and must stay to be tried again.
    if (stopButton.hidden) turn.element.remove();
    return perform(task);
  };
  const isFirst = thread.childElementCount === 0;
  thread.append(turn.element);
  if (!isFirst) turn.element.scrollIntoView();
  setBusy(true);
  try {
    const shown = await api.run(here.data, task, here.leaving.signal, (event) => {
      if (event.event === "queued") here.job = event.job;
      // A first step shows that the source could be read.
      if (event.event === "step") showProfile().catch(toast);
      turn.progress(event);
    });
    finish(turn, shown);
    history.replaceState(null, "", `/runs/${shown.run.id}`);
    showProfile().catch(toast);
    return undefined;
  } catch (error) {
    const { data } = here;
    if (error instanceof api.Fault && error.code === "ambiguous_dates") {
      turn.askDateOrder(error.message, (order) => ((data.dates = order), again()));
    } else {
      turn.fail(error, again);
    }
    return error;
  } finally {
    if (here === current) setBusy(false);
    if (!isFirst) turn.element.scrollIntoView();
  }
}

/**
 * @param {string} text
 * @param {api.Run} [about] The run to build on, where that is not the last.
 */
function ask(text, about) {
  // A question that was not understood leaves the conversation where it was.
  const canFollow = (/** @type {api.Run} */ run) => run.command !== "sql" && run.status !== "needs_model";
  const earlier = about && canFollow(about) ? about : current.runs.findLast(canFollow);
  return perform({ command: "ask", question: text, follows: earlier?.id ?? null });
}

async function showProfile() {
  const here = current;
  if (here.isProfiled || !here.data) return;
  here.isProfiled = true;
  about.replaceChildren(make("p", { class: "working" }, "Profiling the columns"));
  try {
    const { html } = await api.run(here.data, { command: "profile" }, here.leaving.signal);
    about.replaceChildren(make("h2", { class: "unseen" }, "About the data"), fromServer(html));
  } catch (error) {
    if (here !== current) return;
    about.replaceChildren();
    throw error;
  }
  // The profile ends with its notes and its questions, which matter most here.
  const parts = [...about.querySelectorAll(".run > .part")];
  const afterProfile = parts.slice(parts.findLastIndex((part) => part.querySelector("p")) + 1);
  about.querySelector(".run")?.prepend(...afterProfile.reverse());
  offerQuestions(about, ask);
}

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  const text = question.value.trim();
  if (!text || !stopButton.hidden) return;
  question.value = "";
  ask(text).catch(toast);
});
stopButton.addEventListener("click", () => current.job && api.stop(current.job).catch(toast));
reportButton.addEventListener("click", () => perform({ command: "report" }));
thread.addEventListener("click", (event) => {
  const link = around(event, "a[href^='#'], [data-show]");
  const exhibit = `.exhibit[data-evidence="${link?.getAttribute("data-show")}"] .evidence`;
  const target = link?.closest(".turn")?.querySelector(link instanceof HTMLAnchorElement ? link.hash : exhibit);
  if (!target) return;
  event.preventDefault();
  showEvidence(target, current.data);
});
