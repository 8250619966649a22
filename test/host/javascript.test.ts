// Plain JavaScript with no tsconfig, as it is, through the loader, a bundler and `tsarc build`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createContext, runInContext } from "node:vm";
import * as esbuild from "esbuild";
import { describe, test } from "vitest";
import forEsbuild from "../../dist/plugins/esbuild.js";
import { makeApp } from "../support/app.ts";
import { type Files, node, tsarc } from "../support/index.ts";

/** Like OpenCV.js, it is a global that some other script has set. */
const library = `globalThis.pens = { Pen: class Pen { constructor(ink) { this.ink = ink; } cap() { console.log("capped", this.ink); } } };`;
const pens = {
  "node_modules/pens/package.json": { name: "pens", version: "1.0.0" },
  "node_modules/pens/index.js": `${library} module.exports = pens;`,
  "node_modules/react/jsx-runtime.js": "exports.jsx = (tag, { children }) => `<${tag}>${children}`;",
  "tsarc.config.mjs": `export default { package: "pens", globals: ["pens"], root: (root) => typeof root.Pen === "function",
    types: { Pen: { is: (pen) => typeof pen.cap === "function", free: (pen) => pen.cap(), frees: ["cap"] } } };`,
};
const write = `function write(ink) { var pen = new pens.Pen(ink); return pen.ink; }`;
const umd = `(function (root, factory) {
    if (typeof module === "object" && module.exports) module.exports = factory(); else root.writer = factory();
  })(this, function () { ${write} return { write: write }; });`;

const projects: Record<string, [Files, string]> = {
  "CommonJS, outside strict mode": [
    {
      "main.js": `var lib = require("./lib"); undeclared = 010; with (lib) console.log(name); console.log(lib.write(undeclared));`,
      // TypeScript cannot parse these types, which are only comments to the program.
      "lib/index.js": `var pens = require("pens");
        /** @typedef {function(number): [number, string]} Mixer */
        /** @param {?{a b}} ink @returns {Array<} */
        ${write} exports.write = write; exports.name = /** @type {string|} */ ("lib");
        /** @typedef {Object.<string, function(this:Pen, ...*)>} Last */`,
    },
    "lib\ncapped 8\n8\n",
  ],
  "UMD and a script with no imports": [
    {
      "main.js": `require("pens"); require("./script.js"); console.log(require("./writer.js").write("umd"));`,
      "script.js": `${write} console.log(write("script"), (function () { return this === undefined; })());`,
      "writer.js": umd,
    },
    "capped script\nscript false\ncapped umd\numd\n",
  ],
  "JSX in a .js file": [
    {
      "package.json": { type: "module" },
      "main.js": `import pens from "pens"; ${write} console.log(<b>{write("jsx")}</b>);`,
      "node_modules/react/package.json": { exports: { "./jsx-runtime": "./jsx-runtime.js" } },
    },
    "capped jsx\n<b>jsx\n",
  ],
};

const makeProject = (files: Files) => makeApp({ "package.json": {}, ...pens, ...files });

describe.concurrent.for(Object.keys(projects))("%s", (name) => {
  const [files, stdout] = projects[name];
  const printed = { status: 0, stdout, stderr: "" };

  test("runs", async ({ expect }) => {
    expect(await tsarc(["run", "main.js"], { cwd: makeProject(files) })).toEqual(printed);
  });

  test("builds, and its output is not compiled again", async ({ expect }) => {
    const cwd = makeProject(files);
    expect(await tsarc(["build", "--outDir", "dist"], { cwd })).toMatchObject({ status: 0, stderr: "" });
    expect(await node(["dist/main.js"], { cwd })).toEqual(printed);
    expect(await tsarc(["run", "dist/main.js"], { cwd })).toEqual(printed);
  });

  test("bundles", async ({ expect }) => {
    const cwd = makeProject(files);
    const jsx = { loader: { ".js": "jsx" }, jsx: "automatic" } as const;
    await esbuild.build({
      absWorkingDir: cwd,
      entryPoints: ["main.js"],
      outfile: "out/main.cjs",
      bundle: true,
      logLevel: "silent",
      ...jsx,
      plugins: [forEsbuild()],
    });
    expect(await node(["out/main.cjs"], { cwd })).toEqual(printed);
  });
});

test("built scripts run side by side as script tags do, with no module system", async ({ expect }) => {
  const cwd = makeProject({
    "writer.js": umd,
    "first.js": `${write} var kept = new pens.Pen("kept"); console.log(write("first"));`,
    "second.js": `var other = kept; console.log(writer.write("second"), write("again"));`,
    "third.js": `(function () { var pen = kept; kept = new pens.Pen("next"); console.log(pen.ink); })(); console.log(other.ink);`,
  });
  expect((await tsarc(["build", "--outDir", "dist"], { cwd })).status).toBe(0);
  const lines: string[] = [];
  const page = createContext({
    console: { log: (...words) => lines.push(words.join(" ")) },
    queueMicrotask,
    setTimeout,
    performance,
  });
  runInContext(library, page);
  for (const name of ["writer", "first", "second", "third"])
    runInContext(readFileSync(join(cwd, `dist/${name}.js`), "utf8"), page);
  expect(lines).toEqual(["capped first", "first", "capped second", "capped again", "second again", "kept", "kept"]);
});
