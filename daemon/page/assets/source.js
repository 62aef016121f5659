// The source of the chosen symbol, in which each bound call is a link.
// The colours come from a rough lexer, made from the language's lexicon. Links come from the index.

import { address, byId, code, element, fill, number, redraw } from "./dom.js";

/** A longer symbol, such as a namespace, is cut. */
const MAX_LINES = 5000;
const MAX_LINE_LENGTH = 1000;

const PLAIN = { keywords: [], lineComment: "//", hasBlockComments: true, quotes: [{ mark: '"' }] };

function lexiconFor(path, languages) {
  const extension = path.split(".").at(-1).toLowerCase();
  return languages.find(({ extensions }) => extensions.includes(extension)) ?? PLAIN;
}

function lexer({ lineComment, hasBlockComments, quotes }) {
  const comment = `${lineComment}.*${hasBlockComments ? String.raw`|/\*[^]*?\*/` : ""}`;
  const quoted = ({ mark, spansLines }) => String.raw`${mark}(?:\\.|[^\\${spansLines ? "" : "\\n"}])*?${mark}`;
  // Where an apostrophe opens no string it holds one character, or nothing.
  const string = [...quotes.map(quoted), /'(?:\\.[^'\n]*|[^\\\n])'/.source].join("|");
  const rest = String.raw`(?<number>\d[\w.]*)|(?<word>[\p{L}_$][\p{L}\p{N}_$]*)|\s+|[^]`;
  return new RegExp(`(?<comment>${comment})|(?<string>${string})|${rest}`, "gu");
}

/** `opening` is given when the symbol is new to the view, with the line to show first if there is one. */
export function showSource(project, { symbol, source, languages }, calls, opening) {
  const { path, startLine, endLine } = symbol;
  fill(byId("source-title"), path).title = path;
  fill(byId("source-lines"), startLine === endLine ? `line ${startLine}` : `lines ${startLine}–${endLine}`);
  const bound = Map.groupBy(calls.filter(({ target }) => target), ({ line, target }) => `${line} ${target.name}`);
  const link = (line, word) => drawCall(project, word, bound.get(`${line} ${word}`));
  const cut = [`The first ${number(MAX_LINES)} lines; `, code("cgctl show"), " prints them all."];
  redraw(byId("source"), { project, symbol, source, calls }, () => [
    element("div.code", {}, drawLines(source, startLine, lexiconFor(path, languages), link)),
    source.length > MAX_LINES && element("p.empty", {}, cut),
  ]);
  if (!opening) return;
  byId("source").scrollTo(0, 0);
  byId("source").querySelector(".origin")?.classList.remove("origin");
  lineAt(opening.line)?.classList.add("origin");
  reveal(lineAt(opening.line));
}

/** The lines within the limits, less the indentation of the first. */
function fitted(source) {
  const [indent] = /^\s*/.exec(source[0] ?? "");
  return source.slice(0, MAX_LINES).map((whole) => {
    const line = whole.startsWith(indent) ? whole.slice(indent.length) : whole;
    return line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line;
  });
}

function drawLines(source, startLine, lexicon, link) {
  const keywords = new Set(lexicon.keywords);
  const lines = [[]];
  for (const { 0: whole, groups } of fitted(source).join("\n").matchAll(lexer(lexicon))) {
    const kind = keywords.has(whole) ? "keyword" : Object.keys(groups).find((name) => groups[name]);
    whole.split("\n").forEach((text, index) => {
      if (index > 0) lines.push([]);
      lines.at(-1).push({ text, kind });
    });
  }
  return lines.map((tokens, index) => drawLine(startLine + index, tokens, link));
}

function drawLine(line, tokens, link) {
  // In `auto size = size()`, only the second is the call.
  const mayBeCall = (text, index) =>
    tokens[index + 1]?.text === "(" || tokens.filter((other) => other.text === text).length === 1;
  const draw = ({ text, kind }, index) => {
    const call = (kind === "word" || kind === "keyword") && link(line, text);
    if (call && mayBeCall(text, index)) return call;
    return kind && kind !== "word" ? element(`span.${kind}`, {}, text) : text;
  };
  return element("div", { "data-line": line }, tokens.map(draw));
}

/** A link, unless namesakes on one line go to different functions. */
function drawCall(project, word, calls) {
  if (!calls || calls.some(({ target }) => target.symbolId !== calls[0].target.symbolId)) return null;
  const { target, ambiguous, class: certainty } = calls[0];
  const attributes = { href: address({ project, symbol: target.symbolId }), title: target.signature, tabindex: -1 };
  return element(ambiguous || certainty !== "precise" ? "a.guessed" : "a", attributes, word);
}

export function markLines(lines, { scroll }) {
  for (const line of byId("source").querySelectorAll(".marked")) line.classList.remove("marked");
  for (const line of lines) lineAt(line)?.classList.add("marked");
  if (scroll) reveal(lineAt(lines[0]));
}

const lineAt = (line) => byId("source").querySelector(`[data-line="${Number(line)}"]`);

/** Scrolls the source alone, where `scrollIntoView` would move the page too. */
function reveal(line) {
  const pane = byId("source");
  const top = line?.offsetTop - pane.scrollTop;
  if (top < 0 || top > pane.clientHeight - 40) pane.scrollTop = line.offsetTop - pane.clientHeight / 3;
}
