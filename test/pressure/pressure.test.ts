// Memory pressure, on a library that only pretends to hold bytes.
import { describe, expect, test } from "vitest";
import { makeFolder, tsarc } from "../support/index.ts";

const files = {
  "package.json": { type: "module" },
  "node_modules/blocks/package.json": { name: "blocks", version: "1.0.0", type: "module", main: "index.js" },
  "node_modules/blocks/index.d.ts": `
    export class Block { constructor(megabytes?: number); fill(megabytes: number): void; read(): number; free(): void }
    export const heap: { now: number; peak: number; measured: number };`,
  "node_modules/blocks/index.js": `
    export const heap = { now: 0, peak: 0, measured: 0 };
    export class Block {
      constructor(megabytes = 0) { this.cell = { megabytes: 0, freed: false, heap }; this.fill(megabytes); }
      fill(megabytes) { heap.peak = Math.max(heap.peak, heap.now += megabytes); this.cell.megabytes += megabytes; }
      read() { if (this.cell.freed) throw new Error("used after free"); return this.cell.megabytes; }
      free() { heap.now -= this.read(); this.cell.freed = true; }
    }`,
  "tsarc.config.ts": `export default { package: "blocks", types: { Block: {
    is: (block) => block.cell?.heap !== undefined, free: (block) => block.free(), frees: ["free"], plain: true,
    freed: (block) => block.cell.freed,
    bytes: (block) => (block.cell.heap.measured++, block.cell.megabytes * 2 ** 20),
    standIn: (block) => Object.assign(Object.create(Object.getPrototypeOf(block)), { cell: block.cell }),
  } } };`,
  "foreign.js": `
    export const kept = [];
    export function keep(value) { kept.push(value); }
    export function lose(value) {}
    export function free(block) { block.free(); }
    // The runtime uses the host's own collector, if it has one.
    import { setFlagsFromString } from "node:v8";
    import { runInNewContext } from "node:vm";
    export function countCollections() {
      setFlagsFromString("--expose-gc");
      const gc = runInNewContext("gc");
      let count = 0;
      globalThis.gc = () => (count++, gc());
      return () => count;
    }`,
  "foreign.d.ts": `
    export function keep(value: unknown): void; export function lose(value: unknown): void;
    export function free(value: unknown): void; export function countCollections(): () => number;`,
};

const PRELUDE = `import { Block, heap } from "blocks"; import { countCollections, free, keep, lose } from "./foreign.js";
import { Managed } from "tsarc"; import { setImmediate as nextTask } from "node:timers/promises";
class Frame { block: Block; read = () => this.block.read(); constructor(size?: number) { this.block = new Block(size); } }
`;

async function run(source: string, more = {}) {
  const cwd = makeFolder({ ...files, ...more, "main.ts": PRELUDE + source }, ["@types/node"]);
  const { status, stdout, stderr } = await tsarc(["run", "main.ts"], { cwd });
  expect(status, stderr).toBe(0);
  return { values: stdout.trim().split(/\s+/).map(Number), stdout, stderr };
}

describe.concurrent("cycles in a loop that never yields", () => {
  test.for([
    ["filled at once", "new Frame(8).read();"],
    ["filled later", "const frames = [1, 2, 3].map(() => new Frame()); for (const each of frames) each.block.fill(8);"],
    ["after many tiny ones", "new Frame(i < 600 ? 0 : 4).read();"],
    ["rare among tiny ones", "for (let j = 0; j < 400; j++) new Frame(j === 7 ? 8 : 0);"],
    ["held through others", "const self: any = { deep: [new Map([[1, new Block(8)]])] }; self.self = self;"],
  ])("stay bounded when %s", async ([, body]) => {
    const { values } = await run(`
      const first = new Frame(1);
      for (let i = 0; i < 1000; i++) { ${body} }
      console.log(heap.peak, first.read());`);
    expect(values[0]).toBeLessThan(128);
    expect(values[1]).toBe(1);
  });

  test("a dealloc still waits for the task's end, and finds what it owns", async () => {
    const { values } = await run(`
      let seen = 0;
      class Guard extends Managed { self = this; block = new Block(3); dealloc() { seen += this.block.read(); } }
      for (let i = 0; i < 500; i++) { new Frame(8); if (i % 100 === 0) new Guard(); }
      console.log(heap.peak, seen);
      await nextTask();
      console.log(seen, heap.now);`);
    expect(values[0]).toBeLessThan(128);
    expect(values.slice(1)).toEqual([0, 15, 0]);
  });
});

