// The standard library, as far as it carries a project's types or shares names with its methods.
// Functions that start with `__` give syntax its type, and a method named "[]" is an index signature.

declare function __array<T>(...items: T[]): T[];
declare function __await<T>(value: PromiseLike<T>): T;
declare function __await<T>(value: T): T;
declare function __promise<T>(value: PromiseLike<T>): Promise<T>;
declare function __promise<T>(value: T): Promise<T>;
declare function __props<P>(component: (props: P) => unknown): P;
declare function __props<P>(component: new () => __Component<P, unknown>): P;

type Readonly<T> = T;
type Partial<T> = T;
type Required<T> = T;
type NonNullable<T> = T;
type NoInfer<T> = T;
type Pick<T, K> = T;
type Omit<T, K> = T;
type Exclude<T, U> = T;
type Extract<T, U> = T;
type ReadonlyArray<T> = Array<T>;
type ReadonlyMap<K, V> = Map<K, V>;
type ReadonlySet<T> = Set<T>;
type PropertyKey = string;
type TemplateStringsArray = string[];
interface Record<K, V> { [key: string]: V }

declare class Object {
  static keys(object): string[];
  static values<V>(object: Record<string, V>): V[];
  static entries<V>(object: Record<string, V>): [string, V][];
  static assign(target, ...sources);
  static freeze<T>(object: T): T;
  static seal<T>(object: T): T;
  static create(prototype, properties?); static fromEntries(entries); static getPrototypeOf(object);
  static defineProperty<T>(object: T, key, descriptor): T;
  toString(radix?): string; toLocaleString(...options): string; valueOf();
  hasOwnProperty(key): boolean; isPrototypeOf(value): boolean; propertyIsEnumerable(key): boolean;
}
declare class Function { call(...values); apply(receiver, values?); bind(...values): this }
declare class Boolean {}
// The result of a type guard, `x is T`.
declare class Guard_<T> extends Boolean { proven: T }
declare class Symbol { static for(key): symbol }
declare class Number { toFixed(digits?): string; toPrecision(digits?): string }
declare class String {
  [index: number]: string;
  [Symbol.iterator](): Iterator<string>;
  length: number;
  at(index): string; charAt(index): string; charCodeAt(index): number; codePointAt(index): number;
  concat(...parts): string; slice(start?, end?): string; substring(start, end?): string;
  substr(start, length?): string; repeat(count): string; normalize(form?): string;
  padStart(length, fill?): string; padEnd(length, fill?): string;
  trim(): string; trimStart(): string; trimEnd(): string; toLowerCase(): string; toUpperCase(): string;
  replace(pattern, by: (match: string) => string): string;
  replaceAll(pattern, by: (match: string) => string): string;
  split(separator, limit?): string[]; match(pattern): string[]; matchAll(pattern): Iterator<string[]>;
  includes(part, from?): boolean; startsWith(part, from?): boolean; endsWith(part, end?): boolean;
  indexOf(part, from?): number; lastIndexOf(part, from?): number; search(pattern): number;
  localeCompare(other, ...options): number;
}
declare class RegExp { test(text): boolean; exec(text): string[] }
declare class Date { static now(): number; getTime(): number; toISOString(): string; toJSON(): string }
declare class Error { name: string; message: string; stack: string }
declare class TypeError extends Error {}
declare class RangeError extends Error {}
declare class SyntaxError extends Error {}
declare class ReferenceError extends Error {}
declare class AggregateError extends Error {}

interface IteratorResult<T> { value: T; done: boolean }
interface Iterable<T> { [Symbol.iterator](): Iterator<T>; [Symbol.asyncIterator](): AsyncIterator<T> }
interface Iterator<T> extends Iterable<T> {
  next(value?): IteratorResult<T>; return(value?): IteratorResult<T>; throw(error?): IteratorResult<T>;
  toArray(): T[];
}
interface IterableIterator<T> extends Iterator<T> {}
interface Generator<T, R, N> extends Iterator<T> {}
interface AsyncIterable<T> { [Symbol.asyncIterator](): AsyncIterator<T> }
interface AsyncIterator<T> extends AsyncIterable<T> { next(value?): Promise<IteratorResult<T>> }
interface AsyncIterableIterator<T> extends AsyncIterator<T> {}
interface AsyncGenerator<T, R, N> extends AsyncIterator<T> {}
interface ArrayLike<T> { [index: number]: T; length: number }

