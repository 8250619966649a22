// `tsarc notes`, and the warning that leads to it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { evaluateDefault } from "../../dist/config/evaluate.js";
import { builtinNotes } from "../../dist/notes/builtin.js";
import { generateNotes } from "../../dist/notes/generate/index.js";
import { makeFolder, root, tsarc, write } from "../support/index.ts";
import { Sandbox } from "../support/sandbox.ts";

function notesOf(name, cwd = root) {
  const folder = makeFolder({ "tsarc.config.ts": generateNotes(name, cwd).source });
  return evaluateDefault(join(folder, "tsarc.config.ts"));
}

const packageWith = (files) =>
  makeFolder(
    Object.fromEntries(
      Object.entries({ "package.json": { name: "lib", version: "1.2.3" }, ...files }).map(([name, text]) => [
        `node_modules/lib/${name}`,
        text,
      ]),
    ),
  );

describe("two wasm-bindgen packages that have no built-in notes", () => {
  const sandbox = new Sandbox({
    "main.ts": `
      import { live } from "../../test/libraries/programs/rust-probe.mjs";
      import * as cose from "@emurgo/cardano-message-signing-nodejs";
      import * as asm from "@fuels/vm-asm";

      function assemble(register: number) {
        const target = new asm.RegId(register);
        const add = new asm.ADD(target, new asm.RegId(2), new asm.RegId(3));
        const unused = new asm.RegId(9);
        return [add.ra().to_u8(), add.rc().to_u8(), asm.add(register, 2, 3).to_bytes().join()];
      }
      function total(terms: string[]) {
        const list = cose.CBORArray.new();
        let sum = cose.BigNum.from_str("0");
        for (const term of terms) {
          sum = sum.checked_add(cose.BigNum.from_str(term));
          list.add(cose.CBORValue.new_int(cose.Int.new(sum)));
        }
        return [sum.to_str(), list.get(1).as_int()!.as_i32()];
      }
      await asm.initWasm();
      for (let pass = 0; pass < 1000; pass++) assemble(pass % 64), total(["1", "2"]);
      console.log(JSON.stringify([assemble(16), total(["1", "20", "300"]), live()]));`,
    "moved.ts": `
      import * as asm from "@fuels/vm-asm";
      export function twice() {
        const register = new asm.RegId(1);
        new asm.ALOC(register);
        return register.to_u8();
      }`,
  });
  const run = (...args) => tsarc(args, { cwd: sandbox.folder });

  test("check warns once for each, and with the written notes nothing leaks and moves are checked", async () => {
    const warnings = JSON.parse((await run("check", "--format", "json", "main.ts", "moved.ts")).stdout);
    expect(
      warnings.map(({ severity, code, fix }) => [severity, code, /tsarc notes (\S+)/.exec(fix)[1]]).sort(),
    ).toEqual([
      ["warning", "unnoted-package", "@emurgo/cardano-message-signing-nodejs"],
      ["warning", "unnoted-package", "@fuels/vm-asm"],
    ]);

    const printed = await run("notes", "@emurgo/cardano-message-signing-nodejs");
    sandbox.write("cose.notes.ts", printed.stdout);
    expect(await run("notes", "@fuels/vm-asm", "--out", "asm.notes.ts")).toEqual({
      status: 0,
      stdout: "",
      stderr: "Wrote notes for 131 types of @fuels/vm-asm.\n",
    });
    sandbox.write(
      "tsarc.config.ts",
      `import asm from "./asm.notes.ts"; import cose from "./cose.notes.ts"; export default [asm, cose];`,
    );

    expect(await run("run", "main.ts")).toEqual({
      status: 0,
      stdout: `[[16,3,"16,64,32,192"],["321",21],0]\n`,
      stderr: "",
    });
    const errors = JSON.parse((await run("check", "--format", "json", "main.ts", "moved.ts")).stdout);
    expect(errors).toMatchObject([{ severity: "error", file: sandbox.path("moved.ts") }]);
  });
});

