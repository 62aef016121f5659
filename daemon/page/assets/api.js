// Talks to the daemon, with the token from the page's address.

const TOKEN = "cgd-token";

class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

let token = null;

/** Moves a token out of the address, which is copied and shown, into storage that other tabs share. */
export function takeToken() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  if (parameters.has("token")) {
    token = parameters.get("token");
    parameters.delete("token");
    history.replaceState(null, "", `#${parameters}`);
  }
  try {
    token ??= localStorage.getItem(TOKEN);
    if (token) localStorage.setItem(TOKEN, token);
  } catch {
    // Where storage is turned off, the token lasts until the page is reloaded.
  }
}

export const overview = () => request("/page/overview");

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

async function request(path, body, signal) {
  if (!/^\w+$/.test(token ?? "")) throw new Refused(401, "The token is missing.");
  const options = { signal, headers: { Authorization: `Bearer ${token}` } };
  if (body) Object.assign(options, { method: "POST", body: JSON.stringify(body) });
  const response = await fetch(path, options).catch((cause) => {
    throw new Error("The daemon does not answer.", { cause });
  });
  const answer = await response.json();
  if (!response.ok) throw new Refused(response.status, answer.error);
  return answer;
}
