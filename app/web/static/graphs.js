// The pages that are a graph: a neighbourhood, the paths behind a prediction, and a sponge network.
import { bar, card, fixed, h, later, soft, table } from "./dom.js";
import { drawing } from "./drawing.js";
import { api, go, joined, link, nodeLinks, paper } from "./links.js";

const PAPERS_SHOWN = 6;

export async function graph(params, { models, synthetic }) {
  const ids = params.getAll("id");
  const pieces = await Promise.all(ids.map((id) => api("neighbours", { id, model: models[0] })));
  const expand = (id) => go("graph", { id: [...new Set([...ids, id])] });
  return [
    h("h1", {}, "Around ", nodeLinks(pieces.map((piece) => piece.nodes[0]))),
    card(null, later(() => drawing(pieces, { centres: ids, expand, synthetic }))),
  ];
}

export async function why(params, { synthetic }) {
  const { rows, about } = await api("explain", Object.fromEntries(params));
  const [from, to] = about.graph.nodes;
  const [parts, paths] = ["contribution", "path"].map((kind) => rows.filter((row) => row.kind === kind));
  const factors = parts.filter((part) => part.factor !== "baseline");
  const most = Math.max(...factors.map((part) => Math.abs(part.contribution)));
  const isKnown = paths.some((path) => ["reported", "reported for a subtype"].includes(path.factor));
  if (!isKnown) about.graph.edges.push({ source: from.id, target: to.id, type: "PREDICTED", score: about.score });
  const adds = (part) => [factors.includes(part) && bar(Math.abs(part.contribution) / most, part.contribution < 0), fixed(part.contribution)];
  return [
    h("h1", {}, "Why ", link(from.type, from.id, from.name), " for ", link(to.type, to.id, to.name), "?"),
    soft(`${about.model} scores it ${fixed(about.score)}. `, isKnown && "This pair is already reported."),
    h("div", { class: "columns wide-right" },
      card("What the score is made of", table(parts, { Factor: (part) => part.factor, Adds: adds })),
      card("Paths", later(() => drawing([about.graph], { centres: [from.id, to.id], synthetic })))),
    card("Papers behind the paths", table(paths, {
      Through: (path) => path.factor,
      Path: (path) => path.path.replace(/ <?-[A-Z_]+->? /g, " – "),
      Sources: (path) => path.sources.join(", "),
      Papers: (path) => [joined(path.pmids.slice(-PAPERS_SHOWN).map(paper)), path.pmids.length > PAPERS_SHOWN && ` and ${path.pmids.length - PAPERS_SHOWN} earlier`],
    }, "No short path joins them.")),
  ];
}

export async function network(params, { synthetic }) {
  const names = params.getAll("circrna");
  const text = h("textarea", { rows: 3, "aria-label": "circRNAs, one to a line" }, names.join("\n"));
  const redraw = () => go("network", { circrna: text.value.split("\n").map((name) => name.trim()) });
  return [
    h("h1", {}, "circRNA–miRNA–gene network"),
    soft("Reported sponges and their targets. A circRNA with none gets circBank's best predicted bindings."),
    card(null, text, h("button", { class: "primary", onclick: redraw }, "Draw")),
    names.length > 0 && card(null, later(async () => {
      const { hidden, ...piece } = await api("network", { circrna: names });
      const centres = piece.nodes.filter((node) => node.type === "CircRNA").map((node) => node.id);
      const left = Object.entries(hidden).map(([what, count]) => `${count} ${what}`).join(", ");
      return [await drawing([piece], { centres, synthetic }), left && soft(`Hidden: ${left}`)];
    })),
  ];
}
