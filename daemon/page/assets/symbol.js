// Asks about one symbol, and hands the answers to the graph and the source.

import { ask, lexicons, onlyLatest } from "./api.js";
import { byId, code, element, fault, fill, loading } from "./dom.js";
import { callees, callers, showCentre } from "./graph.js";
import { calleeNodes, callerNodes } from "./neighbours.js";
import { showSource } from "./source.js";

/** How many call sites are fetched at a time. */
const SITES_STEP = 2000;

const nextSymbol = onlyLatest();
const nextCallers = onlyLatest();

let target = {};
let siteLimit = SITES_STEP;
let isLoading = false;
/** Whether what is loading may be older than an edit. */
let isRefreshOwed = false;

export async function showSymbol(chosen) {
  target = chosen;
  siteLimit = SITES_STEP;
  if (target.symbol) return load({ isNew: true });
  nextSymbol();
  document.title = "Call graph · cgd";
  const how = ["Press ", element("kbd", {}, "/"), " and type part of a name, to see its callers and callees beside its source."];
  if (target.project) showMessage("Search for a function", how);
  else showMessage("No project is loaded", ["Run ", code("cgctl index"), " in one."]);
}

/** Asks again, and redraws only what has changed. */
export function refreshSymbol() {
  isRefreshOwed = isLoading;
  if (target.symbol && !isLoading) load({ isNew: byId("symbol-panes").hidden });
}

async function load({ isNew }) {
  const signal = nextSymbol();
  const { project, symbol, line } = target;
  if (isNew && byId("symbol-panes").hidden) showMessage(null, loading("Waiting for the index"));
  setLoading(true, isNew);
  const showCallers = askCallers();
  try {
    const answers = ["show", "callees"].map((about) => ask(project, { about, symbol }, signal));
    const [shown, calls, languages] = await Promise.all([...answers, lexicons()]);
    document.title = `${shown.symbol.qualifiedName} · cgd`;
    byId("symbol-message").hidden = true;
    byId("symbol-panes").hidden = false;
    if (isNew) [callers, callees].forEach((side) => side.reset());
    showCentre(shown.symbol, { takesFocus: isNew });
    showSource(project, { ...shown, languages }, calls?.rows ?? [], isNew && { line });
    callees.show(project, calleeNodes(calls?.rows ?? []), { total: calls?.total, none: whyNoCallees(shown.symbol, calls) });
    showCallers();
  } catch (error) {
    if (!signal.aborted && (isNew || error.status)) showMessage("This symbol cannot be shown", fault(error));
  }
  if (signal.aborted) return;
  setLoading(false);
  if (isRefreshOwed) refreshSymbol();
}

/** Starts the question, which may be slow, and gives a function that shows its answer when it comes. */
function askCallers() {
  const signal = nextCallers();
  const { project, symbol } = target;
  const selection = { limit: siteLimit, excludeTests: byId("hide-tests").checked };
  const asking = ask(project, { about: "callers", symbol, selection }, signal).catch((error) => ({ error }));
  return async () => {
    const { rows, total, unseen, unseenTotal, error } = await asking;
    if (signal.aborted) return;
    if (error) return callers.show(project, [], { none: fault(error) });
    const more = rows.length < total && { shown: rows.length, fetch: fetchMoreCallers };
    callers.show(project, callerNodes(rows), { total, more, unseen, unseenTotal, none: "No callers found (syntactic)" });
  };
}

function fetchMoreCallers() {
  siteLimit += SITES_STEP;
  askCallers()();
}

function whyNoCallees({ definition }, calls) {
  if (!calls) return "Only a function has calls of its own";
  return definition ? "No calls found" : "The project has no body for it";
}

function setLoading(value, isVisible = false) {
  isLoading = value;
  byId("symbol-panes").ariaBusy = value && isVisible;
}

function showMessage(title, words) {
  setLoading(false);
  byId("symbol-panes").hidden = true;
  fill(byId("symbol-message"), title && element("h1", {}, title), element("p", {}, words)).hidden = false;
}

byId("hide-tests").addEventListener("change", () => askCallers()());
