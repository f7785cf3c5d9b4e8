// The start screen, and which screen an address shows.

import * as api from "./api.js";
import * as conversation from "./conversation.js";
import { button, byId, deleteButton, make, toast, trouble } from "./dom.js";
import { showHistory } from "./history.js";
import { around } from "./run.js";

const home = byId("home", HTMLElement);
const chooser = byId("file", HTMLInputElement);
const dropTitle = byId("drop-title", HTMLElement);
const invitation = dropTitle.textContent;

const KINDS = {
  given: "Named when the server started",
  sample: "An online shop's orders",
  upload: "Dropped in earlier",
};

/** @type {api.Server | undefined} */
let server;

/** @param {number} bytes */
const size = (bytes) => (bytes >= 1e9 ? `${bytes / 1e9}\u00a0GB` : `${bytes / 1e6}\u00a0MB`);

async function describeServer() {
  server = await api.server();
  byId("model", HTMLElement).textContent = server.model ?? "No model";
  byId("model-title", HTMLElement).textContent = server.model ? `${server.model} is in use` : "No model is in use";
  byId("without-model", HTMLElement).hidden = server.model !== null;
  byId("upload-limit", HTMLElement).textContent = size(server.upload_limit);
  byId("sources", HTMLElement).replaceChildren(...server.sources.map(sourceRow));
}

/** @param {api.Source} source */
function sourceRow(source) {
  const name = make("strong", {}, source.kind === "sample" ? "Try the sample" : source.name);
  const row = make(
    "li",
    {},
    button("entry", make("span", {}, name, make("small", {}, KINDS[source.kind])), () => open(source)),
  );
  if (source.kind === "upload")
    row.append(deleteButton(source.name, () => api.deleteUpload(source).then(describeServer)));
  return row;
}

/** @param {unknown} [error] What went wrong with whatever was tried last. */
async function showHome(error) {
  conversation.close();
  history.replaceState(null, "", "/");
  document.title = "vouch";
  byId("home-trouble", HTMLElement).replaceChildren(...(error ? [trouble(error)] : []));
  home.hidden = false;
  await describeServer();
}

/**
 * @param {api.Source} source
 * @param {boolean} [isNew] It was just dropped in, and is not worth keeping if it cannot be read.
 */
async function open(source, isNew) {
  home.hidden = true;
  history.pushState(null, "", "/");
  const error = await conversation.begin(source);
  if (!error) return;
  if (isNew) await api.deleteUpload(source);
  await showHome(error);
}

/** @param {File} file */
async function take(file) {
  await showHome();
  try {
    if (server && file.size > server.upload_limit) {
      throw new Error(
        `${file.name} is over the limit of ${size(server.upload_limit)}. Name it when you start vouch serve.`,
      );
    }
    dropTitle.textContent = `Taking in ${file.name}…`;
    await open(await api.upload(file).finally(() => (dropTitle.textContent = invitation)), true);
  } catch (error) {
    await showHome(error);
  }
}

async function showAddress() {
  const id = location.pathname.match(/^\/runs\/(.+)/)?.[1];
  if (!id) return showHome();
  home.hidden = true;
  await Promise.all([conversation.resume(id).catch(showHome), describeServer()]);
}

chooser.addEventListener("change", () => {
  const file = chooser.files?.[0];
  if (file)
    take(file)
      .catch(toast)
      .finally(() => (chooser.value = ""));
});
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
document.addEventListener("drop", (event) => {
  const [file, ...others] = event.dataTransfer?.files ?? [];
  if (!file) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  if (others.length) toast("Drop one file at a time. To use several together, name them when you start vouch serve.");
  else take(file).catch(toast);
});
document.addEventListener("click", (event) => {
  around(event, "[data-close]")?.closest("dialog")?.close();
});
byId("model", HTMLElement).addEventListener("click", () => byId("model-details", HTMLDialogElement).showModal());
byId("open-history", HTMLElement).addEventListener("click", () => {
  showHistory((id) => conversation.holds(id) && showHome()).catch(toast);
});
window.addEventListener("popstate", () => showAddress().catch(toast));

api.keepToken();
showAddress().catch(toast);