test.for(["@silvia-odwyer/photon-node", "parquet-wasm"])("the glue of %s agrees with its built-in notes", (name) => {
  const builtin = builtinNotes.find((notes) => notes.package === name);
  const written = Object.entries(notesOf(name).members).filter(
    ([key]) => !/^IntoUnderlying|^FFIStream\.drop$/.test(key),
  );
  const patternFor = (key) =>
    Object.keys(builtin.members).find((each) =>
      each.endsWith("*") ? key.startsWith(each.slice(0, -1)) : each === key,
    );
  expect(written.map(([key]) => [key, builtin.members[patternFor(key)]])).toEqual(written);
  expect(new Set(written.map(([key]) => patternFor(key)))).toEqual(new Set(Object.keys(builtin.members)));
});

describe("other shapes of glue", () => {
  const declarations = `\uFEFF
    export class Point { free(): void; constructor(); into_pair(): number[]; }
    export class Line { free(): void; start: Point; constructor(points: Point[], tags: string[]); load(at: Point): Promise<void>; }
    export function absorb(keep: Point, take?: Point): void;
    export function byHand(point: Point): void;`.replaceAll("\n", "\r\n");

  test("minified, with setters, arrays and async functions", () => {
    const glue = `class a{free(){w.__wbg_point_free(this.__destroy_into_raw())}into_pair(){w.p(this.__destroy_into_raw())}}
      var b=class{constructor(e,t){q(e,w.__wbindgen_malloc),q(t,w.__wbindgen_malloc)}free(){w.__wbg_line_free(this.__destroy_into_raw())}
      get start(){return w.g(this.__wbg_ptr)}set start(e){w.s(this.__wbg_ptr,e.__destroy_into_raw())}load(e){return w.l(this.__wbg_ptr,e.__wbg_ptr)}};
      function c(e,t){w.absorb(e.__wbg_ptr,t?t.__destroy_into_raw():0)}export{a as Point,b as Line,c as absorb};`;
    expect(notesOf("lib", packageWith({ "lib.d.ts": declarations, "lib.js": glue })).members).toEqual({
      "Line.constructor": { args: ["consumed"] },
      "Line.load": { receiver: "untilSettled", args: ["untilSettled"] },
      "Line.start": { args: ["consumed"] },
      "Point.into_pair": { receiver: "consumed" },
      absorb: { args: ["borrowed", "consumed"] },
      byHand: { refuse: expect.stringContaining("not in the glue") },
    });
  });

  test("with a class that is declared as a constant", async () => {
    const cwd = packageWith({
      "package.json": { name: "lib", version: "1.2.3", type: "module", main: "index.js" },
      "index.d.ts": `export const Sheet: { new (n: number): { free(): void; size(): number; finish(): number; pen: Pen } };
        export class Pen { free(): void }`,
      "index.js": `const wasm = { __wbg_sheet_free: (address) => console.log("freed", address) };
        var Inner = class {
          constructor(n) { this.__wbg_ptr = n; }
          __destroy_into_raw() { const address = this.__wbg_ptr; this.__wbg_ptr = 0; return address; }
          free() { wasm.__wbg_sheet_free(this.__destroy_into_raw()); }
          size() { return this.__wbg_ptr; }
          set pen(pen) { pen.__destroy_into_raw(); }
          finish() { return this.__destroy_into_raw(); }
        };
        export const Sheet = class extends Inner {};`,
    });
    write(cwd, {
      "tsarc.config.ts": generateNotes("lib", cwd).source,
      "main.mts": `import { Sheet } from "lib";
        const open = (n: number): InstanceType<typeof Sheet> => new Sheet(n);
        function main() { const sheet = open(1); console.log(sheet.size(), open(2).finish()); }
        main();`,
      "moved.mts": `import { Pen, Sheet } from "lib";
        export function f() { const s = new Sheet(1); s.finish(); s.size(); }
        export function g(pen: Pen) { const s = new Sheet(1); s.pen = pen; }
        export function h() { const s = new Sheet(1); s.pen = new Pen(); }`,
    });
    expect(await tsarc(["run", "main.mts"], { cwd })).toEqual({ status: 0, stdout: "1 2\nfreed 1\n", stderr: "" });
    expect(JSON.parse((await tsarc(["check", "--format", "json", "moved.mts"], { cwd })).stdout)).toMatchObject([
      { line: 2, code: "used-after-move" },
      { line: 3, code: "setter-moves" },
    ]);
  });

  test("from an old wasm-bindgen", () => {
    const glue = `class Point { free() { const ptr = this.ptr; this.ptr = 0; wasm.__wbg_point_free(ptr); } }
      module.exports.absorb = function (keep, take) { const ptr0 = take.ptr; take.ptr = 0; wasm.absorb(keep.ptr, ptr0); };`;
    const { types, members } = notesOf("lib", packageWith({ "lib.d.ts": declarations, "lib.js": glue }));
    expect(members.absorb).toEqual({ args: ["borrowed", "consumed"] });
    expect([
      types.Point.is({ ptr: 8, free() {} }),
      types.Point.freed({ ptr: 8 }),
      types.Point.freed({ ptr: 0 }),
    ]).toEqual([true, false, true]);
  });
});

