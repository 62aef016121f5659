// Talks to the daemon, with the token from the page's address.

const TOKEN = "cgd-token";
/** A daemon that takes longer to say how it is counts as one that does not answer. */
const PATIENCE_MILLIS = 5000;

class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

let token = null;
/** What the address brought. It takes the place of the token only once the daemon has accepted it. */
let offer = null;

/** Moves a token or a ticket out of the address, which is copied and shown. Says whether there was one. */
export function takeToken() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  if (!parameters.has("token") && !parameters.has("ticket")) return false;
  offer = { token: parameters.get("token"), ticket: parameters.get("ticket") };
  parameters.delete("token");
  parameters.delete("ticket");
  history.replaceState(null, "", `#${parameters}`);
  return true;
}

/** Tabs share the token. Where storage is turned off, it lasts until the page is reloaded. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

async function tryOffer(signal) {
  const tried = offer;
  try {
    if (tried.ticket) Object.assign(tried, { token: await request("/page/token", {}, signal, tried.ticket), ticket: null });
    await request("/page/lexicons", null, signal, tried.token);
    token = tried.token;
    withStorage((storage) => storage.setItem(TOKEN, token));
  } catch (error) {
    if (error.status !== 401) throw error;
  }
  if (offer === tried) offer = null;
}

export async function overview() {
  const signal = AbortSignal.timeout(PATIENCE_MILLIS);
  if (offer) await tryOffer(signal);
  token ??= withStorage((storage) => storage.getItem(TOKEN));
  return request("/page/overview", null, signal);
}

let knownLexicons;

export async function lexicons() {
  return (knownLexicons ??= await request("/page/lexicons"));
}

export const ask = (project, question, signal) => request("/page/question", { project, question }, signal);

export async function manage(projectPath, command, options = {}) {
  return (await request("/management/command", { command, projectPath, ...options })).functionGraphCache;
}

/** Makes signals, each of which aborts the one before it, so that a late answer is never shown. */
export function onlyLatest() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

async function request(path, body, signal, key = token) {
  if (!/^\w+$/.test(key ?? "")) throw new Refused(401, "The token is missing.");
  const options = { signal, headers: { Authorization: `Bearer ${key}` } };
  if (body) Object.assign(options, { method: "POST", body: JSON.stringify(body) });
  const response = await fetch(path, options).catch((cause) => {
    throw new Error("The daemon does not answer.", { cause });
  });
  const answer = await response.json();
  if (!response.ok) throw new Refused(response.status, answer.error);
  return answer;
}
