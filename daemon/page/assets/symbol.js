// Asks about one symbol, and hands the answers to the graph and the source.

import { ask, lexicons, onlyLatest } from "./api.js";
import { address, byId, code, element, fault, fill, loading } from "./dom.js";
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
/** The symbol as it was last shown, by which it is found again when an edit changes its id. */
let lastShown = null;
/** The entry of the history that is shown, and how the columns stood when each earlier one was left. */
let entry = null;
const leftViews = new Map();

export async function showSymbol(chosen) {
  if (entry) leftViews.set(entry, { siteLimit, sides: [callers, callees].map((side) => side.view()) });
  entry = history.state?.entry ?? crypto.randomUUID();
  history.replaceState({ entry }, "");
  [target, lastShown] = [chosen, null];
  siteLimit = leftViews.get(entry)?.siteLimit ?? SITES_STEP;
  if (target.symbol || target.file) return load({ isNew: true, views: leftViews.get(entry)?.sides });
  nextSymbol();
  document.title = "Call graph · cgd";
  const how = ["Press ", element("kbd", {}, "/"), " and type part of a name, to see its callers and callees beside its source."];
  if (target.project) showMessage("Search for a function", how);
  else showMessage("No project is loaded", ["Run ", code("cgctl index"), " in one."]);
}

/** Asks again, and redraws only what has changed. */
export function refreshSymbol() {
  isRefreshOwed = isLoading;
  if ((target.symbol || target.file) && !isLoading) load({ isNew: byId("symbol-panes").hidden });
}

async function load({ isNew, views = [] }) {
  const signal = nextSymbol();
  const { project, symbol, file, line } = target;
  if (isNew && byId("symbol-panes").hidden) showMessage(null, loading("Waiting for the index"));
  setLoading(true, isNew);
  const showCallers = askCallers();
  try {
    const around = () => [ask(project, { about: "around", file, line: line || 1 }, signal), null];
    const answers = symbol ? ["show", "callees"].map((about) => ask(project, { about, symbol }, signal)) : around();
    const [shown, calls, languages] = await Promise.all([...answers, lexicons()]);
    lastShown = symbol ? shown.symbol : null;
    document.title = `${shown.symbol.qualifiedName} · cgd`;
    byId("symbol-message").hidden = true;
    byId("symbol-panes").hidden = false;
    if (isNew) [callers, callees].forEach((side, index) => side.reset(views[index]));
    showCentre(shown.symbol, { takesFocus: isNew });
    showSource(project, { ...shown, languages }, calls?.rows ?? [], isNew && { line });
    callees.show(project, calleeNodes(calls?.rows ?? []), { total: calls?.total, none: whyNoCallees(shown.symbol, calls) });
    showCallers();
  } catch (error) {
    if (error.status && (await followEdit(signal))) return load({ isNew: false });
    if (!signal.aborted && (isNew || error.status)) showMessage("This symbol cannot be shown", fault(error));
  }
  if (signal.aborted) return;
  setLoading(false);
  if (isRefreshOwed) refreshSymbol();
}

/** Finds the open symbol under its new id: in its file, else at its line, else wherever it has moved. */
async function followEdit(signal) {
  if (!lastShown) return false;
  const { path, qualifiedName, line } = lastShown;
  for (const symbol of [`${path}:${qualifiedName}`, `${path}:${line}`, qualifiedName]) {
    const shown = await ask(target.project, { about: "show", symbol }, signal).catch(() => null);
    if (signal.aborted || shown?.symbol.qualifiedName !== qualifiedName || shown.symbol.symbolId === target.symbol) continue;
    target = { ...target, symbol: shown.symbol.symbolId };
    history.replaceState(history.state, "", address({ project: target.project, symbol: target.symbol }));
    return true;
  }
  return false;
}

/** Starts the question, which may be slow, and gives a function that shows its answer when it comes. */
function askCallers() {
  const signal = nextCallers();
  const { project, symbol } = target;
  if (!symbol) return () => callers.show(project, [], { none: "The top level of a file runs when the file is loaded" });
  const selection = { limit: siteLimit, excludeTests: byId("hide-tests").checked };
  const asking = ask(project, { about: "callers", symbol, selection }, signal).catch((error) => ({ error }));
  return async () => {
    const { rows, total, unseen, unseenTotal, error } = await asking;
    if (signal.aborted) return;
    if (error) return callers.show(project, [], { none: fault(error) });
    const more = rows.length < total && { shown: rows.length, fetch: fetchMoreCallers };
    const none = selection.excludeTests ? "No callers found outside tests; those in tests are hidden" : "No callers found (syntactic)";
    callers.show(project, callerNodes(rows), { total, more, unseen, unseenTotal, none });
  };
}

function fetchMoreCallers() {
  siteLimit += SITES_STEP;
  askCallers()();
}

function whyNoCallees({ definition, kind }, calls) {
  if (kind === "file") return "Its calls are in the source";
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
