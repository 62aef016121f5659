// Builds elements and words. Every string becomes a text node, so no name or source is ever markup.

/** Controls, and the marks that would show source in another order than a compiler reads it. */
const INVISIBLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

export const byId = (id) => document.getElementById(id);

/** An element from `tag.class.class`, with attributes and children. What is null or false is left out. */
export function element(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (isPresent(value)) made.setAttribute(name, value);
  }
  return fill(made, children);
}

/** Replaces the children of an element, and gives it back. */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat(Infinity).filter(isPresent)) {
    parent.append(child instanceof Node ? child : String(child).replace(INVISIBLE, spellOut));
  }
  return parent;
}

const drawn = new WeakMap();

/** Fills an element unless it shows this data already, which keeps focus, selection and scrolling. */
export function redraw(parent, data, draw) {
  const key = JSON.stringify(data);
  if (drawn.get(parent) !== key) fill(parent, draw(data));
  drawn.set(parent, key);
}

const isPresent = (value) => value !== null && value !== undefined && value !== false;
const spellOut = (character) => `\\u{${character.codePointAt(0).toString(16)}}`;

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const lastPart = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;
export const tag = (text, tone = "") => element("span.tag", { "data-tone": tone }, text);
export const code = (text) => element("code", {}, text);
export const loading = (text) => element("span.loading", {}, text);
export const fault = (error) => element("span.fault", {}, error.message);

/** The address of a view. Null values are left out. */
export function address(parameters) {
  return `#${new URLSearchParams(Object.entries(parameters).filter(([, value]) => isPresent(value)))}`;
}
