// The loader, in folders where tsarc is not installed.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import * as app from "../support/app.ts";
import { cli, type Files, makeFolder, node, nodePath, root, tsarc } from "../support/index.ts";
import { thing, use, used } from "../support/samples.ts";

const register = pathToFileURL(join(root, "dist/loader/register.js")).href;
const folder = (files: Files) => makeFolder(files, ["@types/node"]);
const esm = { "package.json": { type: "module" } };
const from = (specifier: string) => `import { Thing } from "${specifier}";\n`;

/** The first file of each is its entry. */
const programs: Record<string, [Files, string]> = {
  "ES modules, however their imports are spelt": [
    {
      "main.ts": `${from("./a")}import data from "./data.json";\nimport { sum } from "deep/sum";\nawait null;\n${use("a")}console.log(data.n, sum(1, 2));`,
      "a.ts": `export * from "./b.js";`,
      "b.tsx": `export * from "./c";`,
      "c/index.ts": `export * from "../d.mjs";`,
      "d.mts": `export * from "@/thing";`,
      "lib/thing.ts": thing,
      "data.json": { n: 7 },
      "node_modules/deep/sum.js": "exports.sum = (a, b) => a + b;",
      "tsconfig.json": { compilerOptions: { module: "nodenext", paths: { "@/*": ["./lib/*"] } }, include: ["lib"] },
      ...esm,
    },
    `${used("a")}7 3\n`,
  ],
  "types in export lists, which tsc drops": [
    {
      "main.ts": `import * as all from "./index.ts";\nconsole.log(Object.keys(all).join());`,
      "index.ts": `// größe\nexport { Shape } from "./shapes.ts"\nimport { Size } from "./shapes.ts";
        export { Size };\nexport {\n  Colour,\n  red as first, Colour as Hue } from "./colours.ts";`,
      "shapes.ts": `export interface Shape {}\nexport type Size = number;\nthrow new Error("loaded for a type");`,
      "colours.ts": `export type Colour = string;\nexport const red = "red";`,
      ...esm,
    },
    "first\n",
  ],
  "CommonJS under an old tsconfig": [
    {
      "src/main.ts": `${from("lib/thing")}import path = require("path");\n${use("a")}
        console.log(path.basename(__filename), require.main === module);`,
      "src/lib/thing.ts": thing,
      "tsconfig.json": {
        compilerOptions: {
          target: "es5",
          module: "commonjs",
          moduleResolution: "node",
          baseUrl: "src",
          importsNotUsedAsValues: "remove",
        },
      },
    },
    `${used("a")}main.ts true\n`,
  ],
  "no package.json and no tsconfig": [
    {
      "main.ts": `import Thing from "./a";\nawait null;\n${use("a")}`,
      "a.ts": `${from("./thing")}export default Thing;`,
      "thing.ts": thing,
    },
    used("a"),
  ],
  "an ES module that imports CommonJS": [
    { "main.mts": `${from("./all.cjs")}${use("a")}`, "all.cts": `export * from "./thing.cjs";`, "thing.cts": thing },
    used("a"),
  ],
  "CommonJS that requires an ES module": [
    { "main.cts": `${from("./all.mjs")}${use("a")}`, "all.mts": `export * from "./thing.mjs";`, "thing.mts": thing },
    used("a"),
  ],
  "JavaScript, unless it has declarations beside it": [
    {
      "main.js": `${from("./thing.js")}import "./foreign.js";\n${use("a")}`,
      "thing.ts": thing,
      "foreign.js": `import "./inner.js";`,
      "foreign.d.ts": "export {};",
      "inner.js": `${from("./thing.js")}(() => { const thing = new Thing("foreign"); console.log(thing.name); })();`,
      ...esm,
    },
    `foreign\n${used("a")}`,
  ],
  "no copy of a library: Emscripten's output, or a minified bundle": [
    {
      "main.js": `${from("./thing.js")}import "./glue.js";\nimport "./bundle.js";\n${use("a")}`,
      "thing.ts": thing,
      "glue.js": `${from("./thing.js")}let onRuntimeInitialized, wasmBinary = WebAssembly.RuntimeError;
        (() => { const thing = new Thing("glue"); console.log(thing.name); })();`,
      "bundle.js": `${from("./thing.js")}(()=>{let n=0;${"n++;".repeat(600)}console.log(new Thing("bundle").name)})();`,
      ...esm,
    },
    `glue\nbundle\n${used("a")}`,
  ],
  "foreign code by Node's own rules, even with TypeScript beside it": [
    {
      "main.cts": `import "./built/index.js";`,
      "built/index.d.ts": "export {};",
      "built/index.js": `require("./part");`,
      "built/part.js": `console.log("output");`,
      "built/part.ts": `console.log("source");`,
    },
    "output\n",
  ],
  "CommonJS JavaScript": [
    { "main.cjs": `const { Thing } = require("./thing.cjs");\n${use("a")}`, "thing.cts": thing },
    used("a"),
  ],
  "decorators, using, enums, JSX and shadowed function names": [
    {
      "main.tsx": `const h = (tag: string) => tag;
        const loud = (_: unknown, context: ClassDecoratorContext) => console.log("decorated", context.name);
        @loud class Door { [Symbol.dispose]() { console.log("shut"); } }
        enum Side { Left, Right }
        function name() { function name() {} return name.name; }
        { using door = new Door(); console.log(Side[1], <b />, name()); }`,
      "tsconfig.json": { compilerOptions: { jsx: "react", jsxFactory: "h" } },
      ...esm,
    },
    "decorated Door\nRight b name\nshut\n",
  ],
  "dynamic imports, literal and computed": [
    {
      "main.ts": `await import("./one.js");\nfor (const name of ["two"]) await import(\`./\${name}.js\`);`,
      "one.ts": from("./thing.js") + use("1"),
      "two.ts": from("./thing.js") + use("2"),
      "thing.ts": thing,
      ...esm,
    },
    used("1") + used("2"),
  ],
  "a worker and a forked process": [
    {
      "main.ts": `import { fork } from "node:child_process";
        import { Worker } from "node:worker_threads";
        const job = new URL("./job.ts", import.meta.url);
        new Worker(job).on("exit", () => fork(job));`,
      "job.ts": from("./thing.js") + use("job"),
      "thing.ts": thing,
      ...esm,
    },
    used("job") + used("job"),
  ],
};

