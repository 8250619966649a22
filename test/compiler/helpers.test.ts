// Handles that pass through a shared helper must not make its other callers count.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { SourceMap } from "node:module";
import { transformSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { Project } from "../../dist/compiler/index.js";
import { notes } from "../language/cases.ts";
import { Sandbox } from "../support/sandbox.ts";

const HELPERS = `
export function required<T>(value: T | undefined): T {
  if (value === undefined)
    throw new RangeError("missing");
  return value;
}
const lastIndex = (list: unknown[]) => list.length - 1;
export const last = <T,>(list: T[]): T => required(list[lastIndex(list)]);
export const times = <T,>(count: number, make: () => T): T[] => Array.from({ length: count }, make);
export function cell<T>(value: T) {
  return { get: () => value, set: (next: T) => void (value = next) };
}
export async function retry<T>(attempt: () => Promise<T>): Promise<T> {
  try { return await attempt(); } catch { return retry(attempt); }
}
export const lists = { first<T>(list: T[]): T { return list[0]; } };
export class Queue<T> {
  #items: T[] = [];
  static of<T>(item: T) { return new Queue<T>().put(item); }
  put(item: T) { this.#items.push(item); return this; }
  take(): T { return required(this.#items.shift()); }
}
export class Emitter<T> {
  private listeners: ((value: T) => void)[] = [];
  on(listener: (value: T) => void) { this.listeners.push(listener); }
  emit(value: T) { for (const listener of this.listeners) listener(value); }
}
export class Source<T> extends Emitter<T> {
  constructor(protected latest: T) { super(); }
}`;

const USES = {
  "a function": "required(make())",
  "a function that calls others": "last([make()])",
  "a function that makes an array": "times(2, make)[0]",
  "a function that makes closures": "cell(make()).get()",
  "a recursive async function": "await retry(async () => make())",
  "a record's method": "lists.first([make()])",
  "a class": "new Queue<ReturnType<typeof make>>().put(make()).take()",
  "a static method": "Queue.of(make()).take()",
  "a base class": "new (class extends Source<ReturnType<typeof make>> { get() { return this.latest; } })(make()).get()",
};

const user = (head, use) => `import { cell, last, lists, Queue, required, retry, Source, times } from "./helpers.ts";
  ${head}
  async function main() { const value = ${use}; const pair = [value, { value }]; return pair.length; }
  void main();`;

const sandbox = new Sandbox();
cpSync(join(import.meta.dirname, "../fixtures/library"), sandbox.path("node_modules/pictures"), { recursive: true });

describe.for(["ts", "js"])("in .%s files", (extension) => {
  const write = (name, source) => {
    const text = extension === "ts" ? source : transformSync(source, { loader: "ts" }).code.replaceAll('.ts"', '.js"');
    sandbox.write(`${extension}/${name}.${extension}`, text);
    return sandbox.path(`${extension}/${name}.${extension}`);
  };
  const uses = Object.values(USES);
  const folders = uses.map((use, index) => [
    write(`${index}/helpers`, HELPERS),
    write(`${index}/points`, user("const make = () => ({ x: 1 });", use)),
    write(`${index}/images`, user(`import { Image } from "pictures"; const make = () => new Image("a");`, use)),
  ]);
  const project = new Project({ files: folders.flat(), notes: [notes] });
  const outputs = folders.map((files) => files.map((file) => project.compile(file)));
  project.close();

  test.for(Object.keys(USES).map((name, index) => [name, index]))("%s keeps its callers apart", ([, index]) => {
    const [helpers, points, images] = outputs[index];
    expect([helpers.changed, points.changed, images.changed]).toEqual([true, false, true]);
  });

  test("a throw in a plain body maps to its own line", () => {
    const [[helpers]] = outputs;
    const { sourcesContent, ...rest } = helpers.map();
    const lines = helpers.code.split("\n");
    const line = lines.findIndex((each) => each.includes("isUnannounced"));
    const from = new SourceMap(rest).findEntry(line, lines[line].indexOf("new RangeError"));
    expect(sourcesContent[0].split("\n")[from.originalLine].slice(from.originalColumn)).toMatch(/^new RangeError/);
  });
});
