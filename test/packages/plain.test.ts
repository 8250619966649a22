// A compiled package runs as written on plain data, and the two ways of running can share its objects safely.
import { expect, test } from "vitest";
import { makeProject } from "../language/cases.ts";
import { node, tsarc, write } from "../support/index.ts";
import { esm, installed } from "./samples.ts";

const config = `export default {
  package: "pictures",
  types: { Image: { free: (value) => value.free(), is: (value) => value.constructor?.name === "Image" } },
};`;

function makeUser(code, main) {
  const cwd = makeProject({
    "tsarc.config.js": config,
    "main.js": `import { Image } from "pictures"; import * as kit from "kit"; ${main}`,
  });
  write(cwd, installed("kit", code, esm));
  return cwd;
}

test("a function's copy on one line does what it does, and a throw keeps its line", async () => {
  const cwd = makeUser(
    `export function odd(list, { step = 1 } = {}, ...rest) {
      let total = 0 // No semicolons follow.
      const slashes = /\\/\\/|\\/\\*/.source + "// /*" + \`\${/* } */ step}//\`
      for (const each of [list, ...rest]) {
        if (each === null) continue
        else total += twice(each.length)
        ++total
      }
      do total++
      while (false)
      function twice(n) { return n * 2 }
      if (total > 99) return
      [total]
      return [total, slashes, list, arguments.length]
    }
    export function fail(list) {
      throw new Error(list)
    }`,
    `console.log(JSON.stringify(kit.odd("ab", undefined, null, "c")), kit.odd.length);
    try { kit.fail([new Image("a").name]); } catch (error) { console.log(/index\\.js:1[67]/.test(error.stack)); }
    console.log(kit.odd([new Image("b")])[2][0].name);`,
  );
  const printed = ({ stdout, stderr }) => (stdout + stderr).replace(/^(- |live ).*\n/gm, "");
  const compiled = await tsarc(["run", "main.js"], { cwd });
  expect(printed(compiled)).toBe(printed(await node(["main.js"], { cwd })));
  expect(compiled.stdout).toContain("live 0");
});

test("what a plain run can reach is never freed under it", async () => {
  const cwd = makeUser(
    `let last, saved;
    export const remember = (item) => { last = [item]; };
    export const save = () => { saved = last.slice(); };
    export const recall = () => saved[0];
    export class Pair {
      #first; #second;
      set(item) { this.#first = item; }
      shift() { this.#second = this.#first; }
      get second() { return this.#second; }
    }
    export const pairs = [];
    export const addPair = () => { pairs.push(new Pair()); };
    export function latch() {
      let held;
      const copies = [];
      return { set(item) { held = item; }, copy: () => { copies.push(held); }, copies };
    }`,
    `const unseen = (fn) => new Function("fn", "fn()")(fn);
    kit.remember(new Image("a"));
    unseen(kit.save);
    kit.remember(new Image("b"));
    unseen(kit.addPair);
    const [pair] = kit.pairs;
    pair.set(new Image("c"));
    new Function("pair", "pair.shift()")(pair);
    pair.set(new Image("d"));
    const latch = kit.latch();
    latch.set(new Image("e"));
    unseen(latch.copy);
    latch.set(new Image("f"));
    console.log(kit.recall().name, pair.second.name, latch.copies[0].name);`,
  );
  const { stdout, stderr } = await tsarc(["run", "main.js"], { cwd });
  expect(stdout + stderr).toContain("a c e\n");
});

test("a stage of a pipeline counts, though the call that makes it is given nothing counted", async () => {
  const cwd = makeProject({
    "tsarc.config.js": config,
    "main.ts": `import { Image } from "pictures"; import { latest, source } from "kit";
      function main() {
        const frames = source<Image>();
        frames.pipe(latest(1));
        for (const name of ["a", "b"]) frames.next(new Image(name));
        console.log("sent");
      }
      main();`,
  });
  const code = `export const source = () => ({ pipe(stage) { this.stage = stage; }, next(item) { this.stage(item); } });
    export function latest(count) { const kept = []; return (item) => { if (kept.push(item) > count) kept.shift(); }; }`;
  const types = `export function source<T>(): { pipe(stage: (item: unknown) => void): void; next(item: T): void };
    export function latest(count: number): (item: unknown) => void;`;
  write(cwd, installed("kit", code, esm, { "index.d.ts": types }));
  expect((await tsarc(["run", "main.ts"], { cwd })).stdout).toBe("+ a\n+ b\n- a\nsent\n- b\nlive 0\n");
});

test("a collection of plain data is not taken for a library's object because it has a `delete`", async () => {
  const cwd = makeProject({
    "tsarc.config.js": config,
    "main.ts": `import { Image } from "pictures"; import { Table } from "kit";
      new Table<Image>().put(new Image("a"));
      new Table<number>().put(1);`,
  });
  const types = `export class Table<T> { put(item: T): void; delete(item: T): boolean; }`;
  write(cwd, installed("kit", `export class Table { put() {} }`, esm, { "index.d.ts": types }));
  const [counted, plain] = (await tsarc(["explain", "main.ts"], { cwd })).stdout.split("3 |");
  expect([counted, plain].map((part) => part.includes("own: a new instance"))).toEqual([true, false]);
});