declare class Array<T> implements Iterable<T>, ArrayLike<T> {
  static from<T>(items: Iterable<T>): T[];
  static from<T, U>(items: Iterable<T>, map: (item: T, index: number) => U): U[];
  static of<T>(...items: T[]): T[];
  static isArray(value): value is any[];
  at(index): T; pop(): T; shift(): T; push(...items: T[]): number; unshift(...items: T[]): number;
  concat(...more): T[]; slice(start?, end?): T[]; splice(start, count?, ...items: T[]): T[];
  fill(item: T, start?, end?): T[]; reverse(): T[]; toReversed(): T[]; flat(depth?): any[];
  join(separator?): string; includes(item, from?): boolean;
  indexOf(item, from?): number; lastIndexOf(item, from?): number;
  sort(compare?: (one: T, other: T) => number): T[];
  toSorted(compare?: (one: T, other: T) => number): T[];
  forEach(visit: (item: T, index: number, all: T[]) => void, receiver?): void;
  map<U>(map: (item: T, index: number, all: T[]) => U, receiver?): U[];
  flatMap<U>(map: (item: T, index: number, all: T[]) => U[], receiver?): U[];
  filter(test: (item: T, index: number, all: T[]) => unknown, receiver?): T[];
  find(test: (item: T, index: number, all: T[]) => unknown, receiver?): T;
  findLast(test: (item: T, index: number, all: T[]) => unknown, receiver?): T;
  findIndex(test: (item: T, index: number, all: T[]) => unknown, receiver?): number;
  findLastIndex(test: (item: T, index: number, all: T[]) => unknown, receiver?): number;
  some(test: (item: T, index: number, all: T[]) => unknown, receiver?): boolean;
  every(test: (item: T, index: number, all: T[]) => unknown, receiver?): boolean;
  reduce(step: (sum: T, item: T, index: number) => T): T;
  reduce<U>(step: (sum: U, item: T, index: number) => U, first: U): U;
  reduceRight(step: (sum: T, item: T, index: number) => T): T;
  reduceRight<U>(step: (sum: U, item: T, index: number) => U, first: U): U;
  keys(): Iterator<number>; values(): Iterator<T>; entries(): Iterator<[number, T]>;
}
declare class Map<K, V> implements Iterable<[K, V]> {
  constructor(entries?: Iterable<[K, V]>);
  size: number;
  get(key: K): V; set(key: K, value: V): this; has(key: K): boolean; delete(key: K): boolean; clear(): void;
  forEach(visit: (value: V, key: K) => void, receiver?): void;
  keys(): Iterator<K>; values(): Iterator<V>; entries(): Iterator<[K, V]>;
}
declare class Set<T> implements Iterable<T> {
  constructor(items?: Iterable<T>);
  size: number;
  add(item: T): this; has(item: T): boolean; delete(item: T): boolean; clear(): void;
  forEach(visit: (item: T) => void, receiver?): void;
  keys(): Iterator<T>; values(): Iterator<T>; entries(): Iterator<[T, T]>;
}
declare class WeakMap<K, V> extends Map<K, V> {}
declare class WeakSet<T> extends Set<T> {}
declare class WeakRef<T> { constructor(target: T); deref(): T }

interface PromiseLike<T> {
  then<U>(fulfilled?: (value: T) => PromiseLike<U> | U, rejected?: (reason) => unknown): Promise<U>;
}
declare class Promise<T> implements PromiseLike<T> {
  constructor(run: (resolve: (value: T) => void, reject: (reason) => void) => void);
  static resolve<T>(value: PromiseLike<T>): Promise<T>;
  static resolve<T>(value?: T): Promise<T>;
  static reject(reason?): Promise<never>;
  static all<T>(promises: Iterable<PromiseLike<T>>): Promise<T[]>;
  static race<T>(promises: Iterable<PromiseLike<T>>): Promise<T>;
  static any<T>(promises: Iterable<PromiseLike<T>>): Promise<T>;
  static allSettled(promises): Promise<any[]>;
  catch(rejected?: (reason) => unknown): Promise<T>;
  finally(settled?: () => void): Promise<T>;
}

// An object of the browser or of the runtime. These are its commonest members.
interface __Host {
  log(...values); warn(...values); error(...values); info(...values); debug(...values);
  addEventListener(...values); removeEventListener(...values); dispatchEvent(event); preventDefault();
  stopPropagation(); querySelector(selector); querySelectorAll(selector); getElementById(id);
  createElement(tag); appendChild(child); removeChild(child); getAttribute(name); setAttribute(name, value);
  on(...values); once(...values); off(...values); emit(...values); json();
}
declare const console: __Host, document: __Host, window: __Host, self: __Host, globalThis: __Host,
  global: __Host, process: __Host, module: __Host, navigator: __Host, location: __Host, history: __Host,
  performance: __Host, crypto: __Host, localStorage: __Host, sessionStorage: __Host,
  Math: __Host, Reflect: __Host, Intl: __Host, Buffer: __Host;
