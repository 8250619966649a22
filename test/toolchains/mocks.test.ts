// Assertions, mocks, spies and tables are given handles. The library throws on any use of one that was freed.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { node } from "../support/index.ts";
import { bin, makeProject, manual } from "./tools.ts";

const notes = `export default { package: "pictures", types: { Image: {
  is: (value) => value.constructor?.name === "Image", free: (value) => value.free(), frees: ["free"], plain: true,
  freed: (value) => value.state.freed,
  standIn: (value) => Object.create(Object.getPrototypeOf(value), { state: { value: value.state } }),
} } };`;

const studio = `import { Image } from "pictures";
  export const studio = { soften: (image) => image.blur() };
  export function publish(name, listener) { return listener(studio.soften(new Image(name))); }
  export function measure(name) { const image = new Image(name); return [image.state, image.blur().name]; }`;

const likeJest = (api: string) => ({
  equal: "(a, b) => expect(a).toEqual(b)",
  mock: `(body) => ${api}.fn(body)`,
  spy: `(object, key) => ${api}.spyOn(object, key)`,
  calls: "(fn) => fn.mock.calls.map(([argument], index) => [argument, fn.mock.results[index].value])",
  each: `it.each([[new Image("t")], [new Image("u")]])("row %#", async (image) => { await 0; equal(image.blur().name.length, 2); });`,
});
const loop = `for (const image of [new Image("t"), new Image("u")]) it(image.name, async () => { await 0; equal(image.blur().name.length, 2); });`;

const runners = [
  {
    name: "Vitest",
    head: `import { expect, it, vi } from "vitest";`,
    ...likeJest("vi"),
    args: [bin("vitest"), "run"],
    summary: /Tests +5 passed/,
  },
  {
    name: "Jest",
    head: `import { jest } from "@jest/globals";`,
    ...likeJest("jest"),
    args: ["--experimental-vm-modules", bin("jest"), "--runInBand", "--silent"],
    summary: /Tests: +5 passed/,
  },
  {
    name: "Jasmine",
    head: "",
    equal: "(a, b) => expect(a).toEqual(b)",
    mock: "(body) => jasmine.createSpy().and.callFake(body)",
    spy: "(object, key) => spyOn(object, key).and.callThrough()",
    calls: "(fn) => fn.calls.all().map(({ args, returnValue }) => [args[0], returnValue])",
    each: loop,
    args: ["--import", "tsarc/register", bin("jasmine"), "studio.test.js"],
    summary: /5 specs, 0 failures/,
  },
  {
    name: "node:test",
    head: `import assert from "node:assert"; import { it, mock as mocks } from "node:test";`,
    equal: "(a, b) => assert.deepStrictEqual(a, b)",
    mock: "(body) => mocks.fn(body)",
    spy: "(object, key) => mocks.method(object, key)",
    calls: "(fn) => fn.mock.calls.map((call) => [call.arguments[0], call.result])",
    each: loop,
    args: ["--import", "tsarc/register", "--test", "studio.test.js"],
    summary: /pass 5/,
  },
];

test.for(runners)("$name", async ({ head, equal, mock, spy, calls, each, args, summary }) => {
  const cwd = makeProject({
    "jest.config.mjs": manual["jest.config.mjs"],
    "vite.config.mjs": manual["vite.config.js"],
    "tsarc.config.ts": notes,
    "studio.js": studio,
    "studio.test.js": `${head}
      import { Image } from "pictures";
      import { measure, publish, studio } from "./studio.js";
      const equal = ${equal}, mock = ${mock}, spy = ${spy}, calls = ${calls};
      const names = (fn) => calls(fn).map((pair) => pair.map((image) => image.name));
      it("counts, and lets an assertion see a handle", () => {
        const [state, name] = measure("a");
        equal([state.freed, name], [true, "a'"]);
        const image = new Image("b");
        equal({ image }, { image });
        equal(image.name, "b");
      });
      it("lets a mock keep what it sees", async () => {
        const listener = mock((image) => image.blur());
        publish("c", listener);
        await 0;
        equal(names(listener), [["c'", "c''"]]);
      });
      it("lets a spy keep what it sees", async () => {
        const soften = spy(studio, "soften");
        publish("d", () => {});
        await 0;
        equal(names(soften), [["d", "d'"]]);
      });
      ${each}`,
  });
  cpSync(join(import.meta.dirname, "../fixtures/library"), join(cwd, "node_modules/pictures"), { recursive: true });
  const { status, stdout, stderr } = await node(args, { cwd, env: { NO_COLOR: "1", FORCE_COLOR: "0" } });
  expect(stdout + stderr).toMatch(summary);
  expect(status, stdout + stderr).toBe(0);
});
