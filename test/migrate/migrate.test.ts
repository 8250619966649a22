// Each case of rewrites.txt is a source and its new text. In verdicts.txt, a comment marks each free that must stay.
import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import { beforeAll, describe, expect, test } from "vitest";
import { migrate } from "../../dist/migrate/migrate.js";
import { makeFolder, root, tsarc } from "../support/index.ts";
import { Sandbox } from "../support/sandbox.ts";

const prelude = `import * as tf from "@tensorflow/tfjs"; import * as cv from "@techstark/opencv-js"; import { foreign, make, type Mat, use } from "./helpers.ts";\n`;
const casesOf = (name: string) =>
  readFileSync(join(import.meta.dirname, name), "utf8")
    .split(/^=== /m)
    .slice(1)
    .map((text) => {
      const [, title, before, after] = /^(.*)\n([^]*?)(?:\n---\n([^]*))?$/.exec(text);
      return { title, before: `${prelude}${before}\n`, after: prelude + after };
    });
const windows = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
const manual = readFileSync(join(root, "docs/migrating.md"), "utf8");
const examples = [...manual.matchAll(/```ts before\n([^]*?)```[^]*?```ts after\n([^]*?)```/g)];
const rewrites = [
  ...casesOf("rewrites.txt").flatMap(({ title, before, after }) => [
    { title, before, after },
    { title: `BOM and CRLF: ${title}`, before: windows(before), after: windows(after) },
  ]),
  ...examples.map(([, before, after]) => ({ title: "the manual's example", before, after })),
];
const verdicts = casesOf("verdicts.txt");

