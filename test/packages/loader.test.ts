// Counting through packages under the loader, and the rule that says which are compiled.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeApp, thing } from "../support/app.ts";
import { node, tsarc, write } from "../support/index.ts";
import { esm, installed, shelf, shelfOutput, shelfUser } from "./samples.ts";

const run = async (cwd, env = {}) => {
  const { stdout, stderr } = await tsarc(["run", "main.ts"], { cwd, env });
  return stdout + stderr;
};

test("counting is exact through a package and its dependency, which are compiled once for each content", async () => {
  const cwd = makeApp({ ...shelf(true), "thing.ts": thing, "main.ts": shelfUser });
  const env = { TSARC_CACHE_DIR: join(cwd, "cache") };
  expect(await run(cwd, env)).toBe(shelfOutput);
  // The build and the two modules in use.
  expect(readdirSync(env.TSARC_CACHE_DIR)).toHaveLength(3);
  write(cwd, { "node_modules/slot/index.js": `module.exports = class { put(item) { console.log("ignored"); } };` });
  expect((await node(["--import", "tsarc/register", "main.ts"], { cwd, env })).stdout).toBe(
    "ignored\nfreed a\nput a\nignored\nfreed b\nput b\nignored\ncleared\n",
  );
  expect(readdirSync(env.TSARC_CACHE_DIR)).toHaveLength(4);
});

test("older styles of JavaScript are counted through", async () => {
  const cwd = makeApp({
    ...installed(
      "classic",
      `(function (root, factory) {
        if (typeof define === "function" && define.amd) define(["./parts"], factory);
        else if (typeof module === "object") module.exports = factory(require("./parts"));
        else root.classic = factory(root.parts);
      })(this, function (parts) {
        function Latest() { return parts.Store.call(this) || this; }
        parts.inherit(Latest, parts.Store);
        Latest.prototype.set = function (item) {
          this.reset();
          if (!require("util").types.isDate(item)) parts.append(this.items, item);
        };
        function later(fn) {
          var args;
          function call() { args = arguments; }
          call.flush = function () { var given = args; args = undefined; return fn.apply(this, given); };
          return call;
        }
        return { Latest: Latest, later: later, append: parts.append };
      });`,
      {},
      {
        "parts.js": `function Store() { this.reset(); }
          Store.prototype.reset = function () { this.items = []; };
          exports.Store = Store;
          /** @param {Array} list */
          exports.append = function (list, item) { list[list.length] = item; };
          exports.inherit = function (Child, Parent) {
            function Link() { this.constructor = Child; }
            Link.prototype = Parent.prototype;
            Child.prototype = new Link();
          };`,
      },
    ),
    "thing.ts": thing,
    "main.ts": `import classic from "classic";
      import { Thing } from "./thing.ts";
      function main() {
        classic.append([], new Thing("0"));
        const latest = new classic.Latest();
        latest.set(new Thing("a"));
        latest.set(new Thing("b"));
        const call = classic.later((job: () => void) => job());
        for (const name of ["c", "d"]) {
          const captured = new Thing(name);
          call(() => console.log("ran", captured.name));
        }
        call.flush();
        console.log("kept", latest.items[0].name);
      }
      main();
      console.log("done");`,
  });
  expect(await run(cwd)).toBe("freed 0\nfreed a\nfreed c\nran d\nfreed d\nkept b\nfreed b\ndone\n");
});

test("counting is exact through an installed library that tsarc built, and the utility that it uses", async () => {
  const library = makeApp({
    ...shelf(true),
    "package.json": { ...esm, main: "dist/index.js" },
    "tsconfig.json": { compilerOptions: { module: "nodenext", rootDir: "src", outDir: "dist" } },
    "src/index.ts": `import { shelf as inner } from "shelf";
      export function shelf<T>(): { put(item: T): void; clear(): void } {
        const { put, clear } = inner();
        return { put: (item) => void put(item), clear };
      }`,
  });
  await tsarc(["build"], { cwd: library });
  const cwd = makeApp({
    ...shelf(true),
    ...installed("built", readFileSync(join(library, "dist/index.js"), "utf8"), esm),
    "thing.ts": thing,
    "main.ts": shelfUser.replace('"shelf"', '"built"'),
  });
  expect(await run(cwd)).toBe(shelfOutput);
});

const keep = `let kept; export function keep(item) { kept = item; }`;
const packages = {
  ...installed("small", keep, esm),
  ...installed("unreached", keep, esm),
  ...installed("large", `${keep} keep.table = "${"x".repeat(200_000)}";`, esm),
  ...installed("server", `import "node:http"; ${keep}`, esm),
  ...installed("native", keep, esm, { "core.wasm": "" }),
  ...installed("view", keep, { ...esm, exports: { ".": "./index.js", "./jsx-runtime": "./index.js" } }),
  ...installed("deep", `${keep} keep.data = ${"[".repeat(150)}${"]".repeat(150)};`, esm),
};
const names = ["small", "large", "server", "native", "view", "deep"];
const user = `import { Thing } from "./thing.ts";
import { keep as unreached } from "unreached";
unreached(1);
console.log(String(unreached));
${names.map((name) => `import { keep as ${name} } from "${name}"; ${name}(new Thing("${name}")); ${name}(0);`).join("\n")}
`;

test("only utilities that a counted value reaches are compiled, and explain says which and why", async () => {
  const cwd = makeApp({ ...packages, "thing.ts": thing, "main.ts": user });
  expect(await run(cwd)).toBe("function keep(item) { kept = item; }\nfreed small\n");
  const { stdout } = await tsarc(["explain", "main.ts"], { cwd });
  expect(stdout.match(/(?<=GC-owned: given to )\w+/g)).toEqual(names.slice(1));
  expect(stdout.split("Packages that counted values reach:\n")[1].split("\n")).toEqual([
    "  small: compiled, 1 module",
    "  large: not compiled, because 201 kB of it is in use, and the limit is 200",
    "  server: not compiled, because it uses node:http",
    "  native: not compiled, because it has native code or WebAssembly",
    "  view: not compiled, because it is a UI framework",
    "  deep: compiled, 0 modules",
    expect.stringMatching(/^ {4}index\.js is not compiled: too deeply nested/),
    "",
  ]);
});

test("package.json overrides the rule, and a mistake there is named", async () => {
  const choosing = (choices) => ({ "package.json": { ...esm, tsarc: { packages: choices } } });
  const cwd = makeApp({ ...packages, "thing.ts": thing, "main.ts": user, ...choosing({ server: true, "*": false }) });
  expect((await run(cwd)).match(/freed \w+/g)).toEqual(["freed server"]);
  write(cwd, choosing(["server"]));
  expect(await run(cwd)).toContain(`"tsarc.packages" is ["server"]. Give each name true or false`);
});
