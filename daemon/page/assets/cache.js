// The Function Graph Cache panel. Only what a dry run has just previewed can be pruned.

import { manage, onlyLatest } from "./api.js";
import { address, byId, code, count, element, fault, fill, loading, number, redraw, tag } from "./dom.js";

const STATS = "function_graph_cache_stats";
const PRUNE = "function_graph_cache_prune_versions";
const GRAPHS_SHOWN = 5;

const form = byId("prune-form");
const nextStats = onlyLatest();
const nextPreview = onlyLatest();

let project = null;
/** The options and the outcome of the last dry run, if it succeeded and nothing has changed since. */
let previewed = null;

export async function showCache(chosen) {
  const signal = nextStats();
  const show = (data, draw) => signal.aborted || redraw(byId("cache-stats"), data, draw);
  if (chosen !== project) {
    project = chosen;
    forgetPreview();
    byId("prune-fields").disabled = byId("cache-refresh").disabled = !project;
    show(project ?? null, () => element("p.empty", {}, project ? loading("Counting") : "No project is loaded."));
  }
  if (!project) return;
  try {
    show(await manage(project, STATS), drawReport);
  } catch (error) {
    show(error.message, () => element("p.empty", {}, fault(error)));
  }
}

function drawReport({ stats, currentVersions, warning }) {
  const figures = {
    Graphs: number(stats.graphResults),
    Edges: number(stats.graphEdges),
    "Parsed files": number(stats.astExtracts),
    Oldest: drawTime(stats.oldestUpdatedAt),
    Newest: drawTime(stats.newestUpdatedAt),
  };
  const figure = ([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value));
  const tools = [code("get_function_body_graph"), " and ", code("get_context_pack")];
  const none = element("p.empty", {}, "No graph is stored yet. ", tools, " store the ones that they make.");
  return [
    element("dl.figures", {}, Object.entries(figures).map(figure)),
    warning && element("p.warning", {}, warning),
    stats.graphResults ? [drawVersions(stats, currentVersions), drawLargest(stats.edgeCountsByGraph)] : none,
  ];
}

function drawVersions(stats, current) {
  const rows = (part, list) =>
    stats[list].map(({ version, graphResults, oldestUpdatedAt, newestUpdatedAt }) => [
      part,
      [code(version), " ", current[list].includes(version) ? tag("current", "good") : tag("other", "warn")],
      number(graphResults),
      drawTime(oldestUpdatedAt),
      drawTime(newestUpdatedAt),
    ]);
  const all = [...rows("Parser", "parserVersions"), ...rows("Resolver", "resolverVersions")];
  return drawTable("versions", ["Made by", "Version", "Graphs", "Oldest", "Newest"], all);
}

function drawLargest(graphs) {
  const row = ({ functionSymbolId: symbol, edgeCount, updatedAt }) => [
    symbol ? element("a", { href: address({ project, symbol }), title: symbol }, symbol.replace(/@\w+$/, "")) : "unknown",
    drawBar(edgeCount / (graphs[0].edgeCount || 1)),
    number(edgeCount),
    drawTime(updatedAt),
  ];
  return drawTable("largest", ["Largest graphs", "", "Edges", "Stored"], graphs.slice(0, GRAPHS_SHOWN).map(row));
}

function drawBar(share) {
  const bar = element("div.bar-chart");
  bar.style.width = `${100 * share}%`;
  return bar;
}

function drawTable(name, headings, rows) {
  const row = (cell) => (values) => element("tr", {}, values.map((value) => element(cell, {}, value)));
  return element(`table.${name}`, {}, element("thead", {}, row("th")(headings)), element("tbody", {}, rows.map(row("td"))));
}

/** The time of day for today, else the date. */
function drawTime(text) {
  if (!text) return "–";
  const time = new Date(text);
  const isToday = time.toDateString() === new Date().toDateString();
  const shown = time.toLocaleString("en-GB", isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
  return element("time", { datetime: text, title: time.toLocaleString() }, shown);
}

function forgetPreview() {
  previewed = null;
  byId("prune").disabled = true;
  fill(byId("prune-result"), element("span.aside", {}, "A dry run comes first."));
  return nextPreview();
}

function readOptions() {
  const fields = new FormData(form);
  const list = (name) => fields.get(name).split(/[\s,]+/).filter(Boolean);
  return {
    keepCurrent: fields.has("keepCurrent"),
    keepParserVersions: list("keepParserVersions"),
    keepResolverVersions: list("keepResolverVersions"),
  };
}

/** With `promised`, it prunes, unless a new dry run finds that this would remove anything else. */
async function prune(options, promised) {
  const signal = forgetPreview();
  const say = (words) => signal.aborted || fill(byId("prune-result"), words);
  say(loading(promised ? "Pruning" : "Counting"));
  try {
    const run = async (dryRun) => describe((await manage(project, PRUNE, { ...options, dryRun })).pruned);
    const outcome = await run(true);
    const dryRun = outcome !== promised || signal.aborted;
    say(dryRun ? `${promised ? "The cache has changed. " : ""}Would remove ${outcome}.` : `Removed ${await run(false)}.`);
    if (dryRun && !signal.aborted) {
      previewed = { options, outcome };
      byId("prune").disabled = false;
    }
    showCache(project);
  } catch (error) {
    say(fault(error));
  }
}

function describe({ graphResultsPruned: graphs, graphEdgesPruned: edges, astExtractsPruned: files }) {
  return graphs + files ? `${count(graphs, "graph")}, ${count(edges, "edge")} and ${count(files, "parsed file")}` : "nothing";
}

form.addEventListener("input", forgetPreview);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  prune(readOptions());
});
byId("prune").addEventListener("click", () => {
  // The button is about to be disabled, which would drop the focus.
  byId("dry-run").focus();
  prune(previewed.options, previewed.outcome);
});
byId("cache-refresh").addEventListener("click", () => showCache(project));
