// Finding and making elements. Text is only ever added as text.

/**
 * An element of the page's own markup.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no ${id}.`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * A button. If what it does fails, the reader is told.
 * @param {string} kind Its classes.
 * @param {Node | string} label
 * @param {() => unknown} action
 */
export function button(kind, label, action) {
  const element = make("button", { type: "button", class: kind }, label);
  element.addEventListener("click", () => Promise.resolve().then(action).catch(toast));
  return element;
}

/**
 * A button that deletes something, and asks for a second press first.
 * @param {string} name What it deletes.
 * @param {() => Promise<void>} action
 */
export function deleteButton(name, action) {
  const label = (/** @type {string} */ text) => {
    element.replaceChildren(text, make("span", { class: "unseen" }, ` ${name}`));
    element.classList.toggle("armed", text !== "Delete");
  };
  const element = button("quiet", "", () => (element.classList.contains("armed") ? action() : label("Really delete")));
  element.addEventListener("blur", () => label("Delete"));
  label("Delete");
  return element;
}

/**
 * Markup that the server made, in which all data is escaped.
 * @param {string} html
 */
export function fromServer(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/** @param {unknown} error */
export function messageOf(error) {
  const message = error instanceof Error ? error.message : String(error);
  // A message may start with a file's name, which keeps its case.
  return message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
}

/** @param {unknown} error */
export function trouble(error) {
  return make("p", { class: "notice trouble", role: "alert" }, messageOf(error));
}

/** @type {ReturnType<typeof setTimeout> | undefined} */
let toastTimer;

/**
 * Tells of a failure that has no place of its own on the page.
 * @param {unknown} error
 */
export function toast(error) {
  const element = byId("toast", HTMLElement);
  (document.querySelector("dialog[open]") ?? document.body).append(element);
  element.textContent = messageOf(error);
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), 8000);
}

/**
 * Says something to a screen reader.
 * @param {string} text
 */
export function announce(text) {
  byId("status", HTMLElement).textContent = text;
}
