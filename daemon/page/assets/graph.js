// The graph's nodes: a column of callers, the chosen symbol, and a column of callees.
// The columns scroll, so a function with hundreds of callers takes no more room than any other.

import { address, byId, count, element, fill, lastPart, loading, number, redraw, tag } from "./dom.js";
import { drawEdges } from "./edges.js";
import { markLines } from "./source.js";

/** A shorter column needs no filter. */
const FILTER_FROM = 10;

class Side {
  #nodes = [];
  #project;
  #details = {};
  /** How the column is to stand once it has its nodes. */
  #restoring = null;

  constructor(id, noun) {
    const part = (selector) => byId(id).querySelector(selector);
    [this.list, this.filter, this.total, this.note] = ["ul", "input", ".aside", ".note"].map(part);
    this.noun = noun;
    this.filter.addEventListener("input", () => {
      this.list.parentElement.scrollTop = 0;
      this.#draw();
    });
    this.filter.addEventListener("keydown", (event) => {
      if (event.key !== "ArrowDown" && event.key !== "Enter") return;
      event.preventDefault();
      this.focus();
    });
    // A column is one stop for the Tab key: the node that last had the focus.
    this.list.addEventListener("focusin", ({ target }) => {
      this.#stop()?.setAttribute("tabindex", -1);
      target.tabIndex = 0;
    });
  }

  /** What `reset` needs to put the column back as it is. */
  view() {
    const focused = [...this.list.children].indexOf(document.activeElement.parentElement);
    return { filter: this.filter.value, top: this.list.parentElement.scrollTop, focused };
  }

  reset(view) {
    this.filter.value = view?.filter ?? "";
    this.#restoring = null;
    this.show(null, [], { none: loading("Looking") });
    this.#restoring = view;
  }

  /** `total` counts call sites, `none` stands in for an empty list, and `more` fetches further sites. */
  show(project, nodes, details) {
    [this.#project, this.#nodes, this.#details] = [project, nodes, details];
    this.filter.hidden = nodes.length < FILTER_FROM && !this.filter.value;
    this.#draw();
    if (!this.#restoring) return;
    this.list.children[this.#restoring.focused]?.firstChild.focus({ preventScroll: true });
    this.list.parentElement.scrollTop = this.#restoring.top;
    this.#restoring = null;
  }

  focus() {
    this.#stop()?.focus();
  }

  #stop() {
    return this.list.querySelector("[tabindex='0']");
  }

  #draw() {
    const words = this.filter.value.toLowerCase().split(/\s+/);
    const text = ({ scope, name, path }) => `${scope}::${name} ${scope}.${name} ${path}`.toLowerCase();
    const nodes = this.#nodes.filter((node) => words.every((word) => text(node).includes(word)));
    const focused = [...this.list.children].indexOf(document.activeElement.parentElement);
    redraw(this.list, nodes, () => nodes.map((node, index) => element("li", {}, this.#drawNode(node, index))));
    this.list.children[focused]?.firstChild.focus({ preventScroll: true });
    this.#drawCounts(nodes.length);
    drawEdges();
  }

  #drawCounts(shown) {
    const { total, none, more, unseen, unseenTotal } = this.#details;
    const all = this.#nodes.length;
    const counts = shown < all ? `${number(shown)} of ${number(all)} shown` : total > 0 && count(total, "call site");
    fill(this.total, counts);
    fill(this.note, shown === 0 && (all ? `No ${this.noun} matches` : none), more && this.#drawMore(more, total), unseenTotal > 0 && this.#drawUnseen(unseen, unseenTotal));
  }

  #drawUnseen(places, total) {
    const row = ({ path, line, why, text }) => element("span.where", { title: text }, `${path}:${line} `, tag(why, "warn"));
    return element("span.unseen", {}, `Not ruled out: ${number(total)}`, places.map(row));
  }

  #drawMore({ shown, fetch }, total) {
    const button = element("button", { type: "button" }, "Show more");
    button.addEventListener("click", () => {
      this.list.lastChild?.firstChild.focus();
      button.replaceWith(loading("Looking"));
      fetch();
    });
    return element("span.more", {}, `The first ${number(shown)} of ${count(total, "site")}`, button);
  }

  #drawNode({ symbol, name, scope, path, lines, edge, mark, basis }, index) {
    const isCaller = this.noun === "caller";
    const place = isCaller ? `${path}:${lines.join(", ")}` : path;
    const attributes = {
      href: (symbol || isCaller) && address({ project: this.#project, symbol, file: !symbol && path, line: isCaller && lines[0] }),
      tabindex: index === 0 ? 0 : -1,
      title: [scope ? `${name} in ${scope}` : name, place, basis].filter(Boolean).join("\n"),
      "data-edge": edge,
      "data-lines": !isCaller && lines.join(),
    };
    const where = [scope.split(/::|\./).at(-1), path && lastPart(path)].filter(Boolean).join(" · ");
    return element(
      attributes.href ? "a.node" : "span.node",
      attributes,
      element("span.row", {}, element("span.name", {}, name), lines.length > 1 && element("span.times", {}, `×${lines.length}`)),
      element("span.row", {}, element("span.where", {}, where), mark && tag(mark, edge === "guessed" ? "warn" : "")),
    );
  }
}

export const callers = new Side("callers", "caller");
export const callees = new Side("callees", "callee");

export function showCentre(symbol, { takesFocus }) {
  redraw(byId("centre"), symbol, ({ kind, name, qualifiedName, signature }) => {
    const scope = qualifiedName.endsWith(name) && qualifiedName.slice(0, -name.length).replace(/(::|\.)$/, "");
    // Long names wrap between their words.
    const wrapping = (text) => text.split(/(?<=[a-z])(?=[A-Z])|(?<=[^_]_|::|\.)/).map((word) => [word, element("wbr")]);
    return [
      element("span.kind", {}, kind.replace("_", " ")),
      element("h1", { title: signature }, wrapping(name)),
      scope && element("span.where", {}, wrapping(scope)),
    ];
  });
  if (takesFocus && document.activeElement !== byId("search")) byId("centre").focus({ preventScroll: true });
}

/** Where an arrow key leads from a node, or from the centre if there is no item. */
function neighbour(key, item) {
  const list = item?.parentElement;
  const items = { ArrowUp: item?.previousSibling, ArrowDown: item?.nextSibling, Home: list?.firstChild, End: list?.lastChild };
  const columns = [callers, byId("centre"), callees];
  const column = item ? columns.findIndex((each) => each.list === list) : 1;
  return items[key]?.firstChild ?? { ArrowLeft: columns[column - 1], ArrowRight: columns[column + 1] }[key];
}

byId("graph").addEventListener("keydown", (event) => {
  if (!event.target.matches(".node, #centre") || event.altKey || event.ctrlKey || event.metaKey) return;
  const next = neighbour(event.key, event.target.closest("li"));
  if (next) event.preventDefault();
  next?.focus();
});

function point(node, { scroll }) {
  markLines(node?.dataset.lines?.split(",") ?? [], { scroll });
  drawEdges();
}

byId("graph").addEventListener("pointerover", ({ target }) => point(target.closest(".node"), { scroll: false }));
byId("graph").addEventListener("pointerleave", () => point(null, { scroll: false }));
byId("graph").addEventListener("focusin", ({ target }) => point(target.closest(".node"), { scroll: true }));