test("an Embind draft asks about the members that break the defaults", () => {
  const { types, members } = notesOf("canvaskit-wasm");
  expect(Object.keys(types)).toEqual(["EmbindObject"]);
  for (const key of [
    "Surface.getCanvas",
    "PictureRecorder.beginRecording",
    "PathBuilder.detachAndDelete",
    "Surface.dispose",
  ]) {
    expect(members[key], key).toEqual({ refuse: expect.stringContaining("open question") });
  }
  expect(members["Canvas.drawPath"]).toBeUndefined();
  expect(generateNotes("canvaskit-wasm", root).source).toContain(
    `// QUESTION: { result: "owned" } or { result: "dependent" }?\n    "Surface.getCanvas"`,
  );
});

test("what cannot be done is said plainly, and no file is replaced", async () => {
  const cwd = makeFolder({}, ["commander", "manifold-3d"]);
  write(cwd, { "tsarc.config.ts": "// by hand" });
  const failures = [
    [["missing"], /"missing" is not installed.*npm install missing/],
    [["commander"], /no classes made by wasm-bindgen or Embind/],
    [["manifold-3d", "--out", "tsarc.config.ts"], /tsarc.config.ts exists already/],
    [["manifold-3d", "--out", "no/folder.ts"], /Cannot write no\/folder.ts/],
  ];
  for (const [args, message] of failures) {
    const { status, stderr } = await tsarc(["notes", ...args], { cwd });
    expect([status, stderr.trim().split("\n")]).toEqual([2, [expect.stringMatching(message)]]);
  }
  expect(readFileSync(join(cwd, "tsarc.config.ts"), "utf8")).toBe("// by hand");
});

test("check does not warn about objects that only share a method's name with a handle", async () => {
  const cwd = packageWith({
    "index.d.ts": `export class Row { delete(): Promise<void> } export class Cache { delete(key: string): void }
      export class Widget { destroy(): void }`,
  });
  write(cwd, {
    "main.ts": `import { Row, Cache, Widget } from "lib"; new Row(), new Cache(), new Widget(), new Set();`,
  });
  const check = async () => JSON.parse((await tsarc(["check", "--format", "json", "main.ts"], { cwd })).stdout);
  expect(await check()).toEqual([]);
  write(cwd, { "node_modules/lib/widget.wasm": "" });
  expect(await check()).toMatchObject([{ code: "unnoted-package", message: expect.stringContaining("destroy()") }]);
});