describe.concurrent("GC-owned values", () => {
  test.for([
    ["itself", "lose(new Block(8));"],
    [
      "in a closure, and filled later",
      "const block = new Block(); lose(() => block); await nextTask(); block.fill(8);",
    ],
    ["in a cycle", "lose(new Frame(8).read);"],
  ])("stay bounded: a block %s", async ([, body]) => {
    const { values, stderr } = await run(`
      const first = new Block(1); keep(first);
      for (let i = 0; i < 200; i++) { ${body} await nextTask(); }
      console.log(heap.peak, first.read());`);
    expect(values[0]).toBeLessThan(160);
    expect([values[1], stderr]).toEqual([1, ""]);
  });

  test("the collector is not run for a cache that turns over, or for what other code frees", async () => {
    const { values } = await run(`
      const collections = countCollections();
      const cache: Block[] = [];
      keep(() => cache);
      const step = async () => { if (cache.push(new Block(8)) > 40) cache.shift(); await nextTask(); };
      for (let i = 0; i < 50; i++) await step();
      const before = collections();
      for (let i = 0; i < 200; i++) await step();
      for (let i = 0; i < 200; i++) { free(new Block(8)); await nextTask(); }
      console.log(collections() - before);`);
    expect(values[0]).toBeLessThanOrEqual(1);
  });

  test("ten times as much that is alive takes far fewer than ten times as many collections", async () => {
    const { values } = await run(`
      const collections = countCollections();
      for (let i = 1; i <= 2000; i++) { keep(new Block(8)); await nextTask(); if (i % 200 === 0) console.log(collections()); }`);
    expect(values[0]).toBeGreaterThan(0);
    expect(values[9]).toBeLessThan(3 * values[0]);
  });

  test("a loop that never yields is told so once, with the place", async () => {
    const { stderr } = await run(`for (let round = 0; round < 2; round++) {
      for (let i = 0; i < 200; i++) lose(new Block(8));
      await nextTask();
    }`);
    expect(stderr.match(/tsarc: /g)).toHaveLength(1);
    expect(stderr).toMatch(/until this task ends\.\n +at .*main\.ts:5:\d+.*fix: /s);
  });

  test("one that keeps its own values, and gives away only callbacks, is not", async () => {
    const { stderr } = await run(`
      const all: Block[] = [];
      for (let i = 0; i < 200; i++) { const block = new Block(8); all.push(block); lose(() => block); }`);
    expect(stderr).toBe("");
  });
});

describe.concurrent("objects that the collector cannot free", () => {
  const unfreeable = (words = "") => ({
    "tsarc.config.ts": files["tsarc.config.ts"].replace(/standIn: .*/, words),
  });

  test("a program that keeps losing them is told once, with the place", async () => {
    const { stderr } = await run(
      `const many = Array.from({ length: 1000 }, () => new Block()); lose(many);
      for (let i = 0; i < 1000; i++) free(new Block());
      for (let i = 0; i < 1000; i++) { const block = new Block(); lose(block); block.free(); }
      for (let i = 0; i < 1000; i++) lose(new Block());`,
      unfreeable(),
    );
    expect(stderr.match(/tsarc: /g)).toHaveLength(1);
    expect(stderr).toMatch(/objects of type Block .* does not free them\.\n +at .*main\.ts:7:\d+.*fix: /s);
  });

  test("it is not, if the library has a finalizer", async () => {
    const { stderr } = await run(`for (let i = 0; i < 1000; i++) lose(new Block());`, unfreeable("finalized: true,"));
    expect(stderr).toBe("");
  });
});

test("with no cycle and nothing GC-owned, nothing is measured", async () => {
  const { values } = await run(`
    function main() { const all: Block[] = []; for (let i = 0; i < 200; i++) all.push(new Block(8)); }
    main();
    console.log(heap.measured, heap.now);`);
  expect(values).toEqual([0, 0]);
});
