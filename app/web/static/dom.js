// Elements are built from text nodes, never from markup, so a user's text stays text.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value ?? null);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const card = (title, ...children) => h("section", { class: "card" }, title && h("h2", {}, title), children);
export const soft = (...text) => h("p", { class: "soft" }, text);
export const tag = (text, kind = "", title = null) => h("span", { class: `tag ${kind}`, title }, text);
export const fixed = (value, digits = 2) => (value == null ? "–" : value.toFixed(digits));
export const percent = (value) => (value == null ? "–" : value < 1e-4 ? "<0.01%" : `${+(100 * value).toPrecision(2)}%`);
export const bar = (share, negative = false) =>
  h("span", { class: negative ? "bar negative" : "bar", style: `width: ${Math.max(2, 60 * share)}px` });

export function facts(entries) {
  const known = Object.entries(entries).filter(([, value]) => value != null && value.length !== 0);
  return h("dl", {}, known.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))));
}

/** `columns` maps each heading to the function that makes its cell. */
export function table(rows, columns, otherwise = "Nothing to show.") {
  if (!rows.length) return h("p", { class: "state" }, otherwise);
  const head = h("tr", {}, Object.keys(columns).map((name) => h("th", { scope: "col" }, name)));
  const body = rows.map((row) => h("tr", {}, Object.values(columns).map((cell) => h("td", {}, cell(row)))));
  return h("div", { class: "scroll", tabindex: 0 }, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

/** Shows that `make` is at work, and then its result or its error. A later call wins over an earlier one. */
export async function load(holder, make) {
  const waiting = h("p", { class: "state", role: "status" }, "Loading…");
  holder.replaceChildren(waiting);
  const content = await make().catch((error) => h("p", { class: "error", role: "alert" }, error.message));
  if (waiting.parentNode === holder) holder.replaceChildren(h("div", {}, content));
}

export function later(make) {
  const holder = h("div");
  load(holder, make);
  return holder;
}

export function select(label, name, options, chosen, onchange) {
  const items = Object.entries(options).map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return h("label", {}, `${label} `, h("select", { name, onchange }, items));
}

export function save(blob, name) {
  const url = URL.createObjectURL(blob);
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
