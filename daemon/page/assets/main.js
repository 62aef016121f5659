// Follows the address and the daemon, and tells each part of the page what to show.

import * as api from "./api.js";
import { showCache } from "./cache.js";
import { address, byId, element, fill, lastPart, number, redraw } from "./dom.js";
import { showLogs } from "./logs.js";
import { showProjects } from "./projects.js";
import { searchIn } from "./search.js";
import { refreshSymbol, showSymbol } from "./symbol.js";

const POLL_MILLIS = { busy: 250, quiet: 1500 };

let overview = null;
let isLocked = false;
let pollTimer;
/** Where the "Call graph" link leads back to. */
let lastGraph = {};
/** Changes when the chosen project's index does. */
let indexStamp;

function route() {
  const parameters = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const project = parameters.project ?? overview?.default ?? overview?.projects[0]?.root;
  const view = parameters.symbol || parameters.file || parameters.view === "graph" ? "symbol" : "overview";
  return { ...parameters, project, view };
}

function showRoute() {
  const { view, project, symbol, file, line } = route();
  const shown = isLocked ? "locked" : overview && view;
  for (const id of ["locked", "overview", "symbol"]) byId(id).hidden = id !== shown;
  searchIn(isLocked ? undefined : project);
  if (!overview || isLocked) return;

  if (symbol || lastGraph.project !== project) lastGraph = { project, symbol };
  link("to-overview", { project }, view === "overview");
  link("to-graph", { view: "graph", ...lastGraph }, view === "symbol");
  showOverview(project);
  if (view === "symbol") {
    showSymbol({ project, symbol, file, line: Number(line) });
  } else {
    document.title = project ? `${lastPart(project)} · cgd` : "cgd";
    showCache(project);
  }
}

function link(id, parameters, isCurrent) {
  byId(id).href = address(parameters);
  byId(id).ariaCurrent = isCurrent ? "page" : null;
}

function showOverview(chosen) {
  const { daemon, projects, logs } = overview;
  const memory = `${number(Math.round(daemon.rssBytes / 2 ** 20))} MB`;
  fill(byId("daemon"), `${daemon.version} · pid ${daemon.pid} · ${memory}`);
  showChoices(projects.map(({ root }) => root), chosen);
  showProjects(projects, chosen);
  showLogs(logs, daemon.logs);
}

function showChoices(roots, chosen) {
  const isUnique = (root) => roots.filter((other) => lastPart(other) === lastPart(root)).length === 1;
  const option = (root) => element("option", { value: root }, isUnique(root) ? lastPart(root) : root);
  redraw(byId("project"), { roots, chosen }, () => roots.map(option));
  if (byId("project").value !== chosen) byId("project").value = chosen;
  byId("project").hidden = roots.length === 0;
}

async function poll() {
  const before = { project: route().project, isReady: overview && !isLocked };
  try {
    overview = await api.overview();
    isLocked = false;
    setOffline(false);
  } catch (error) {
    isLocked = error.status === 401;
    setOffline(!isLocked);
  }
  const isRouteNew = isLocked || !before.isReady || before.project !== route().project;
  if (isRouteNew) showRoute();
  if (overview && !isLocked) followIndex(route(), { isShownAlready: isRouteNew });
  clearTimeout(pollTimer);
  const isBusy = overview?.projects.some(({ progress }) => progress && progress.phase !== "idle");
  // A page that nobody sees asks nothing, so that the daemon can go idle.
  if (!isLocked && !document.hidden) pollTimer = setTimeout(poll, POLL_MILLIS[isBusy ? "busy" : "quiet"]);
}

function followIndex({ project, view }, { isShownAlready }) {
  showOverview(project);
  const status = overview.projects.find(({ root }) => root === project);
  // Only a question loads a project again, or looks at one that has no watches.
  if (view === "symbol" && !isShownAlready && (status?.state === "unloaded" || status?.sweepReason)) refreshSymbol();
  if (status?.state !== "ready" || status.progress.phase !== "idle") return;
  const stamp = [project, status.version, status.graphsComputed].join();
  if (stamp === indexStamp) return;
  indexStamp = stamp;
  if (isShownAlready) return;
  if (view === "symbol") refreshSymbol();
  else showCache(project);
}

function setOffline(isOffline) {
  byId("offline").hidden = !isOffline;
  byId("daemon").classList.toggle("offline", isOffline);
}

byId("project").addEventListener("change", ({ target }) => {
  location.hash = address({ view: route().view === "symbol" && "graph", project: target.value });
});
addEventListener("hashchange", () => {
  if (api.takeToken() || isLocked) poll();
  if (!isLocked) showRoute();
});
addEventListener("focus", () => route().view === "symbol" && refreshSymbol());
document.addEventListener("visibilitychange", () => document.hidden || poll());

api.takeToken();
poll();
