// The server's JSON API.

/**
 * @typedef {{id: string, name: string, kind: "given" | "sample" | "upload"}} Source
 * @typedef {{model: string | null, upload_limit: number, sources: Source[]}} Server
 * @typedef {{finding: number | null, insight: number | null}} Rating
 * @typedef {{id: string, command: string, status: string, question: string | null}} Head
 * @typedef {Head & {started: string, source: string}} Listed
 * @typedef {{headline: string, follow_ups: string[]}} Finding
 * @typedef {Head & {
 *   dates: string | null, follows: string | null, notes: string[], findings: Finding[], ratings: Rating[],
 *   answer: {text: string, table: string | null} | null, report?: {title: string, period: string | null}
 * }} Run
 * @typedef {{run: Run, html: string, source: Source | null}} Shown
 * @typedef {{command: string, question?: string, follows?: string | null, sql?: string}} Task
 * @typedef {{source: Source, dates: string | null}} Data A source, and how its dates are read.
 * @typedef {{event: "queued", job: string} | {event: "working", on: string}
 *   | {event: "step", kind: string, summary: string}} Progress
 */

/** How often a request is sent again when the server is busy. */
const RETRIES = 20;

/** A request that failed. `code` is the API's word for why. */
export class Fault extends Error {
  /** @param {{error: string, message: string}} body */
  constructor(body) {
    super(body.message);
    this.code = body.error;
  }
}

const lost = () =>
  new Fault({ error: "offline", message: "The server does not answer. Is vouch serve still running?" });

/** Moves the token out of the address, so that it is neither in sight nor in a copied link. */
export function keepToken() {
  const token = new URLSearchParams(location.search).get("token");
  if (!token) return;
  localStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname);
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
async function send(path, options = {}) {
  for (let attempt = 0; ; attempt++) {
    const headers = { ...options.headers, authorization: `Bearer ${localStorage.getItem("token")}` };
    const response = await fetch(`/api/${path}`, { ...options, headers }).catch(() => Promise.reject(lost()));
    if (response.ok) return response;
    if (response.status !== 429 || attempt === RETRIES) throw new Fault(await response.json());
    await new Promise((resume) => setTimeout(resume, 1000 * Number(response.headers.get("retry-after"))));
  }
}

/**
 * @param {unknown} body
 * @param {string} [accept]
 */
function posted(body, accept = "application/json") {
  return { method: "POST", body: JSON.stringify(body), headers: { "content-type": "application/json", accept } };
}

/** @param {string} id */
const runPath = (id) => `runs/${encodeURIComponent(id)}`;

/** @returns {Promise<Server>} */
export const server = async () => (await send("server")).json();

/** @returns {Promise<Listed[]>} */
export const runs = async () => (await send("runs")).json();

/** @type {(id: string) => Promise<Shown>} */
export const show = async (id) => (await send(runPath(id))).json();

/** @type {(file: File) => Promise<Source>} */
export const upload = async (file) =>
  (await send(`sources?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file })).json();

/** @type {(id: string, rating: Rating) => Promise<Response>} */
export const rate = (id, rating) => send(`${runPath(id)}/ratings`, posted(rating));

/** @type {(id: string) => Promise<Response>} */
export const deleteRun = (id) => send(runPath(id), { method: "DELETE" });

/** @type {(source: Source) => Promise<Response>} */
export const deleteUpload = (source) => send(`sources/${source.id}`, { method: "DELETE" });

/** @type {(job: string) => Promise<Response>} */
export const stop = (job) => send(`jobs/${job}`, { method: "DELETE" });

/**
 * Makes a run. Aborting `signal` stops it.
 * @param {Data} data
 * @param {Task} task
 * @param {AbortSignal} signal
 * @param {(event: Progress) => void} [onProgress]
 * @returns {Promise<Shown>}
 */
export async function run({ source, dates }, task, signal, onProgress) {
  const request = posted({ ...task, source: source.id, dates }, "application/x-ndjson");
  const response = await send("runs", { ...request, signal });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const chunk = await reader?.read().catch(() => undefined);
    if (!chunk || chunk.done) throw lost();
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.event === "done") return event;
      if (event.event === "failed") throw new Fault(event);
      onProgress?.(event);
    }
  }
}

/**
 * Saves one of a run's files.
 * @param {string} id
 * @param {string} name
 */
export async function download(id, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await send(`${runPath(id)}/files/${name}`)).blob());
  link.download = `vouch-${id}-${name}`;
  link.click();
  URL.revokeObjectURL(link.href);
}