describe("one project", () => {
  const sandbox = new Sandbox({
    "tsconfig.json": JSON.stringify({
      compilerOptions: { strict: true, module: "preserve", allowImportingTsExtensions: true },
    }),
    "helpers.ts": `import * as cv from "@techstark/opencv-js";
      export { foreign } from "./foreign.mjs";
      export type Mat = cv.Mat;
      export const make = () => new cv.Mat();
      export function use(...values: (Mat | string | number | RegExp)[]) { console.log(...values); }`,
    "foreign.d.mts": "export function foreign(...values: unknown[]): unknown;",
    "manual.ts": `// @tsarc manual\nimport * as tf from "@tensorflow/tfjs";\nexport const leaky = () => tf.scalar(1).neg();`,
  });
  const results = new Map();
  beforeAll(() => {
    const files = [...rewrites, ...verdicts].map(({ before }, i) => {
      sandbox.write(`case ${i}.ts`, before);
      return sandbox.path(`case ${i}.ts`);
    });
    for (const result of migrate(files).migrations) results.set(result.before, result);
  });

  test.for(rewrites)("$title", ({ before, after }) => {
    const result = results.get(before);
    expect(result.after, JSON.stringify(result.kept)).toBe(after);
  });

  test.for(verdicts)("$title", ({ before }) => {
    const { kept, removed, after } = results.get(before);
    const marks = before.split("\n").flatMap((text, i) => {
      const [, reason] = /\/\/ kept: (.*)/.exec(text) ?? [];
      return reason ? [{ line: i + 1, reason: expect.stringContaining(reason) }] : [];
    });
    const frees = (text: string) =>
      text.match(/\.delete\(\)[;)]|(?<!short|long|returned|Public\(\))\.dispose\(|\.tidy\(/g)?.length ?? 0;
    expect(kept).toEqual(marks);
    expect(frees(before) - frees(after)).toBe(removed);
  });
});

test.for([
  ["nothing", "", 1],
  ["a profiler", "await tf.profile(() => step());", 0],
  ["a getter", "export const stats = { get live() { return tf.memory().numTensors; } };", 0],
  ["a conversion", "export const stats = { toString: () => String(tf.memory().numTensors) };", 0],
])("a free is put off only if nothing counts unseen: %s", ([, counter, removed]) => {
  const step = "export function step() { const h = { t: tf.ones([9]) }; h.t.dispose(); h.t = tf.zeros([9]); }";
  const text = `import * as tf from "@tensorflow/tfjs";\n${step}\n${counter}`;
  const folder = makeFolder({ "step.ts": text }, ["@tensorflow/tfjs"]);
  expect(migrate([join(folder, "step.ts")]).migrations[0].removed).toBe(removed);
});

test("a JavaScript package needs no tsconfig, and no list of files", () => {
  const main = `const tf = require("@tensorflow/tfjs");\nfunction f() { const a = tf.ones([2]); a.print(); a.dispose(); }\nf();`;
  const cwd = makeFolder({ "package.json": { name: "app", version: "1.0.0" }, "main.js": main }, ["@tensorflow/tfjs"]);
  expect(migrate([], { cwd }).migrations).toMatchObject([{ removed: 1, kept: [] }]);
});

describe("the command", () => {
  const head = `import type { Manifold } from "manifold-3d";\nexport function f(given: Manifold) {\n  const solid = given.scale(2);\n  console.log("größe", solid.volume());\n`;
  const before = `${head}  solid.delete();\n  given.delete();\n}\n`;
  const after = `${head}  given.delete();\n}\n`;
  const folder = (files) => makeFolder(files, ["manifold-3d", "@tensorflow/tfjs"]);
  const read = (cwd, name) => readFileSync(join(cwd, name), "utf8");

  test("without --write it prints a patch and changes nothing", async () => {
    const cwd = folder({ "a.ts": before });
    const { status, stdout, stderr } = await tsarc(["migrate", "a.ts"], { cwd });
    expect([status, read(cwd, "a.ts"), applyPatch(before, stdout)]).toEqual([0, before, after]);
    expect(stderr).toMatch(/^Would remove 1 free from 1 file, and keep 1\. Add --why .* Add --write/);
  });

  test("--write keeps modes and links, skips manual files, and offers the guard", async () => {
    const skipped = `// @tsarc manual\n${before}`;
    const cwd = folder({ "real/a.ts": before, "c.ts": skipped });
    chmodSync(join(cwd, "real/a.ts"), 0o755);
    symlinkSync("real/a.ts", join(cwd, "a.ts"));
    const { status, stderr } = await tsarc(["migrate", "--write", "--why", "a.ts", "c.ts"], { cwd });
    expect(stderr).toMatch(/^a\.ts:6: kept: the value comes from a caller/m);
    expect(stderr).toMatch(/^c\.ts is skipped[^]*^Removed 1 free from 1 file, and kept 1\.$[^]*assertCompiled\(\);/m);
    expect([status, read(cwd, "real/a.ts"), read(cwd, "c.ts")]).toEqual([0, after, skipped]);
    expect([lstatSync(join(cwd, "a.ts")).isSymbolicLink(), statSync(join(cwd, "a.ts")).mode & 0o777]).toEqual([
      true,
      0o755,
    ]);
  });

  test("a neighbouring project's file is left alone, though an import leads to it", async () => {
    const cwd = folder({
      "app/tsconfig.json": { files: ["main.ts"] },
      "app/main.ts": `import "./a.ts"; import "../library/b.ts";`,
      "app/a.ts": before,
      "library/b.ts": before,
    });
    await tsarc(["migrate", "--write"], { cwd: join(cwd, "app") });
    expect([read(cwd, "app/a.ts"), read(cwd, "library/b.ts")]).toEqual([after, before]);
  });

  test("JavaScript and JSX are migrated", async () => {
    const script = (free) => `const tf = require("@tensorflow/tfjs");
      /** @param {number} n */
      exports.f = (n) => { const x = tf.scalar(n); x.print(); ${free}};`;
    const view = (free) => `${head}${free}  return <a href="//x">  // it's text {/* a comment */} </a>;\n}\n`;
    const cwd = folder({ "a.js": script("x.dispose(); "), "b.tsx": view("  solid.delete();\n") });
    const { stderr } = await tsarc(["migrate", "--write", "a.js", "b.tsx"], { cwd });
    expect(stderr).toContain(`such as a.js:\n  require("tsarc").assertCompiled();`);
    expect([read(cwd, "a.js"), read(cwd, "b.tsx")]).toEqual([script(""), view("")]);
  });

  test("a free stays if the project's own options would find a new error without it", async () => {
    const source = (free) => `import * as tf from "@tensorflow/tfjs";
export const known: string = 1;
export function f() {
  const [first, second] = tf.split(tf.ones([2]), 2);
  first.print();
${free}  second.dispose();
}
function drop(x: tf.Tensor) {
  x.dispose();
}
export const g = () => drop(tf.scalar(1));
`;
    const compilerOptions = { strict: true, module: "preserve", noUnusedLocals: true, noUnusedParameters: true };
    const cwd = folder({ "a.ts": source("  first.dispose();\n"), "tsconfig.json": { compilerOptions } });
    const { stderr } = await tsarc(["migrate", "--write", "--why"], { cwd });
    expect(read(cwd, "a.ts")).toBe(source(""));
    expect(stderr).toMatch(/^a\.ts:7: kept: .*type error: 'second' is .*\na\.ts:10: kept: .*type error: 'x' is /);
  });

  test("an ownership error is shown, and stops it before any file is touched", async () => {
    const faulty = `import { Managed, release } from "tsarc";\nrelease(new (class extends Managed {})());`;
    const cwd = folder({ "a.ts": before, "b.ts": faulty });
    const { status, stderr } = await tsarc(["migrate", "--write", "a.ts", "b.ts"], { cwd });
    expect([status, read(cwd, "a.ts")]).toEqual([1, before]);
    expect(stderr).toMatch(/^b\.ts:2:1: error [^]*^Found 1 error, and changed nothing/m);
  });

  test.for([
    ["missing.ts", /missing\.ts: no such file/],
    ["broken.ts", /broken\.ts:1:\d+: syntax error/],
    ["latin.ts", /latin\.ts is not UTF-8/],
  ])("%s stops it before any file is touched", async ([name, message]) => {
    const cwd = folder({ "a.ts": before, "broken.ts": "const = ;" });
    writeFileSync(join(cwd, "latin.ts"), before, "latin1");
    const { status, stderr } = await tsarc(["migrate", "--write", "a.ts", name], { cwd });
    expect([status, read(cwd, "a.ts")]).toEqual([2, before]);
    expect(stderr).toMatch(message);
  });
});
