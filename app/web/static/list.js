// Rank a pasted or uploaded list. The list stays out of the address, and the server does not keep it.
import { card, fixed, h, load, percent, save, select, soft, table, tag } from "./dom.js";
import { address, api, link, request } from "./links.js";
import { maybeKnown, modelChoice, whyLink } from "./predictions.js";

const [SHOWN, DRAWN] = [200, 10];
// Kept while the tab is open, so that the back button returns to the result.
let last = null;

async function result({ body, asked }) {
  const { rows, about } = await api("rank", { ...asked, shown: SHOWN }, { method: "POST", body });
  const failure = h("div");
  const download = (format) => load(failure, async () => save(await (await request("rank", { ...asked, format }, { method: "POST", body })).blob(), `shortlist.${format}`));
  const best = [...new Set(rows.filter((row) => row.in_catalogue).map((row) => row.circrna_id))].slice(0, DRAWN);
  const named = (row) => row.in_catalogue
    ? link("CircRNA", row.circrna_id, row.circrna_id.replace("circbase:", ""))
    : row.circrna_id ? [row.hg38 ?? row.hg19, tag("outside the catalogue")] : [row.query, tag(row.rule, "warn", `${row.problem} ${row.candidates}`)];
  return card(`${about.total.toLocaleString("en")} rows${about.total > SHOWN ? `, of which the first ${SHOWN} are shown` : ""}`,
    h("div", { class: "controls" },
      ["xlsx", "tsv"].map((format) => h("button", { onclick: () => download(format) }, `Download ${format}`)),
      best.length > 0 && h("a", { href: address("network", { circrna: best }) }, "Draw the top circRNAs' network")),
    failure,
    about.read_as && soft(`Read as ${about.read_as}. Catalogue matches: `, Object.entries(about.matches).map(([how, count]) => `${count} as ${how}`).join("; ")),
    table(rows, {
      "#": (row) => row.rank,
      "Your row": (row) => row.input_row,
      circRNA: (row) => [named(row), row.known && tag("known", "down", row.pmids), !row.known && maybeKnown(row), row.strand_differs && tag("other strand", "warn")],
      Host: (row) => row.host_gene,
      Disease: (row) => row.disease,
      Probability: (row) => percent(row.probability),
      Score: (row) => fixed(row.score),
      "Main reason": (row) => [row.main_reason, " ", row.in_catalogue && whyLink(row)],
    }));
}

export async function ownList(_, summary) {
  const asked = last?.asked ?? {}, shown = h("div");
  const text = h("textarea", { rows: 7, "aria-label": "Your list", placeholder: "hsa_circ_0000284\nCDR1as\nchr1:117402186|117420649" }, typeof last?.body === "string" && last.body);
  const file = h("input", { type: "file", "aria-label": "A file" });
  function onsubmit(event) {
    event.preventDefault();
    last = { body: file.files[0] ?? text.value, asked: Object.fromEntries(new FormData(event.target)) };
    load(shown, () => result(last));
  }
  if (last) load(shown, () => result(last));
  return [
    h("h1", {}, "Rank your own circRNAs"),
    soft("Paste names or loci, or choose a file from CIRI2, CIRCexplorer2, DCC, DESeq2 and the like. It is not stored."),
    card(null, h("form", { onsubmit }, text, h("div", { class: "controls" },
      file,
      h("label", {}, "Disease ", h("input", { name: "disease", value: asked.disease, placeholder: "any" })),
      modelChoice(summary, asked.model),
      select("Build", "build", { "": "detect", hg19: "hg19", hg38: "hg38" }, asked.build ?? ""),
      select("First base", "base", { "": "detect", 0: "0", 1: "1" }, asked.base ?? ""),
      h("button", { class: "primary" }, "Rank")))),
    shown,
  ];
}
