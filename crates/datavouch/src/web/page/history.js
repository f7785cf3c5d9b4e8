// The list of earlier runs.

import * as api from "./api.js";
import { byId, deleteButton, make } from "./dom.js";
import { titleOf } from "./turn.js";

const list = byId("runs", HTMLElement);
const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {(id: string) => unknown} onDeleted */
export async function showHistory(onDeleted) {
  const dialog = byId("history", HTMLDialogElement);
  const noteIfEmpty = () => (byId("no-runs", HTMLElement).hidden = list.childElementCount > 0);
  const rows = (await api.runs()).map((run) => {
    const facts = [run.source, when.format(new Date(run.started)), ...(run.status === "done" ? [] : ["no answer"])];
    const link = make("a", { class: "entry", href: `/runs/${encodeURIComponent(run.id)}` });
    link.append(make("strong", {}, titleOf(run)), make("small", {}, facts.join(" · ")));
    const remove = deleteButton(titleOf(run), async () => {
      await api.deleteRun(run.id);
      row.remove();
      dialog.querySelector("button")?.focus();
      noteIfEmpty();
      await onDeleted(run.id);
    });
    const row = make("li", {}, link, remove);
    return row;
  });
  list.replaceChildren(...rows);
  noteIfEmpty();
  dialog.showModal();
}