declare class JSON { static parse(text, revive?); static stringify(value, ...options): string }
declare class Proxy {}
declare class URL {}
declare class URLSearchParams {}
declare class AbortController {}
declare class ArrayBuffer {}
declare class Uint8Array {}
declare class TextEncoder {}
declare class TextDecoder {}
declare class Event {}
declare class EventTarget {}
declare class Element {}
declare class HTMLElement {}
declare class Request {}
declare class Response {}
declare class Headers {}
declare class FormData {}
declare class Blob {}
declare class WebSocket {}
declare class XMLHttpRequest {}
declare function require(specifier);
declare function fetch(resource, options?): Promise<Response>;
declare function structuredClone<T>(value: T, options?): T;
declare function setTimeout(run: () => void, ...more): number;
declare function setInterval(run: () => void, ...more): number;
declare function setImmediate(run: () => void, ...more): number;
declare function requestAnimationFrame(run: (time: number) => void): number;
declare function queueMicrotask(run: () => void): void;
declare function clearTimeout(handle): void;
declare function clearInterval(handle): void;
declare function clearImmediate(handle): void;
declare function cancelAnimationFrame(handle): void;
declare function parseInt(text, radix?): number;
declare function parseFloat(text): number;
declare function isNaN(value): boolean;
declare function isFinite(value): boolean;
declare function BigInt(value): number;
declare function encodeURI(text): string;
declare function decodeURI(text): string;
declare function encodeURIComponent(text): string;
declare function decodeURIComponent(text): string;

// What React hands back of what it is given.
declare class __Component<P, S> { props: P; state: S; setState(change, done?); forceUpdate(done?) }
declare module "react" {
  class Component<P, S> extends __Component<P, S> {}
  class PureComponent<P, S> extends __Component<P, S> {}
  type FC<P> = (props: P, context?) => unknown;
  type FunctionComponent<P> = FC<P>;
  type ComponentType<P> = FC<P>;
  type PropsWithChildren<P> = P & { children: unknown };
  interface RefObject<T> { current: T }
  type MutableRefObject<T> = RefObject<T>;
  interface Context<T> { Provider: FC<{ value: T }> }
  function memo<P>(component: (props: P) => unknown, areEqual?): FC<P>;
  function forwardRef<R, P>(render: (props: P, ref: RefObject<R>) => unknown): FC<P>;
  function createContext<T>(fallback?: T): Context<T>;
  function useContext<T>(context: Context<T>): T;
  function useCallback<T>(callback: T, inputs?): T;
  function useMemo<T>(make: () => T, inputs?): T;
  function useRef<T>(first?: T): RefObject<T>;
  function useState<T>(first?: (() => T) | T): [T, (next: (last: T) => T) => void];
}

// The state that a store holds.
interface __Store<T> {
  (): T;
  <U>(select: (state: T) => U, areEqual?): U;
  getState(): T;
  getInitialState(): T;
  setState(change, replace?);
  subscribe(listen: (state: T, last: T) => void);
}
declare module "zustand" {
  function create<T>(): (make: (set, get: () => T) => T) => __Store<T>;
  function create<T>(make: (set, get: () => T) => T): __Store<T>;
  function createStore<T>(): (make: (set, get: () => T) => T) => __Store<T>;
  function createStore<T>(make: (set, get: () => T) => T): __Store<T>;
  function useStore<T>(store: __Store<T>): T;
  function useStore<T, U>(store: __Store<T>, select: (state: T) => U): U;
}

// An injector gives an instance of the class that it is asked for.
declare module "@angular/core" {
  function inject<T>(token: new () => T, options?): T;
  class Injector { get<T>(token: new () => T, ...more): T }
}
declare module "@angular/core/testing" {
  class TestBed { static inject<T>(token: new () => T, ...more): T }
}
declare module "@nestjs/core" {
  class ModuleRef {
    get<T>(token: new () => T, options?): T;
    resolve<T>(token: new () => T, ...more): Promise<T>;
    create<T>(token: new () => T): Promise<T>;
  }
}
declare module "@nestjs/testing" {
  class TestingModule { get<T>(token: new () => T, options?): T; resolve<T>(token: new () => T, ...more): Promise<T> }
}