describe.concurrent("run and register both load", () => {
  test.for(Object.keys(programs))("%s", async (name, { expect }) => {
    const [files, expected] = programs[name];
    const [entry] = Object.keys(files);
    const cwd = folder(files);
    for (const args of [
      [cli, "run"],
      ["--import", register],
    ]) {
      expect(await node([...args, entry], { cwd })).toEqual({ status: 0, stdout: expected, stderr: "" });
    }
  });
});

describe.concurrent("the process is the program's", () => {
  test("arguments, input, output and exit code", async ({ expect }) => {
    const cwd = folder({
      "main.ts": `import { readFileSync } from "node:fs";
        console.log(JSON.stringify(process.argv.slice(1)), readFileSync(0, "utf8"));
        console.error("complaint");
        process.exitCode = 7;`,
    });
    const args = ["--help", "two words", "--", "--leaks", "$HOME", ""];
    expect(await tsarc(["run", "main.ts", ...args], { cwd, input: "piped" })).toEqual({
      status: 7,
      stdout: `${JSON.stringify([join(cwd, "main.ts"), ...args])} piped\n`,
      stderr: "complaint\n",
    });
  });

  test.for(["mts", "cts"])("a stack trace in .%s names the source's line and column", async (extension, { expect }) => {
    const cwd = folder({
      [`a b/main.${extension}`]: `${thing}interface Gone {\n  a: 1;\n}\nfunction fail(): void {\n  const t = new Thing("t"); throw new Error(t.name);\n}\nfail();`,
    });
    const { status, stdout, stderr } = await tsarc(["run", `a b/main.${extension}`], { cwd });
    expect({ status, stdout }).toEqual({ status: 1, stdout: "freed t\n" });
    expect(stderr).toContain(`at fail (${join(cwd, `a b/main.${extension}`)}:10:35)`);
  });

  test("CommonJS runs its ticks before its promise jobs", async ({ expect }) => {
    const cwd = folder({
      "main.cts": `void Promise.resolve("job").then(console.log); process.nextTick(console.log, "tick");`,
    });
    expect((await tsarc(["run", "main.cts"], { cwd })).stdout).toBe("tick\njob\n");
  });

  test("signals", async ({ expect }) => {
    const cwd = folder({
      "main.ts": `process.on("SIGINT", () => process.exit(5)); setInterval(() => {}, 1000); console.log("ready");`,
    });
    for (const [signal, end] of [
      ["SIGINT", [5, null]],
      ["SIGTERM", [null, "SIGTERM"]],
    ] as const) {
      const child = spawn(nodePath, [cli, "run", "main.ts"], { cwd });
      child.stdout.once("data", () => child.kill(signal));
      expect(await once(child, "exit")).toEqual(end);
    }
  });
});

