// The optimiser leaves objects unstamped, or without a header. Each library here does what could show that up.
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { Project } from "../../dist/compiler/index.js";
import { node } from "../support/index.ts";
import { Sandbox } from "../support/sandbox.ts";

const library = `
const live = new Set();
const spare = [];
let cached;
export const count = () => live.size;
export class Block {
  constructor(how) {
    const block = how === "pooled" ? (spare.pop() ?? this) : how === "shared" ? shared() : this;
    live.add(block);
    if (how === "pooled") block.pooled = true;
    if (how === "stuck") block.stuck = true;
    return how === "frozen" ? Object.freeze(block) : block;
  }
  get size() {
    if (!live.has(this)) throw new Error("used after it was freed");
    return 1;
  }
  next() { return this.size && new Block(); }
  self() { return this; }
  get isSpare() { return spare.includes(this); }
  both() { return [this, this.next()]; }
  row() { return this.size && { block: this, get size() { return this.block.size; } }; }
  free() {
    if (!live.delete(this)) throw new Error("freed twice");
    if (this.pooled) spare.push(this);
    if (this.stuck) throw new Error("stuck");
  }
}
export const shared = () => (live.has(cached) ? cached : (cached = new Block()));
export const last = (blocks) => blocks.at(-1);
export const lastRow = () => [...live].at(-1).row();
`;

const declarations = `
export function count(): number;
export class Block {
  private block;
  constructor(how?: "pooled" | "shared" | "frozen" | "stuck");
  readonly size: number;
  next(): Block;
  self(): Block;
  both(): Block[];
  row(): Row;
  free(): void;
}
export class Row { private row; readonly size: number }
export function shared(): Block;
export function last(blocks: Block[]): Block;
export function lastRow(): Row;
`;

const Block = {
  is: (value) => typeof value.both === "function",
  free(value) {
    value.free();
  },
  // Any other block reports a second free.
  freed: (value) => value.pooled && value.isSpare,
  frees: ["free"],
  plain: true,
};
const Row = { is: (value) => "block" in value, owner: (value) => value.block, plain: true };
const notes = [
  { package: "blocks", types: { Block } },
  { package: "unique", types: { Block: { ...Block, unique: true } } },
  { package: "rows", types: { Block: { ...Block, unique: true }, Row } },
];

/** Each gives the sum of the sizes that it reads. */
const cases = {
  "a method that gives back its receiver": [`const block = new Block().next().self().self(); return block.size;`, 1],
  "a result that holds its receiver": [`const [a, b] = new Block().next().both(); return a.size + b.size;`, 2],
  "one object given twice": [`const a = shared(); const b = shared(); const n = a.size; return n + b.size;`, 2],
  "one object given twice in a chain": [`const a = last([shared(), shared().self()]); return a.size;`, 1],
  "a result that is an element of a literal": [`const a = last([new Block(), new Block()]); return a.size;`, 1],
  "a constructor that reuses a dead object": [
    `[new Block("pooled")].map((each) => each.size); const again = new Block("pooled").self(); return again.size;`,
    1,
  ],
  "a constructor that gives an object in use": [
    `const kept = shared(); const n = new Block("shared").size + new Block("shared").next().size; return n + kept.size;`,
    3,
  ],
  "a free that throws as a result is returned": [
    `function make(): unique.Block { const a = new unique.Block("stuck"); const b = new unique.Block(); try { return b; } finally { if (b.size) a.size; } }
     try { return make().size; } catch { return unique.count(); }`,
    0,
  ],
  "a constructor that gives one object twice": [
    `const a = new Block("shared"), b = new Block("shared"); const n = b.size; return n + a.size;`,
    2,
  ],
  "a constructor whose object is given again before it is released": [
    `return new Block("shared").size + shared().next().size;`,
    2,
  ],
  "a frozen object": [`const all = [new Block("frozen").self()]; all.push(all[0]); return all.pop()!.size;`, 1],
  "a free that throws": [
    `try { const a = new unique.Block("stuck"), b = new unique.Block(); return a.size + b.size; } catch { return unique.count(); }`,
    0,
  ],
  "a dependent of a link in a chain": [`const row = new rows.Block().next().row(); return row.size;`, 1],
  "a dependent of an object that is only looked at": [
    `const block = new rows.Block(); const row = rows.lastRow(); const n = block.size; return n + row.size;`,
    2,
  ],
};

const sandbox = new Sandbox();
for (const name of ["blocks", "rows", "unique"]) {
  sandbox.write(`node_modules/${name}/package.json`, JSON.stringify({ name, type: "module", main: "index.js" }));
  sandbox.write(`node_modules/${name}/index.js`, library);
  sandbox.write(`node_modules/${name}/index.d.ts`, declarations);
}
const compilerOptions = { strict: true, module: "nodenext", target: "esnext", types: ["node"] };
sandbox.write("tsconfig.json", JSON.stringify({ compilerOptions }));
sandbox.write(
  "main.ts",
  `import { Block, count, last, shared } from "blocks";\nimport * as rows from "rows";\nimport * as unique from "unique";\n${Object.entries(
    cases,
  )
    .map(
      ([title, [body]], index) =>
        `function case${index}(): number { ${body} }\nconsole.log("${title}", case${index}(), count() + rows.count());`,
    )
    .join("\n")}`,
);

test.for([[], ["--import", "tsarc/debug"]].map((flags) => ({ flags })))("with flags $flags", async ({ flags }) => {
  const project = new Project({ files: [sandbox.path("main.ts")], notes });
  const { code, diagnostics } = project.compile(sandbox.path("main.ts"));
  project.close();
  expect(diagnostics).toEqual([]);
  for (const entry of ["madeDirect", "madeUnique", "freeEach", "madeUnshared", "resultUnshared"])
    expect(code).toContain(entry);
  sandbox.write("main.js", transformSync(code, { loader: "ts" }).code);
  const { stdout, stderr } = await node([...flags, sandbox.path("main.js")]);
  expect(stderr).toBe("");
  expect(stdout.trimEnd().split("\n")).toEqual(Object.entries(cases).map(([title, [, sum]]) => `${title} ${sum} 0`));
});
