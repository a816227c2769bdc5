// The disease page and the circRNA page.
import { card, facts, h, soft, svg, table, tag } from "./dom.js";
import { address, api, link, nodeLinks, paper } from "./links.js";
import { predictions } from "./predictions.js";

const heading = (node, details) => [
  h("h1", {}, node.name),
  soft(node.id, " · ", h("a", { href: address("graph", { id: node.id }) }, "Open in the graph")),
  facts(details),
];

function evidence(claims, named) {
  const papers = new Set(claims.map((claim) => claim.pmid).filter(Boolean)).size;
  return card(`Reported, in ${papers} paper${papers === 1 ? "" : "s"}`, table(claims, {
    Paper: (claim) => h("span", { title: claim.source }, claim.pmid ? paper(claim.pmid) : claim.source),
    ...named,
    Direction: (claim) => tag(claim.effect, claim.effect),
  }, "No paper in the data reports it."));
}

export async function disease(params, summary) {
  const node = await api("disease", { name: params.get("name") });
  const circRNA = (claim) => [link("CircRNA", claim.circrna_id, claim.circrna), claim.disease_id !== node.id && tag("subtype", "", claim.disease)];
  return [
    heading(node, { "A kind of": nodeLinks(node.parents), Subtypes: nodeLinks(node.subtypes.slice(0, 8)).concat(node.subtypes.length > 8 ? [" …"] : []) }),
    h("div", { class: "columns" }, predictions("disease", node.id, params, summary), evidence(node.evidence, { circRNA })),
  ];
}

/** A dot for each sample, on a logarithmic scale. */
function expressionPlot(cohorts) {
  const most = Math.max(0, ...cohorts.flatMap((each) => each.values));
  if (!most) return soft(cohorts.length ? "No cohort of exoRBase detects it." : "exoRBase is not loaded.");
  const [left, width, row] = [110, 330, 26], bottom = row * cohorts.length;
  const x = (value) => left + (width * Math.log1p(value)) / Math.log1p(most);
  const ticks = [0, 10, 100, 1e3, 1e4, 1e5].filter((tick) => tick <= most).flatMap((tick) => [
    svg("line", { x1: x(tick), x2: x(tick), y1: 0, y2: bottom, stroke: "#e2e6eb" }),
    svg("text", { x: x(tick), y: bottom + 14, "text-anchor": "middle" }, tick),
  ]);
  const rows = cohorts.map(({ cohort, values }, place) => svg("g", { transform: `translate(0 ${row * place + row / 2})` },
    svg("text", { x: left - 12, y: 4, "text-anchor": "end" }, `${cohort} (${values.filter(Boolean).length}/${values.length})`),
    values.map((value, sample) => svg("circle", { cx: x(value), cy: (sample % 5) * 3 - 6, r: 3, fill: "#0f766e", opacity: 0.55 }))));
  const label = svg("text", { x: left + width / 2, y: bottom + 30, "text-anchor": "middle" }, "Level in each sample (samples that detect it)");
  return svg("svg", { class: "plot", viewBox: `0 0 455 ${bottom + 36}`, role: "img", "aria-label": "Expression by cohort" }, ticks, rows, label);
}

export async function circrna(params, summary) {
  const node = await api("circrna", { name: params.get("name") });
  const details = {
    "Host gene": nodeLinks(node.hosts),
    hg38: node.hg38,
    hg19: node.hg19,
    "Spliced length": node.length,
    "Also called": node.aliases.join(", "),
    "Sponge network": h("a", { href: address("network", { circrna: node.id }) }, "Draw it"),
    Catalogue: node.catalogue ? null : "Outside it",
  };
  return [
    heading(node, details),
    h("div", { class: "columns" },
      predictions("circrna", node.id, params, summary),
      h("div", {},
        card("In blood exosomes", expressionPlot(node.expression)),
        evidence(node.evidence, { Disease: (claim) => link("Disease", claim.disease_id, claim.disease) }))),
  ];
}
