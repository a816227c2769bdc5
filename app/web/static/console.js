// Read-only Cypher. A query from the address is filled in but not run, since anyone can send a link.
import { card, h, later, load, select, soft, table } from "./dom.js";
import { drawing } from "./drawing.js";
import { address, api, go } from "./links.js";

const MOST_DRAWN = 400;

function exampleParameters(cypher, { studied }) {
  const stated = [...cypher.matchAll(/^\/\/ \$(\w+): .* such as (\S+)/gm)].map(([, name, value]) => [name, value]);
  const examples = Object.fromEntries(stated);
  return JSON.stringify("disease" in examples && studied.length ? { ...examples, disease: studied[0].id } : examples);
}

async function answer(cypher, params, { synthetic }) {
  const body = JSON.stringify({ cypher, params: JSON.parse(params || "{}") });
  const { columns, rows, cut, graph } = await api("query", {}, { method: "POST", headers: { "Content-Type": "application/json" }, body });
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  return [
    graph.nodes.length > 0 && card(null, graph.nodes.length > MOST_DRAWN
      ? soft(`More than ${MOST_DRAWN} nodes are too many to draw; add a LIMIT.`)
      : later(() => drawing([graph], { synthetic }))),
    card(`${rows.length} row${rows.length === 1 ? "" : "s"}`,
      cut && h("p", { class: "note" }, "The result was cut here. Add a LIMIT, or use circkg query."),
      table(rows, Object.fromEntries(columns.map((name, place) => [`${name} `, (row) => text(row[place])])), "Nothing matches.")),
  ];
}

export async function cypherConsole(params, summary) {
  const library = await api("queries"), name = params.get("name") ?? "top_predictions", shown = h("div");
  const cypher = h("textarea", { rows: 10, spellcheck: "false", "aria-label": "Cypher" }, params.get("cypher") ?? library[name]);
  const values = h("input", { size: 60, value: params.get("params") ?? exampleParameters(cypher.value, summary) });
  function run() {
    history.replaceState(null, "", address("console", { name, cypher: cypher.value, params: values.value }));
    load(shown, () => answer(cypher.value, values.value, summary));
  }
  const names = Object.fromEntries(Object.keys(library).map((each) => [each, each.replaceAll("_", " ")]));
  return [
    h("h1", {}, "Cypher"),
    soft("It can only read. Ctrl+Enter runs the query."),
    card(null, h("div", { onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run() },
      h("div", { class: "controls" }, select("Named query", "query", names, name, ({ target }) => go("console", { name: target.value }))),
      cypher,
      h("div", { class: "controls" }, h("label", {}, "Parameters, as JSON ", values), h("button", { class: "primary", onclick: run }, "Run")))),
    shown,
  ];
}
