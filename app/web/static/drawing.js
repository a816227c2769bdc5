// A graph on the page, with its filters and its export.
import { h, save, soft, svg } from "./dom.js";
import { joined, pageOf, paper } from "./links.js";

const COLOURS = { CircRNA: "#0f766e", Disease: "#be123c", Gene: "#2563eb", MiRNA: "#a16207", Drug: "#7c3aed", Cohort: "#64748b" };
const [KNOWN, PREDICTED] = ["#a3adba", "#ea580c"];
const colourOf = (node) => COLOURS[node.data("type")] ?? COLOURS.Cohort;
const isPredicted = (edge) => ["PREDICTED", "BINDS"].includes(edge.data("type"));

const STYLE = [
  { selector: "node", style: { label: "data(name)", "background-color": colourOf, width: 18, height: 18, "font-size": 11, "text-margin-y": -3, "text-max-width": 140, "text-wrap": "ellipsis", "text-outline-color": "#fff", "text-outline-width": 2 } },
  { selector: "node[?centre]", style: { width: 30, height: 30, "font-weight": "bold" } },
  { selector: "edge", style: { width: 1.6, "curve-style": "bezier", "line-color": (edge) => (isPredicted(edge) ? PREDICTED : KNOWN), "line-style": (edge) => (isPredicted(edge) ? "dashed" : "solid") } },
  { selector: ".filtered", style: { display: "none" } },
];

function asSvg(cy, note) {
  const { x1, y1, w, h: height } = cy.elements(":visible").boundingBox();
  const lines = cy.edges(":visible").map((edge) => {
    const [from, to] = [edge.source().position(), edge.target().position()];
    return svg("line", { x1: from.x, y1: from.y, x2: to.x, y2: to.y, stroke: isPredicted(edge) ? PREDICTED : KNOWN, "stroke-dasharray": isPredicted(edge) && "5 3" });
  });
  const dots = cy.nodes(":visible").map((node) => {
    const { x, y } = node.position();
    return [svg("circle", { cx: x, cy: y, r: node.width() / 2, fill: colourOf(node) }), svg("text", { x, y: y - node.width() / 2 - 4, "text-anchor": "middle" }, node.data("name"))];
  });
  const box = `${x1 - 60} ${y1 - 20} ${w + 120} ${height + 60}`;
  const picture = svg("svg", { viewBox: box, "font-family": "sans-serif", "font-size": 11 }, lines, dots, svg("text", { x: x1, y: y1 + height + 28 }, note));
  return new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
}

/** Stretches the layout over the canvas, so that labels keep their size wherever there is room. */
function spread(cy) {
  const box = cy.nodes().boundingBox({ includeLabels: false });
  const room = Math.max(1, Math.sqrt((cy.nodes().length * 9000) / (cy.width() * cy.height())));
  const [width, height] = [cy.width() - 180, cy.height() - 80].map((size) => size * room);
  cy.nodes().positions((node) => ({ x: ((node.position("x") - box.x1) / box.w) * width, y: ((node.position("y") - box.y1) / box.h) * height }));
  cy.fit(undefined, 20);
}

