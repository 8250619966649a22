// Opening a program: which files are the project's, and that no type is lost to an option.
import { rmSync } from "node:fs";
import { join, relative } from "node:path";
import { isExpressionStatement } from "typescript/ast";
import { expect, onTestFinished, test } from "vitest";
import { overlap } from "../../dist/compiler/types/client.js";
import { openProgram } from "../../dist/compiler/types/program.js";
import { SharedTypeScript } from "../../dist/compiler/types/shared.js";
import { type Files, makeFolder, write } from "../support/index.ts";

function open(files: Files, entries?: string[], packages?: string[]) {
  const cwd = makeFolder(files, packages);
  const program = openProgram({ cwd, files: entries });
  onTestFinished(() => program.close());
  const main = () => program.sources.find((source) => source.fileName.endsWith("/main.ts"))!;
  return {
    cwd,
    program,
    names: () => program.sources.map((source): string => relative(cwd, source.fileName)).sort(),
    /** The type of each expression statement in main.ts. */
    types: () => {
      const { checker } = program.project;
      const nodes = main()
        .statements.filter(isExpressionStatement)
        .map((statement) => statement.expression);
      return nodes.map((node) => checker.typeToString(checker.getTypeAtLocation(node)!));
    },
  };
}

test("with no tsconfig, the language, the DOM, Node, tsarc and typed JavaScript all have types", () => {
  const { names, types } = open(
    {
      "main.ts": `import { bridge } from "tsarc"; import { js } from "./js.js"; import { foreign } from "./foreign.mjs";
        [1].toSorted(); document.title; process.pid; bridge(js); foreign;`,
      "js.js": "/** @type {bigint} */ export let js;",
      "foreign.mjs": "export let foreign;",
      "foreign.d.mts": "export let foreign: symbol;",
    },
    ["main.ts"],
    ["@types/node"],
  );
  expect(names()).toEqual(["js.js", "main.ts"]);
  expect(types()).toEqual(["number[]", "string", "number", "bigint", "symbol"]);
});

test("a lax, old tsconfig hides no types", () => {
  const compilerOptions = {
    strict: false,
    target: "ES3",
    lib: ["es5"],
    moduleResolution: "node",
    baseUrl: "src",
    charset: "utf8",
  };
  const { types } = open({
    "tsconfig.json": { compilerOptions },
    "src/lib/a.ts": "export const a = () => new Date();",
    "src/main.ts": `import { a } from "lib/a"; let late; const list = [];
      void (late = a(), list.push(a())); late; list; a.call(null); new Set([a()]); ambient;`,
    "node_modules/@types/ambient/index.d.ts": "declare const ambient: RegExp;",
  });
  expect(types().slice(1)).toEqual(["Date", "Date[]", "Date", "Set<Date>", "RegExp"]);
});

test.for([
  ["nodenext", "import"],
  ["commonjs", "require"],
])("under module %s, a package that exports only for %s has types", ([module, condition]) => {
  const { types } = open({
    "tsconfig.json": { compilerOptions: { module } },
    "main.ts": `import { a } from "only"; a;`,
    "node_modules/only/package.json": { exports: { [condition]: "./lib.js" } },
    "node_modules/only/lib.d.ts": "export const a: Date;",
  });
  expect(types()).toEqual(["Date"]);
});

const solution = {
  "tsconfig.json": { files: [], references: [{ path: "./tsconfig.node.json" }, { path: "./tsconfig.app.json" }] },
  "tsconfig.node.json": { include: ["vite.config.ts"] },
  "tsconfig.app.json": {
    compilerOptions: { paths: { "@/*": ["./src/*"] } },
    include: ["src"],
    references: [{ path: "./lib" }],
  },
  "lib/tsconfig.json": { compilerOptions: { composite: true, paths: { "@/*": ["./*"] } } },
  "lib/index.ts": `export { name as inner } from "@/name";`,
  "lib/name.ts": `export const name = "lib";`,
  "src/name.ts": `export const name = "app";`,
  "src/globals.ts": "export {}; declare global { var shared: Date }",
  "src/main.ts": `import { name } from "@/name"; import { inner } from "../lib"; name; inner; shared;`,
  "vite.config.ts": "export default {};",
};

