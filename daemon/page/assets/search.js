// The search box: a list of symbols that follows the typing, and leads to the call graph.

import { ask, onlyLatest } from "./api.js";
import { address, byId, element, fault, fill, loading } from "./dom.js";

const MATCHES_SHOWN = 40;
const TYPING_PAUSE_MILLIS = 60;

const [input, list, note] = ["search", "matches", "search-note"].map(byId);
const nextSearch = onlyLatest();

let project;
let matches = [];
let active = 0;
/** Settles when the list is that of the latest text, with false if newer text has replaced it. */
let searching = Promise.resolve(false);

export function searchIn(chosen) {
  if (chosen !== project) reset();
  project = chosen;
  input.disabled = !project;
}

async function search() {
  const signal = nextSearch();
  const query = input.value.trim();
  setOpen(query !== "");
  if (!query) return false;
  fill(note, loading("Searching"));
  await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MILLIS));
  try {
    const { symbols, truncated } = await ask(project, { about: "search", query, limit: MATCHES_SHOWN }, signal);
    const none = symbols.length === 0 && "No symbol matches. Try a shorter part of the name.";
    show(symbols, truncated ? `The best ${MATCHES_SHOWN}. A qualified name narrows them.` : none);
  } catch (error) {
    if (!signal.aborted) show([], fault(error));
  }
  return !signal.aborted;
}

function show(symbols, words) {
  matches = symbols;
  fill(list, symbols.map(drawMatch));
  fill(note, words);
  activate(0);
}

function drawMatch({ name, qualifiedName, kind, path, line, signature }, index) {
  const scope = qualifiedName.endsWith(name) ? qualifiedName.slice(0, -name.length) : "";
  return element(
    "li",
    { role: "option", id: `match-${index}`, title: signature },
    element("span.kind", {}, kind.replace("_", " ")),
    element("span.name", {}, element("span.scope", {}, scope), element("span.own", {}, name)),
    element("span.aside.path", {}, `${path}:${line}`),
  );
}

function activate(index) {
  active = matches.length && (index + matches.length) % matches.length;
  [...list.children].forEach((option, each) => option.setAttribute("aria-selected", each === active));
  input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  list.children[active]?.scrollIntoView({ block: "nearest" });
}

function choose(match) {
  if (!match) return;
  reset();
  input.blur();
  location.hash = address({ project, symbol: match.symbolId });
}

function reset() {
  nextSearch();
  searching = Promise.resolve(false);
  input.value = "";
  show([], null);
  setOpen(false);
}

function setOpen(isOpen) {
  byId("search-popup").hidden = !isOpen;
  input.setAttribute("aria-expanded", isOpen);
}

const KEYS = {
  ArrowDown: () => activate(active + 1),
  ArrowUp: () => activate(active - 1),
  Enter: async () => (await searching) && choose(matches[active]),
  Escape: () => (input.value ? reset() : input.blur()),
};

for (const type of ["input", "focus"]) input.addEventListener(type, () => (searching = search()));
input.addEventListener("blur", () => setOpen(false));
input.addEventListener("keydown", (event) => {
  if (!KEYS[event.key] || event.isComposing) return;
  event.preventDefault();
  KEYS[event.key]();
});
// Keeps the focus in the box, whose blur would close the list before the click lands.
byId("search-popup").addEventListener("mousedown", (event) => event.preventDefault());
list.addEventListener("click", ({ target }) => choose(matches[[...list.children].indexOf(target.closest("li"))]));
addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), select");
  if (event.ctrlKey || event.metaKey ? event.key === "k" : event.key === "/" && !isTyping) {
    event.preventDefault();
    input.focus();
  }
});