/** `pieces` have `nodes`, `edges` and `hidden`. `expand` gets the id of a node that was chosen. */
export async function drawing(pieces, { centres = [], expand, synthetic }) {
  const { default: cytoscape } = await import("./cytoscape.js").catch(() => {
    throw new Error("Cytoscape.js could not be downloaded, so graphs cannot be drawn. The server needs Maven Central once.");
  });
  const nodes = new Map(pieces.flatMap((piece) => piece.nodes).map((node) => [node.id, node]));
  const edges = new Map(pieces.flatMap((piece) => piece.edges).map((edge) => [`${edge.source} ${edge.type} ${edge.target}`, edge]));
  if (!nodes.size) return h("p", { class: "state" }, "There is nothing to draw.");
  const canvas = h("div", { class: "canvas", role: "img", "aria-label": `A graph of ${nodes.size} nodes` });
  const status = soft(expand ? "Click a node to expand it, or an edge for its papers." : "Click a node to open it, or an edge for its papers.");
  let cy;

  const types = [...new Set([...nodes.values()].map((node) => node.type))];
  const boxes = types.map((type) => h("input", { type: "checkbox", value: type, checked: true, onchange: filter }));
  const scores = [...edges.values()].filter((edge) => edge.type === "PREDICTED").map((edge) => edge.score);
  const lowest = Math.min(...scores);
  const least = scores.length > 1 && h("input", { type: "range", min: lowest, max: Math.max(...scores), step: "any", value: lowest, oninput: filter });

  function filter() {
    const off = boxes.filter((box) => !box.checked).map((box) => box.value);
    cy.edges().forEach((edge) => edge.toggleClass("filtered", Boolean(least) && edge.data("type") === "PREDICTED" && edge.data("score") < least.value - 1e-6));
    cy.nodes().forEach((node) => node.toggleClass("filtered",
      off.includes(node.data("type")) || (!node.data("centre") && node.degree() > 0 && node.connectedEdges().every((edge) => edge.hasClass("filtered")))));
  }

  // Cytoscape needs its container's size, which it has only once it is on the page.
  const watcher = new ResizeObserver(() => {
    if (!canvas.isConnected && cy) return watcher.disconnect(), cy.destroy();
    if (cy || !canvas.clientWidth) return cy?.fit(undefined, 30);
    const elements = [...[...nodes.values()].map((node) => ({ ...node, centre: centres.includes(node.id) })), ...[...edges].map(([id, edge]) => ({ ...edge, id }))];
    cy = cytoscape({ container: canvas, elements: elements.map((data) => ({ data })), style: STYLE, maxZoom: 3, layout: { name: "circle" } });
    cy.layout({ name: "cose", animate: false, idealEdgeLength: 90, nodeRepulsion: 400_000, nodeOverlap: 20, padding: 30, nodeDimensionsIncludeLabels: true }).run();
    spread(cy);
    cy.on("tap", "node", ({ target }) => (expand ? expand(target.id()) : location.assign(pageOf(target.data()))));
    cy.on("tap", "edge", ({ target }) => {
      const { type, score, pmids = [] } = target.data();
      status.replaceChildren(`${target.source().data("name")} ${type} ${target.target().data("name")} `, score == null ? "" : `(score ${score.toFixed(2)})`, ...joined(pmids.map(paper)));
    });
  });
  watcher.observe(canvas);

  const note = `${synthetic ? "Synthetic data. " : ""}Dashed edges are predicted.`;
  const choose = expand && h("select", { "aria-label": "Expand a node", onchange: ({ target }) => expand(target.value) },
    h("option", { value: "" }, "Expand…"), [...nodes.values()].map((node) => h("option", { value: node.id }, node.name)));
  const hidden = pieces.filter((piece) => Object.keys(piece.hidden ?? {}).length).map((piece) =>
    soft(`Hidden around ${piece.nodes[0].name}: `, Object.entries(piece.hidden).map(([what, count]) => `${count.toLocaleString("en")} ${what}`).join(", ")));
  return [
    h("div", { class: "controls" },
      boxes.map((box) => h("label", {}, box, h("span", { class: "swatch", style: `background: ${COLOURS[box.value] ?? COLOURS.Cohort}` }), box.value)),
      least && h("label", {}, "Least score ", least),
      h("span", { class: "push" }, choose, " ",
        h("button", { onclick: () => save(asSvg(cy, note), "circkg.svg") }, "SVG"), " ",
        h("button", { onclick: () => save(cy.png({ output: "blob", full: true, scale: 3, bg: "#fff" }), synthetic ? "synthetic.png" : "circkg.png") }, "PNG"))),
    canvas,
    soft("Grey, solid: known. ", h("span", { style: `color: var(--predicted)` }, "Orange, dashed: predicted.")),
    status,
    hidden,
  ];
}
