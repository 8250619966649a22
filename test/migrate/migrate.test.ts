// Each case of cases.txt is a title, a source, and either its converted text or the line and cause that stop it.
import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import { beforeAll, describe, expect, test } from "vitest";
import { migrate } from "../../dist/migrate/migrate.js";
import { makeFolder, root, tsarc } from "../support/index.ts";
import { Sandbox } from "../support/sandbox.ts";

const prelude = `import * as tf from "@tensorflow/tfjs"; import type { Mat } from "@techstark/opencv-js"; import * as cv from "@techstark/opencv-js"; export type { Mat }; function use(...values: (Mat | string | number | RegExp)[]) {}\n`;
const cases = readFileSync(join(import.meta.dirname, "cases.txt"), "utf8")
  .split(/^=== /m)
  .slice(1)
  .map((text) => {
    const [, title, before, line, cause, after] = /^(.*)\n([^]*?)^---(?: (\d+): ?(.*))?\n([^]*)/m.exec(text);
    const source = prelude + before;
    return line
      ? {
          title,
          before: source,
          after: `// @tsarc manual\n${source}`,
          stop: { line: Number(line) + 1, message: expect.stringContaining(cause) },
        }
      : { title, before: source, after: prelude + after };
  });
const converted = cases.filter(({ stop }) => !stop);
const windows = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
cases.push(
  ...converted.map(({ title, before, after }) => ({
    title: `BOM and CRLF: ${title}`,
    before: windows(before),
    after: windows(after),
  })),
);

const manual = readFileSync(join(root, "docs/migrating.md"), "utf8");
for (const [, before, after] of manual.matchAll(/```ts before\n([^]*?)```[^]*?```ts after\n([^]*?)```/g)) {
  cases.push({ title: "the manual's example", before, after });
}

describe("conversions", () => {
  const sandbox = new Sandbox({
    "tsconfig.json": JSON.stringify({
      compilerOptions: { strict: true, module: "preserve", allowImportingTsExtensions: true },
    }),
    "manual.ts": `// @tsarc manual\nimport * as tf from "@tensorflow/tfjs";\nexport const leaky = () => tf.scalar(1).neg();`,
  });
  const files = cases.map((_, i) => sandbox.path(`case ${i}.ts`));
  let results;
  beforeAll(() => {
    cases.forEach(({ before }, i) => writeFileSync(files[i], before));
    results = new Map(migrate(files).map((result) => [result.file, result]));
  });

  test.for(cases.map((each, i) => ({ ...each, file: files[i] })))("$title", ({ file, after, stop }) => {
    const result = results.get(file);
    expect(result.after, JSON.stringify(result.findings)).toBe(after);
    if (stop) expect(result.findings).toEqual([stop]);
  });

  test("a second run changes nothing", () => {
    for (const { file, after } of results.values()) writeFileSync(file, after);
    expect(migrate(files).filter(({ before, after }) => before !== after)).toEqual([]);
  });
});

describe("the command", () => {
  const head = `import type { Manifold } from "manifold-3d";\nexport function f(solid: Manifold) {\n  console.log("größe", solid.volume());\n`;
  const before = `${head}  solid.delete();\n}\n`;
  const after = `${head}}\n`;
  const folder = (files) => makeFolder(files, ["manifold-3d"]);
  const read = (cwd, name) => readFileSync(join(cwd, name), "utf8");

  test("without --write it prints a patch and changes nothing", async () => {
    const cwd = folder({ "a.ts": before });
    const { status, stdout } = await tsarc(["migrate", "a.ts"], { cwd });
    expect([status, read(cwd, "a.ts"), applyPatch(before, stdout)]).toEqual([0, before, after]);
  });

  test("--write keeps modes and links, marks what it cannot convert, and skips manual files", async () => {
    const stuck = `#!/usr/bin/env node\n${head}  console.log(solid.delete());\n}\n`;
    const cwd = folder({ "real/a.ts": before, "b.ts": stuck, "c.ts": `// @tsarc manual\n${before}` });
    chmodSync(join(cwd, "real/a.ts"), 0o755);
    symlinkSync("real/a.ts", join(cwd, "a.ts"));
    const { status, stderr } = await tsarc(["migrate", "--write", "a.ts", "b.ts", "c.ts"], { cwd });
    expect(stderr).toMatch(
      /^b\.ts:5: cannot convert: [^]*^c\.ts is skipped[^]*^1 file converted, and 1 file cannot be\./m,
    );
    expect([status, read(cwd, "real/a.ts"), read(cwd, "b.ts")]).toEqual([
      1,
      after,
      stuck.replace("\n", "\n// @tsarc manual\n"),
    ]);
    expect([lstatSync(join(cwd, "a.ts")).isSymbolicLink(), statSync(join(cwd, "a.ts")).mode & 0o777]).toEqual([
      true,
      0o755,
    ]);
    expect(await tsarc(["check", "a.ts", "b.ts", "c.ts"], { cwd })).toMatchObject({ status: 0 });
  });

  test("JavaScript and JSX are converted, and a tidy around uncompiled code gets a note", async () => {
    const script = (free) => `/** @typedef {{ solid: import("manifold-3d").Manifold }} Part */
      /** @param {Part} part */
      export function close(part) { ${free}; }`;
    const view = (free) =>
      `${head}  return <a href="//x" onClick={() => ${free}}>  // it's text {/* a comment */} </a>;\n}\n`;
    const tidy = `import { tidy } from "@tensorflow/tfjs"; import { run } from "./run.mjs";\ntidy(() => run());`;
    const files = { "a.js": script("part.solid.delete()"), "b.tsx": view("solid.delete()"), "c.ts": tidy };
    const cwd = makeFolder({ ...files, "run.d.mts": "export function run(): void;" }, [
      "manifold-3d",
      "@tensorflow/tfjs",
    ]);
    const { stderr } = await tsarc(["migrate", "--write", ...Object.keys(files)], { cwd });
    expect(stderr).toMatch(/^c\.ts:2: note: `run` is not compiled.*\n3 files converted/);
    expect(read(cwd, "a.js")).toBe(script("part.solid = undefined"));
    expect(read(cwd, "b.tsx")).toBe(view("{ solid = undefined!; }"));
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
