// Addresses: the API's, the pages' and PubMed's.
import { h } from "./dom.js";

function withQuery(path, params = {}) {
  const pairs = Object.entries(params).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  const query = new URLSearchParams(pairs.filter(([, value]) => value !== "" && value !== false && value != null));
  return query.size ? `${path}?${query}` : path;
}

export const apiAddress = (path, params) => withQuery(`api/${path}`, params);
export const address = (page, params) => withQuery(`#/${page}`, params);
export const go = (page, params) => location.assign(address(page, params));

export async function request(path, params, options) {
  const response = await fetch(apiAddress(path, params), options).catch(() => {
    throw new Error("The server does not answer. Is circkg serve still running?");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: `The server failed (${response.status}).` }));
  throw new Error(Array.isArray(detail) ? detail.map((each) => `${each.loc.at(-1)}: ${each.msg}`).join("\n") : detail);
}

export const api = async (...asked) => (await request(...asked)).json();

export function pageOf({ id, type }) {
  const page = { Disease: "disease", CircRNA: "circrna" }[type];
  return page ? address(page, { name: id }) : address("graph", { id });
}

export const link = (type, id, name) => h("a", { href: pageOf({ id, type }) }, name);
export const joined = (items) => items.flatMap((item, place) => (place ? [", ", item] : [item]));
export const nodeLinks = (nodes) => joined(nodes.map(({ type, id, name }) => link(type, id, name)));

// Synthetic PMIDs lie above this, and lead nowhere.
const SYNTHETIC_PMIDS = 900_000_000;

export function paper(pmid) {
  if (!pmid || pmid > SYNTHETIC_PMIDS) return pmid ? `${pmid}` : "no PMID";
  return h("a", { href: `https://pubmed.ncbi.nlm.nih.gov/${+pmid}/`, target: "_blank", rel: "noreferrer" }, `${pmid}`);
}
