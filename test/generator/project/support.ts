// What generated programs import. It is compiled too, once beside each flavour of handle.
import { flip, see, tick } from "handles";
import { make, type H } from "./flavour.ts";

export type Maybe = H | undefined;
export type Point = { x: number };
export type Pair = [H, H];
export type Rec = { a: H; b?: H };
export type Dict = Record<string, H>;
export type Nest = { rec: Rec; list: H[] };
export type Fn = (n: number) => H;
export type Op = (h: H) => H;
export type Action = () => void;
export type Sink = (h: H) => void;
export type Task = (h: H) => Promise<H>;
export type Gen = Generator<H, Maybe, Maybe>;
export type Stream = AsyncGenerator<H, Maybe, Maybe>;
export type Either = { kind: "some"; value: H } | { kind: "none"; reason: string };

/** Exposes nothing counted, so countedness has to spread to it. */
export interface Shape {
  area(): number;
}

export class Square implements Shape {
  area(): number {
    return 4;
  }
}

export class Sprite implements Shape {
  constructor(public image: H) {
    tick();
  }
  area(): number {
    return this.image.id;
  }
}

export class Box<T> {
  #value: T;
  constructor(value: T) {
    this.#value = value;
  }
  get value(): T {
    return this.#value;
  }
  set value(value: T) {
    this.#value = value;
  }
  swap(value: T): T {
    const old = this.#value;
    this.#value = value;
    tick();
    return old;
  }
  map<U>(change: (value: T) => U): Box<U> {
    return new Box(change(this.#value));
  }
}

export class Queue<T> {
  private items: T[] = [];
  add(item: T): this {
    this.items.push(item);
    return this;
  }
  take(): T | undefined {
    return this.items.shift();
  }
  *[Symbol.iterator](): Generator<T> {
    yield* this.items;
  }
}

export class Stack<T> {
  #items: T[] = [];
  put(item: T): void {
    this.#items.push(item);
  }
  top(): T {
    return this.#items[this.#items.length - 1];
  }
  all(): T[] {
    return this.#items;
  }
  each(visit: (item: T) => unknown): number {
    for (const item of this.#items.slice()) visit(item);
    return this.#items.length;
  }
}

export class Link {
  next?: Link;
  children: Link[] = [];
  peers = new Map<string, Link>();
  handler?: Action;
  constructor(public item: H) {}
  adopt(child: Link): Link {
    this.children.push(child);
    child.next = this;
    return child;
  }
  listen(): this {
    this.handler = () => this.draw();
    return this;
  }
  draw(): void {
    see("draw", this.item.id);
  }
}

export class Failure extends Error {
  constructor(readonly evidence: H) {
    super("failure");
  }
}

export class Pledge<T> extends Promise<T> {
  label = "pledge";
}

/** A thenable that is no promise. */
export class Ready<T> {
  constructor(private value: T) {}
  then(resolve: (value: T) => void): void {
    tick();
    resolve(this.value);
  }
}

export function identity<T>(value: T): T {
  return value;
}
export function opaque(value: unknown): unknown {
  return value;
}
export function second<A, B>(_first: A, value: B): B {
  tick();
  return value;
}
export function apply<A, R>(fn: (value: A) => R, value: A): R {
  return fn(value);
}
export function create<T>(Class: new () => T): T {
  return new Class();
}
export function maybe<T>(value: T): T | undefined {
  return flip() ? value : undefined;
}
export function times<T>(limit: number, fn: () => T): T[] {
  const all: T[] = [];
  while (all.length < limit) all.push(fn());
  return all;
}
export function twice(fn: () => unknown): void {
  for (const each of times(2, fn)) see(typeof each);
}
export function cell<T>(value: T): { get: () => T; set: (next: T) => void } {
  return { get: () => value, set: (next) => void (value = next) };
}
export function fill<T>(holder: { list?: T[] }, value: T): void {
  holder.list = [value];
}
export function lend<T, R>(value: T, use: (list: T[], image: H) => R): R {
  return use([value], make());
}
export function* repeat<T>(value: T): Generator<T> {
  for (const each of [value, value]) yield each;
}
export async function later<T>(value: T): Promise<T[]> {
  await undefined;
  return [value];
}
export function none(): Maybe {
  return undefined;
}
export function last(...handles: H[]): H {
  return handles.at(-1) ?? make();
}
export function tag(_strings: TemplateStringsArray, first: H, other: H): H {
  return flip() ? first : other;
}
export function ids(handles: Iterable<Maybe>): string {
  let text = "";
  for (const handle of handles) text += `${handle?.id},`;
  return text;
}
export async function load(turns: number): Promise<H> {
  for (let turn = 0; turn < turns; turn++) await undefined;
  return make();
}
export function sleep(time: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, time));
}
export function* count(limit: number): Gen {
  for (let i = 0; i < limit; i++) see((yield make())?.id);
  return make();
}
export async function* stream(limit: number): Stream {
  for (let i = 0; i < limit; i++) yield await load(i);
  return undefined;
}
export function guard(name: string): Disposable {
  return { [Symbol.dispose]: () => void see("disposed", name) };
}
export function traced<This, A extends unknown[], R>(
  method: (this: This, ...args: A) => R,
  _context: ClassMethodDecoratorContext,
): (this: This, ...args: A) => R {
  return function (this: This, ...args: A): R {
    see("traced");
    return method.apply(this, args);
  };
}

/** The engine's own messages quote source text, which compiling changes. */
export function caught(error: unknown): void {
  if (error instanceof Failure) see("caught", error.evidence.id);
  else if (error instanceof Error) see("caught", error.name === "Error" ? error.message : error.name);
  else see("caught", typeof error);
}
