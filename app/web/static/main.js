// The address is the state: each change of it draws a page.
import { about } from "./about.js";
import { cypherConsole } from "./console.js";
import { h, load, soft } from "./dom.js";
import { circrna, disease } from "./entities.js";
import { graph, network, why } from "./graphs.js";
import { showJob } from "./job.js";
import { api, link } from "./links.js";
import { ownList } from "./list.js";
import { startSearch } from "./search.js";

async function home(_, summary) {
  const count = (number) => number.toLocaleString("en");
  return h("div", { class: "hero" },
    h("h1", {}, "Which circRNA should you test next?"),
    soft(`${count(summary.circrnas)} circRNAs, ranked from ${count(summary.reports)} reports in ${count(summary.diseases)} diseases. Search above, or start here:`),
    h("div", { class: "chips" }, summary.studied.map(({ type, id, name }) => link(type, id, name))),
    h("p", {}, "Just sequenced your own? ", h("a", { href: "#/list" }, "Rank your list"), "."),
    soft("A score is the chance of being reported, study bias included. ", h("a", { href: "#/about" }, "See how well it does"), "."));
}

const PAGES = { "": home, disease, circrna, graph, why, network, list: ownList, console: cypherConsole, about };

async function draw() {
  const [page, query] = location.hash.slice(2).split(/\?(.*)/);
  const main = document.querySelector("main");
  const focused = main.contains(document.activeElement) && document.activeElement.name;
  await load(main, async () => {
    if (!Object.hasOwn(PAGES, page)) throw new Error("There is no such page.");
    const [summary] = await Promise.all([api("summary"), showJob()]);
    document.querySelector("#synthetic").hidden = !summary.synthetic;
    return PAGES[page](new URLSearchParams(query), summary);
  });
  document.title = `${main.querySelector("h1")?.textContent ?? "Error"} · circkg`;
  if (page) ((focused && document.getElementsByName(focused)[0]) || main).focus({ preventScroll: true });
  else document.querySelector("#search").focus();
}

startSearch();
addEventListener("hashchange", draw);
draw();
