// One turn of a conversation: what was asked, its steps as they come, and its result with the things to do with it.

import * as api from "./api.js";
import { announce, button, fromServer, make, trouble } from "./dom.js";

/** @type {Record<string, string>} */
const TITLES = {
  explore: "What stands out",
  report: "Report",
  sql: "A query",
  check: "A checked draft",
  replay: "A replay",
};
/** The two ends of the scale that `vouch rate` uses. */
const RATINGS = { Useful: 5, "Not useful": 1 };
/** The latest steps that stay in sight while a run works. All are in its trail. */
const MOST_STEPS = 6;

/** @param {{command: string, question?: string | null}} run */
export function titleOf({ command, question }) {
  return (command === "ask" && question) || TITLES[command] || command;
}

export class Turn {
  /** @param {string} title */
  constructor(title) {
    this.heading = make("h2", {}, title);
    this.steps = make("ol", { class: "steps" });
    this.doing = make("p", { class: "working" }, "Waiting for a turn");
    this.body = make("div", {}, this.steps, this.doing);
    this.element = make("section", { class: "turn", "aria-busy": "true" }, make("header", {}, this.heading), this.body);
  }

  /** @param {api.Progress} event */
  progress(event) {
    if (event.event === "working") this.doing.textContent = event.on;
    if (event.event !== "step") return;
    this.steps.append(make("li", { class: event.kind }, event.summary));
    if (this.steps.childElementCount > MOST_STEPS) this.steps.firstElementChild?.remove();
  }

  /** @param {(Node | string)[]} content */
  #end(...content) {
    this.body.replaceChildren(...content);
    this.element.removeAttribute("aria-busy");
  }

  /**
   * @param {unknown} error
   * @param {() => unknown} retry
   */
  fail(error, retry) {
    const stopped = error instanceof api.Fault && error.code === "stopped";
    this.#end(
      stopped ? make("p", { class: "notice" }, "Stopped.") : trouble(error),
      button("button", "Try again", retry),
    );
  }

  /**
   * Asks which way the file's dates are to be read.
   * @param {string} message
   * @param {(order: string) => unknown} choose
   */
  askDateOrder(message, choose) {
    const dayFirst = button("button", "Day first (31/12)", () => choose("day-first"));
    const monthFirst = button("button", "Month first (12/31)", () => choose("month-first"));
    const question = make("p", { class: "notice", role: "alert" }, `${message} Which are they?`);
    this.#end(question, make("div", { class: "actions" }, dayFirst, monthFirst));
    dayFirst.focus();
  }

  /** @param {string[]} notes Those that an earlier turn has shown. */
  dropNotes(notes) {
    for (const item of this.body.querySelectorAll(".run > .part > .items > li")) {
      if (!notes.includes(item.textContent ?? "")) continue;
      (item.matches(":only-child") ? item.closest(".part") : item)?.remove();
    }
  }

  /**
   * @param {api.Shown} shown
   * @param {(question: string, about: api.Run) => unknown} ask
   */
  finish({ run, html, source }, ask) {
    this.#end(fromServer(html));
    this.heading.textContent = run.report?.title || titleOf(run);
    if (run.report?.period) this.body.prepend(make("p", { class: "aside" }, run.report.period));
    const query = run.answer?.table;
    const saves = [
      button("quiet", run.report ? "Download the report" : "Download as a page", () =>
        api.download(run.id, "run.html"),
      ),
    ];
    if (query) saves.unshift(make("button", { type: "button", class: "quiet", "data-show": query }, "Show the query"));
    if (this.body.querySelector(".trail")) this.heading.after(make("div", { class: "actions" }, ...saves));
    addDownloads(this.body, run.id);
    if (source) offerQuestions(this.body, (question) => ask(question, run));
    run.findings.forEach((finding, place) => {
      const drills = source
        ? finding.follow_ups.slice(0, 2).map((text) => button("chip", text, () => ask(text, run)))
        : [];
      const actions = make("div", { class: "actions" }, ...drills, ratings(run, place));
      this.body.querySelector(`[data-finding="${place}"]`)?.append(actions);
    });
    announce(
      run.answer?.text || this.body.querySelector(".lead, .notice, .finding > :first-child")?.textContent || "Done.",
    );
  }
}

/**
 * Turns suggested questions into buttons.
 * @param {Element} within
 * @param {(question: string) => unknown} ask
 */
export function offerQuestions(within, ask) {
  for (const item of within.querySelectorAll(".questions > li")) {
    const question = item.textContent ?? "";
    item.replaceChildren(button("chip", question, () => ask(question)));
  }
}

/**
 * Gives each chart and result table its download buttons.
 * @param {Element} within
 * @param {string} id The run's.
 */
export function addDownloads(within, id) {
  /** @type {(label: string, what: string, name: string) => HTMLElement} */
  const save = (label, what, name) => {
    const element = button("quiet", label, () => api.download(id, name));
    element.setAttribute("aria-label", `Download the ${what} as ${label}`);
    return element;
  };
  for (const chart of within.querySelectorAll("[data-chart]")) {
    const name = `chart-${chart.getAttribute("data-chart")}`;
    chart.querySelector("figcaption")?.append(save("PNG", "chart", `${name}.png`), save("SVG", "chart", `${name}.svg`));
  }
  for (const table of within.querySelectorAll(".result[data-evidence]")) {
    table.append(
      button("quiet", "Download as CSV", () => api.download(id, `${table.getAttribute("data-evidence")}.csv`)),
    );
  }
}

/**
 * @param {api.Run} run
 * @param {number} finding
 */
function ratings(run, finding) {
  const given = run.ratings.findLast((rating) => rating.finding === finding && rating.insight !== null)?.insight;
  const buttons = Object.entries(RATINGS).map(([label, insight]) => {
    const element = button("quiet", label, async () => {
      await api.rate(run.id, { finding, insight });
      buttons.forEach((other) => other.setAttribute("aria-pressed", String(other === element)));
    });
    element.setAttribute("aria-pressed", String(given === insight));
    return element;
  });
  return make("span", { class: "ratings", role: "group", "aria-label": `Rate finding ${finding + 1}` }, ...buttons);
}
