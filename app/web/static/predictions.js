// A list of candidates, with its filters and how far to trust it.
import { bar, card, fixed, h, later, percent, select, soft, table, tag } from "./dom.js";
import { address, api, apiAddress, go, link } from "./links.js";

export const modelChoice = (summary, chosen, onchange) =>
  select("Model", "model", Object.fromEntries(summary.models.map((model) => [model, model])), chosen, onchange);
export const whyLink = (row) =>
  h("a", { href: address("why", { circrna: row.circrna_id, disease: row.disease_id, model: row.model }) }, "Why?");
export const maybeKnown = (row) =>
  row.maybe_known && tag("maybe known", "warn", "An unresolved name from this host gene is already reported for the disease");

function trust(about) {
  return [
    about.generic && h("p", { class: "note" },
      `By score this list is essentially generic: ${percent(about.generic_share)} of its top 100 would be there for any disease.`),
    soft(
      about.horizon_papers && `Probability is the chance of a report within the next ${about.horizon_papers} circRNA papers. `,
      about.measured_pairs && `For a ${about.like}, the top 100 held ${percent(about.hits_at_100)} of later reports. `,
      `New means not reported up to PMID ${about.newest_pmid}.`),
  ];
}

/** `page` is disease or circrna. */
export function predictions(page, id, params, summary) {
  if (!summary.models.length) return card("Candidates", soft("No model has been trained. Run circkg train."));
  const state = { model: summary.models[0], top: "25", ...Object.fromEntries(params) };
  const change = ({ target }) => go(page, { ...state, [target.name]: target.type === "checkbox" ? target.checked : target.value });
  const { name: _, ...options } = state;
  const asked = { ...options, [page]: id };
  const box = (name, label) => h("label", {}, h("input", { type: "checkbox", name, checked: state[name] === "true", onchange: change }), ` ${label}`);
  const controls = h("div", { class: "controls" },
    modelChoice(summary, state.model, change),
    select("Top", "top", { 25: "25", 100: "100", 1000: "1000" }, state.top, change),
    page === "disease" && [
      select("Sort", "sort", { score: "by score", specific: "by specific part" }, state.sort, change),
      box("unreported", "No earlier report"),
      box("detected", "In blood exosomes"),
    ],
    h("span", { class: "push" }, "Download ",
      ["xlsx", "tsv"].map((format) => [h("a", { class: "button", href: apiAddress("predictions", { ...asked, format }) }, format), " "])));

  return card(page === "disease" ? "Candidates to test" : "Candidate diseases", controls, later(async () => {
    const { rows, about } = await api("predictions", asked);
    const most = Math.max(...rows.map((row) => row.probability));
    const named = page === "disease"
      ? { circRNA: (row) => [link("CircRNA", row.circrna_id, row.circrna), maybeKnown(row)], Host: (row) => row.host_gene, Papers: (row) => row.earlier_papers }
      : { Disease: (row) => [link("Disease", row.disease_id, row.disease), maybeKnown(row)] };
    return [trust(about), table(rows, {
      "#": (row) => row.rank,
      ...named,
      ...(most ? { Probability: (row) => [bar(row.probability / most), percent(row.probability)] } : {}),
      Score: (row) => [fixed(row.score), row.tied && tag("tied")],
      Specific: (row) => fixed(row.specific),
      Reasons: whyLink,
    }, "No candidate passes these filters.")];
  }));
}
