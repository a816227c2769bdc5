// Sources, runs, and how well each model does.
import { card, facts, fixed, h, percent, soft, table, tag } from "./dom.js";
import { jobFacts, moment } from "./job.js";
import { api } from "./links.js";

const count = (number) => (number == null ? "–" : Math.round(number).toLocaleString("en"));
const interval = (row, name) => [fixed(row[name], 3), h("span", { class: "soft" }, ` [${fixed(row[`${name}_low`], 3)}, ${fixed(row[`${name}_high`], 3)}]`)];

function evaluation({ rows, facts: known, date }) {
  if (!rows) return soft("No model has been evaluated in this workspace. Run circkg evaluate, and its figures appear here beside the baseline.");
  const direction = (title, name) => [h("h3", {}, title), table(rows.filter((row) => row.direction === name), {
    Model: (row) => [row.model, row.model === "popularity" && tag("baseline")],
    AUC: (row) => interval(row, "auc"),
    MRR: (row) => interval(row, "mrr"),
    "In the top 100": (row) => interval(row, "hits_at_100"),
    "Median rank": (row) => count(row.median_rank),
  })];
  return [
    soft("Each model was fitted on the papers before a cutoff, and asked for the pairs reported after it. Brackets hold 95% intervals."),
    facts({ Evaluated: date, "Cutoff PMID": known["cutoff PMID"], "Test pairs": known["test pairs"] }),
    direction("A disease's circRNAs", "disease_to_circrna"),
    direction("A circRNA's diseases", "circrna_to_disease"),
  ];
}

export async function about() {
  const [found, job] = await Promise.all([api("about"), api("job")]);
  return [
    h("h1", {}, "Sources and models"),
    card("How well the models predict later discoveries", evaluation(found.evaluation)),
    card("Runs", table(found.runs, {
      Run: (run) => run.run,
      State: (run) => [run.state, run.pinned && tag("pinned")],
      Trained: (run) => moment(run.created),
      AUC: (run) => fixed(run.auc, 3),
      "Confirmed since": (run) => count(run.confirmed),
    }, "No model has been trained."), jobFacts(job)),
    card("Sources", table(found.sources, {
      Source: (row) => row.source,
      Release: (row) => row.release,
      "Rows loaded": (row) => count(row.loaded),
      Rejected: (row) => count(row.rejected),
      Resolved: (row) => percent(row.resolved),
      Terms: (row) => row.terms,
    })),
  ];
}
