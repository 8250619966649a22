// Test runners, which choose the files to load and share the project's modules between them.
import { describe, expect, test } from "vitest";
import * as app from "../support/app.ts";
import { node, write } from "../support/index.ts";
import { bin, makeProject, manual, typescriptApp } from "./tools.ts";

async function passes(args: string[], cwd: string, summary: RegExp, env = {}) {
  const { status, stdout, stderr } = await node(args, { cwd, env: { NO_COLOR: "1", FORCE_COLOR: "0", ...env } });
  expect(stdout + stderr).toMatch(summary);
  expect(status, stdout + stderr).toBe(0);
}

const things = `let freed = 0;
  class Thing extends Managed { dealloc() { freed++; } }
  it("counts things", () => {
    const queue = new Queue();
    queue.push(new Thing());
    assert.equal(freed, 0);
    queue.drop();
    assert.equal(freed, 1);
  });`;

describe.for(["commonjs", "module"])("plain JavaScript of type %s, with no tsconfig", (type) => {
  const load = (names: string, from: string) =>
    type === "module" ? `import ${names} from "${from}";` : `const ${names} = require("${from}");`;
  const project = (head = "") => {
    const imports = head + load("assert", "node:assert") + load("{ Queue }", "../../lib/queue.js");
    const queue = "class Queue { items = []; push(item) { this.items.push(item); } drop() { this.items.pop(); } }";
    return makeProject({
      "package.json": { type },
      "jest.config.mjs": manual["jest.config.mjs"],
      "vite.config.mjs": manual["vite.config.js"],
      "lib/queue.js": type === "module" ? `export ${queue}` : `${queue} module.exports = { Queue };`,
      // The first test gives no hint that the queue will have to count.
      "test/a/strings.test.js": `${imports} it("keeps strings", () => assert.equal(new Queue().push("a"), undefined));`,
      "test/b/things.test.js": imports + load("{ Managed }", "tsarc") + things,
    });
  };
  const files = ["test/a/strings.test.js", "test/b/things.test.js"];

  test("Mocha", () => passes([bin("tsarc"), "run", bin("mocha"), ...files], project(), /2 passing/));
  test("Jasmine", () =>
    passes(
      ["--import", "tsarc/register", bin("jasmine"), "--random=false", ...files],
      project(),
      /2 specs, 0 failures/,
    ));
  test("node:test", () =>
    passes(["--import", "tsarc/register", "--test", ...files], project(load("{ it }", "node:test")), /pass 2/));
  test("Jest", () =>
    passes(
      [...(type === "module" ? ["--experimental-vm-modules"] : []), bin("jest"), "--runInBand"],
      project(),
      /Tests: +2 passed/,
    ));
  test("Vitest", () => passes([bin("vitest"), "run", "--globals"], project(), /Tests +2 passed/));
});

test("Jest hoists mocks, names the source's lines, and does not reuse a module whose countedness changed", async () => {
  const cwd = makeProject({
    ...typescriptApp,
    "package.json": {},
    "jest.config.mjs": manual["jest.config.mjs"],
    "src/label.ts": `export const label = () => "real";`,
    "test/mocks.test.ts": `import { Thing } from "../src/thing"
      import { label } from "../src/label"
      import { Queue } from "../src/queue"
      const mockName = "mock"
      jest.mock("../src/label", () => ({ label: () => new (require("../src/thing").Thing)(mockName).name }))
      test("mocks", () => {
        const thing = new Thing(label());
        new Queue<string>().push("a");
        expect([thing.name, /mocks.test.ts:(\\d+)/.exec(new Error().stack!)![1]]).toEqual(["mock", "9"]);
      });`,
  });
  const jest = [bin("jest"), "--runInBand", "--silent", "--cacheDirectory=.cache"];
  await passes(jest, cwd, /Tests: +1 passed/);
  const imports = `import assert from "node:assert"; import { Managed } from "tsarc"; import { Queue } from "../src/queue";`;
  write(cwd, { "test/things.test.ts": imports + things.replace("new Queue()", "new Queue<Thing>()") });
  await passes([...jest, "--coverage"], cwd, /Tests: +2 passed/);
  await passes(jest, cwd, /Tests: +2 passed/);

  write(cwd, { "test/things.test.ts": app.refused.replace("./thing.ts", "../src/thing") });
  expect((await node(jest, { cwd })).stderr).toMatch(/things\.test\.ts:3:1: [^]*fix: /);
});

test("Jest's test files share one TypeScript process", async () => {
  const counts = `const { execFileSync } = require("node:child_process");
    test("children", () => {
      const names = execFileSync("ps", ["-A", "-o", "ppid=,stat=,comm="], { encoding: "utf8" });
      expect(names.match(new RegExp("^ *" + process.pid + " +[^Z ].*tsc$", "gm"))).toHaveLength(1);
    });`;
  const tests = Object.fromEntries(["a", "b", "c"].map((name) => [`test/${name}.test.js`, counts]));
  const cwd = makeProject({ "package.json": {}, "jest.config.mjs": manual["jest.config.mjs"], ...tests });
  await passes([bin("jest"), "--runInBand"], cwd, /Tests: +3 passed/);
});

test("Vitest's assertions only borrow", async () => {
  const cwd = makeProject({
    ...typescriptApp,
    "vite.config.js": manual["vite.config.js"],
    "test/borrows.test.ts": `import { Managed } from "tsarc";
      import { expect, test } from "vitest";
      let freed = 0;
      class Thing extends Managed { dealloc() { freed++; } }
      test("borrows", () => {
        expect(new Thing()).toBeDefined();
        expect(freed).toBe(1);
      });`,
  });
  await passes([bin("vitest"), "run"], cwd, /Tests +1 passed/);
});

test("Vitest hoists mocks out of a compiled file", async () => {
  const cwd = makeProject({
    ...typescriptApp,
    "vite.config.js": manual["vite.config.js"],
    "src/label.ts": `export const label = (thing: { name: string }) => "real";`,
    "test/mocks.test.ts": `import { expect, test, vi } from "vitest";
      import { label } from "../src/label";
      import { Thing } from "../src/thing";
      const { prefix, spy } = vi.hoisted(() => ({ prefix: () => "mock ", spy: vi.fn() }));
      vi.mock("../src/label", async () => {
        const { Thing } = await import("../src/thing");
        const kept = new Thing("kept ");
        return { label: (thing: Thing) => (spy({ thing }), prefix()) + kept.name + thing.name };
      });
      test("mocks", () => expect(label(new Thing("a"))).toBe("mock kept a"));`,
  });
  await passes([bin("vitest"), "run"], cwd, /Tests +1 passed/);
});