test("a computed import is counted together with the files that are running", async () => {
  const cwd = folder({
    "main.ts": `import { Box } from "./box.js";\nnew Box("text");\nconst name = "./plugin.js";\nawait import(name);`,
    "box.ts": "export class Box<T> { value: T; constructor(value: T) { this.value = value; } }",
    "plugin.ts": `${from("./thing.js")}import { Box } from "./box.js";
      function use() { const box = new Box(new Thing("a")); console.log("used", box.value.name); }
      use();
      console.log("after");`,
    "thing.ts": thing,
    ...esm,
  });
  expect(await tsarc(["run", "main.ts"], { cwd })).toEqual({ status: 0, stdout: used("a"), stderr: "" });
});

test("a file that nothing foretold leaves the running files as they are, and frees nothing early", async () => {
  const cwd = folder({
    "main.ts": `import "./strings.ts";\nawait eval('import("./late.ts")');`,
    "strings.ts": app.queueOfStrings,
    "queue.ts": app.queue,
    "late.ts": app.lateUser,
    "thing.ts": thing,
    ...esm,
  });
  expect(await tsarc(["run", "main.ts"], { cwd })).toEqual({
    status: 0,
    stdout: `pushed\n${app.lateUserOutput}`,
    stderr: "",
  });
});

test("a late import of a broken file rejects with the message alone", async () => {
  const cwd = folder({
    "main.mts": `const name = "./broken.mts";\nawait import(name).catch((error) => console.log(error.stack));`,
    "broken.mts": "let a = (;",
  });
  expect((await tsarc(["run", "main.mts"], { cwd })).stdout).toBe(
    "tsarc: broken.mts:1:10: syntax error: Expression expected.\n",
  );
});

test.concurrent.for([
  ["main.mjs", `import { assertCompiled } from "tsarc"; assertCompiled()`],
  ["renamed.mjs", `import { assertCompiled as check, Managed } from "tsarc"; [new Managed(), check( )];`],
  ["main.cjs", `require("tsarc").assertCompiled();`],
  ["manual.mjs", `// @tsarc manual\nimport * as tsarc from "tsarc"; tsarc.assertCompiled();`],
])("the guard in %s throws only where tsarc was left out", async ([name, text], { expect }) => {
  const cwd = app.makeApp({ [name]: `${text}\nconsole.log("ran");` });
  expect(await tsarc(["run", name], { cwd })).toEqual({ status: 0, stdout: "ran\n", stderr: "" });
  const { status, stderr } = await node([name], { cwd });
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/was not compiled by tsarc[^]*at .*(main|renamed|manual)\./),
  ]);
});
