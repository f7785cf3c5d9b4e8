// What a run does in a browser: values on hover, series on and off, sorted tables, and figures that lead to cells.

const tip = document.createElement("div");
tip.className = "tip";
tip.hidden = true;
document.body.append(tip);

/**
 * The element around an event's target that matches a selector.
 * @param {Event} event
 * @param {string} selector
 */
export function around(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/** @param {PointerEvent} event */
function showTip(event) {
  const text = around(event, "[data-tip]")?.getAttribute("data-tip");
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  const gap = 14;
  const above = event.clientY - tip.offsetHeight - gap;
  const furthest = document.documentElement.clientWidth - tip.offsetWidth - gap;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + gap, furthest))}px`;
  tip.style.top = `${above < 0 ? event.clientY + gap : above}px`;
}

/** @param {Element} button An entry of a chart's legend. */
function switchSeries(button) {
  const wasOn = button.getAttribute("aria-pressed") === "true";
  button.setAttribute("aria-pressed", String(!wasOn));
  const marks = button.closest(".chart")?.querySelectorAll(`[data-series="${button.getAttribute("data-switch")}"]`);
  marks?.forEach((mark) => mark.classList.toggle("off", wasOn));
}

/**
 * Sorts by a column, the other way round if it is sorted by it already. Cells with no number come last.
 * @param {HTMLTableCellElement} header
 */
function sortBy(header) {
  const body = header.closest("table")?.tBodies[0];
  if (!body) return;
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of header.parentElement?.children ?? []) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const rows = [...body.rows].map((row) => {
    const cell = row.cells[header.cellIndex];
    return { row, number: Number(cell?.dataset["order"]), text: cell?.textContent ?? "" };
  });
  rows.sort((a, b) => {
    const missing = Number(Number.isNaN(a.number)) - Number(Number.isNaN(b.number));
    return missing || sign * (a.number - b.number || compare(a.text, b.text));
  });
  body.append(...rows.map(({ row }) => row));
}

/** Unfolds the evidence that the address names, and brings its cell into view below its query. */
function revealTarget() {
  const target = document.getElementById(location.hash.slice(1));
  const exhibit = target?.closest("details");
  if (!target || !exhibit) return;
  exhibit.open = true;
  exhibit.scrollIntoView({ block: "start" });
  target.scrollIntoView({ block: "nearest", inline: "nearest" });
}

document.addEventListener("pointermove", showTip);
document.addEventListener("pointerdown", showTip);
document.addEventListener("scroll", () => (tip.hidden = true), true);
document.addEventListener("click", (event) => {
  const entry = around(event, "[data-switch]");
  if (entry) switchSeries(entry);
  const header = around(event, "[data-sort]")?.closest("th");
  if (header) sortBy(header);
  const trail = around(event, ".unfold")?.closest(".trail");
  trail?.querySelectorAll("details").forEach((exhibit) => (exhibit.open = true));
});
window.addEventListener("hashchange", revealTarget);
revealTarget();
