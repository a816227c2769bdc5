// Search as you type, by mouse or keyboard.
import { h, tag } from "./dom.js";
import { api, pageOf } from "./links.js";

export function startSearch() {
  const [input, list] = ["#search", "#matches"].map((id) => document.querySelector(id));
  let found = [], chosen = 0, latest = Promise.resolve();

  function show(open, otherwise = "No match") {
    const items = found.map((node, place) =>
      h("li", { id: `match-${place}`, role: "option", "aria-selected": `${place === chosen}`, onmousedown: () => visit(node) },
        node.name, node.matched !== node.name && h("span", { class: "soft" }, node.matched), tag(node.type)));
    list.replaceChildren(...(items.length ? items : [h("li", { class: "soft" }, otherwise)]));
    list.hidden = !open;
    input.setAttribute("aria-expanded", open);
    input.setAttribute("aria-activedescendant", `match-${chosen}`);
  }

  function visit(node) {
    [input.value, found] = ["", []];
    show(false);
    location.assign(pageOf(node));
  }

  async function ask(text) {
    const answer = text.trim() ? await api("search", { q: text }).catch((error) => error) : [];
    if (text !== input.value) return;
    [found, chosen] = [Array.isArray(answer) ? answer : [], 0];
    show(text.trim() !== "", answer.message);
  }

  input.addEventListener("input", () => (latest = ask(input.value)));
  input.addEventListener("blur", () => show(false));
  input.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && found.length) {
      event.preventDefault();
      chosen = (chosen + step + found.length) % found.length;
      show(true);
    }
    if (event.key === "Escape") show(false);
    if (event.key === "Enter") {
      await latest;
      if (found.length) visit(found[chosen]);
    }
  });
  addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input, textarea")) {
      event.preventDefault();
      input.focus();
    }
  });
}
