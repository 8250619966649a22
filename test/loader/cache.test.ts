import {
  cpSync,
  appendFileSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { cli, type Files, makeFolder, node, root, write } from "../support/index.ts";
import { penNotes, penPackage, penProgram, thing } from "../support/samples.ts";

function project(files: Files, command = cli) {
  const cwd = makeFolder({ "package.json": { type: "module" }, ...files });
  const cache = join(makeFolder(), "cache");
  const entry = () => join(cache, readdirSync(cache)[0]);
  return {
    cwd,
    entry,
    /** Changes whenever the program is compiled. */
    stamp: () => statSync(entry()).mtimeMs,
    run: async (directory = cache) => {
      const { stdout, stderr } = await node([command, "run", "main.ts"], { cwd, env: { TSARC_CACHE_DIR: directory } });
      return stdout + stderr;
    },
  };
}

describe.concurrent("the cache", () => {
  test("serves a second run, even if the program has written files", async ({ expect }) => {
    const { cwd, run, stamp } = project({ "main.ts": "console.log(1);", "tsconfig.json": {} });
    await run();
    const first = stamp();
    write(cwd, { "result.json": {} });
    expect([await run(), stamp()]).toEqual(["1\n", first]);
  });

  test("sees an edit that keeps the size and the time", async ({ expect }) => {
    const { cwd, run } = project({ "main.ts": "" });
    for (const digit of [1, 2]) {
      write(cwd, { "main.ts": `console.log(${digit});` });
      utimesSync(join(cwd, "main.ts"), 1e9, 1e9);
      expect(await run()).toBe(`${digit}\n`);
    }
  });

  test("recompiles a file whose countedness another file changed", async ({ expect }) => {
    const main = (value: string) => `import { Box } from "./box.js"; import { Thing } from "./thing.js";
      function use() { const box = new Box(${value}); console.log("has", box.value.name); }
      use();`;
    const { cwd, run } = project({
      "main.ts": main(`{ name: "plain" }`),
      "box.ts": "export class Box<T> { value: T; constructor(value: T) { this.value = value; } }",
      "thing.ts": thing,
    });
    expect(await run()).toBe("has plain\n");
    write(cwd, { "main.ts": main(`new Thing("a")`) });
    expect(await run()).toBe("has a\nfreed a\n");
  });

  test("sees notes added and edited, and a package's declarations change", async ({ expect }) => {
    const { cwd, run } = project({ "main.ts": penProgram, ...penPackage() });
    expect(await run()).toBe("ink 1\n");
    write(cwd, {
      "tsarc.config.ts": `export { default } from "./pen-notes.ts";`,
      "pen-notes.ts": `export default ${penNotes()};`,
    });
    expect(await run()).toBe("ink 1\ncapped\n");
    write(cwd, {
      "pen-notes.ts": `export default ${penNotes().replace("pen.cap()", `console.log("binned", pen.ink)`)};`,
    });
    expect(await run()).toBe("ink 1\nbinned 1\n");
    write(cwd, { "node_modules/pens/index.d.ts": "export const Pen: new () => string;" });
    expect(await run()).not.toContain("binned");
  });

  test("sees a new file that takes an import over, and a new tsconfig", async ({ expect }) => {
    const { cwd, run } = project({
      "main.ts": `import { name } from "./lib"; class A { x?: 1 } console.log(name, Object.keys(new A()).length);`,
      "lib/index.ts": `export const name = "folder";`,
    });
    expect(await run()).toBe("folder 1\n");
    write(cwd, { "lib.ts": `export const name = "file";` });
    expect(await run()).toBe("file 1\n");
    write(cwd, { "tsconfig.json": { compilerOptions: { useDefineForClassFields: false } } });
    expect(await run()).toBe("file 0\n");
  });

  test("sees a new declaration file that nothing imports", async ({ expect }) => {
    const { cwd, run, stamp } = project({ "main.ts": "console.log(1);", "types/a.d.ts": "", "tsconfig.json": {} });
    await run();
    const first = stamp();
    write(cwd, { "types/b.d.ts": "declare const b: 1;" });
    await run();
    expect(stamp()).not.toBe(first);
  });

  test("sees a change to tsarc itself", async ({ expect }) => {
    const copy = makeFolder();
    for (const name of ["dist", "package.json"]) cpSync(join(root, name), join(copy, name), { recursive: true });
    symlinkSync(join(root, "node_modules"), join(copy, "node_modules"), "junction");
    const { run, stamp } = project({ "main.ts": "console.log(1);" }, join(copy, "dist/cli/main.js"));
    await run();
    const first = stamp();
    appendFileSync(join(copy, "dist/compiler/api.js"), "\n");
    expect(await run()).toBe("1\n");
    expect(stamp()).not.toBe(first);
  });

  test("survives concurrent runs, damage and a folder that cannot be written", async ({ expect }) => {
    const { cwd, run, entry } = project({ "main.ts": `console.log("right");` });
    expect(await Promise.all([run(), run(), run()])).toEqual(["right\n", "right\n", "right\n"]);
    const whole = readFileSync(entry(), "utf8");
    for (const damaged of [whole.slice(0, 20), whole.replace("right", "wrong")]) {
      writeFileSync(entry(), damaged);
      expect(await run()).toBe("right\n");
    }
    expect(await run(join(cwd, "main.ts/below-a-file"))).toBe("right\n");
  });
});