test("a solution opens all its projects, each with its own paths", () => {
  const { names, types } = open(solution);
  expect(names()).toHaveLength(6);
  expect(types()).toEqual([`"app"`, `"lib"`, "Date"]);
});

test("an entry sees its project's globals, and compiles only what it imports", () => {
  const { names, types } = open(solution, ["src/main.ts"]);
  expect(names()).toEqual(["lib/index.ts", "lib/name.ts", "src/main.ts", "src/name.ts"]);
  expect(types()).toEqual([`"app"`, `"lib"`, "Date"]);
});

test("an update takes in edits, new files, deletions and the tsconfig, and outlives a syntax error", () => {
  const { cwd, program, names, types } = open({
    "tsconfig.json": {},
    "main.ts": `import { n } from "./n"; import { m } from "m"; n; m;`,
  });
  const change = (files: Files) => {
    write(cwd, files);
    program.update(Object.keys(files).map((name) => join(cwd, name)));
  };
  change({ "n.ts": "export const n = 1;", "other.ts": "export const m = 9;" });
  expect([names(), types()]).toEqual([
    ["main.ts", "n.ts", "other.ts"],
    ["1", "any"],
  ]);
  expect(() => change({ "n.ts": "export const n = (" })).toThrow(/n\.ts:1:19: syntax error/);
  expect(types()).toEqual(["1", "any"]);
  change({ "n.ts": "export const n = 2;", "tsconfig.json": { compilerOptions: { paths: { m: ["./other.ts"] } } } });
  expect(types()).toEqual(["2", "9"]);
  rmSync(join(cwd, "n.ts"));
  program.update([join(cwd, "n.ts")]);
  expect([names(), types()]).toEqual([
    ["main.ts", "other.ts"],
    ["any", "9"],
  ]);
});

test("under nodenext, a package that can only be imported has types in a .ts file", () => {
  const { types } = open({
    "package.json": { type: "module" },
    "tsconfig.json": { compilerOptions: { module: "nodenext" } },
    "node_modules/only/package.json": { type: "module", exports: { import: { types: "./types.d.ts" } } },
    "node_modules/only/types.d.ts": "export let value: bigint;",
    "main.ts": `import { value } from "only"; value;`,
  });
  expect(types()).toEqual(["bigint"]);
});

test("programs that share a process each read the disk afresh, and report all that they read", () => {
  const cwd = makeFolder({ "main.ts": `import { n } from "./n.js"; n;`, "n.d.ts": "export const n: 1;" });
  const shared = new SharedTypeScript();
  onTestFinished(() => shared.close());
  const look = (overlay?: Map<string, string>) => {
    const read = new Set<string>();
    const program = openProgram({ cwd, files: ["main.ts"], shared, overlay, onRead: (path) => read.add(path) });
    const { checker } = program.project;
    const use = program.sources.at(-1)!.statements.find(isExpressionStatement)!;
    const type = checker.typeToString(checker.getTypeAtLocation(use.expression)!);
    program.close();
    return { type, read, typescript: program.typescript };
  };
  const first = look();
  write(cwd, { "n.d.ts": "export const n: 2;" });
  const second = look();
  expect(second.typescript).toBe(first.typescript);
  expect(second.read).toEqual(first.read);
  const overlaid = look(new Map([[join(cwd, "n.d.ts"), "export const n: 3;"]]));
  write(cwd, { "n.ts": "export const n = 4;" });
  expect([first, second, overlaid, look()].map(({ type }) => type)).toEqual(["1", "2", "3", "4"]);
});

test("work that overlaps a question runs once, after the question is sent, and leaves the answers in order", () => {
  const { program, types } = open({ "main.ts": "1n;" }, ["main.ts"]);
  const order: string[] = [];
  const work = () => order.push("work");
  const { api } = program.typescript;
  const ask = () => [types(), order.push("answered")][0];
  expect(overlap(api, ask, work)).toEqual(["1n"]);
  overlap(api, () => order.push("asked nothing"), work);
  expect(order).toEqual(["work", "answered", "asked nothing", "work"]);
  expect(() => overlap(api, types, () => expect.unreachable("failed"))).toThrow("failed");
  expect(types()).toEqual(["1n"]);
});
