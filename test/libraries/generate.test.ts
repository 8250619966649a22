// Notes that are read from a package: by `tsarc notes`, or with no command.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { matchesKey } from "../../dist/compiler/check/notes.js";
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

  const expected = { status: 0, stdout: `[[16,3,"16,64,32,192"],["321",21],0]\n`, stderr: "" };

  test("with no configuration, nothing leaks and moves are checked", async () => {
    expect(await run("run", "main.ts")).toEqual(expected);
    const errors = JSON.parse((await run("check", "--format", "json", "main.ts", "moved.ts")).stdout);
    expect(errors).toMatchObject([{ code: "used-after-move", file: sandbox.path("moved.ts") }]);
  });

  test("the notes that the command writes do the same", async () => {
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

    expect(await run("run", "main.ts")).toEqual(expected);
  });
});

test.for(["@silvia-odwyer/photon-node", "parquet-wasm"])("the glue of %s agrees with its built-in notes", (name) => {
  const builtin = Object.entries(builtinNotes.find((notes) => notes.package === name).members);
  const operands = ({ receiver, args = [] }) =>
    [receiver, ...args].flatMap((word, index) => (/consumed|untilSettled/.test(word) ? `${index} ${word}` : []));
  const isMoving = ([key, note]) => operands(note).length > 0 && key !== "FFIStream.drop";
  const written = Object.entries(notesOf(name).members).filter(isMoving);
  const entryFor = (key) => builtin.find(([pattern]) => matchesKey(pattern, key));
  expect(written.map(([key]) => [key, operands(entryFor(key)[1])])).toEqual(
    written.map(([key, note]) => [key, operands(note)]),
  );
  expect(new Set(written.map(([key]) => entryFor(key)))).toEqual(new Set(builtin.filter(isMoving)));
});

describe("other shapes of glue", () => {
  const declarations = `\uFEFF
    export class Point { free(): void; constructor(); into_pair(): number[]; }
    export class Line { free(): void; start: Point; constructor(points: Point[], tags: string[]); load(at: Point): Promise<void>; }
    export function absorb(keep: Point, take?: Point): void;
    export function byHand(point: Point): void;`.replaceAll("\n", "\r\n");

  test("minified, with setters, arrays and async functions", () => {
    const glue = `class a{free(){w.__wbg_point_free(this.__destroy_into_raw())}into_pair(){w.p(this.__destroy_into_raw())}}
      var b=class{constructor(e,t){w.n(q(e,w.__wbindgen_malloc),q(t,w.__wbindgen_malloc))}free(){w.__wbg_line_free(this.__destroy_into_raw())}
      get start(){return w.g(this.__wbg_ptr)}set start(e){w.s(this.__wbg_ptr,e.__destroy_into_raw())}load(e){return w.l(this.__wbg_ptr,e.__wbg_ptr)}};
      function c(e,t){w.absorb(e.__wbg_ptr,t?t.__destroy_into_raw():0)}export{a as Point,b as Line,c as absorb};`;
    expect(notesOf("lib", packageWith({ "lib.d.ts": declarations, "lib.js": glue })).members).toEqual({
      "Line.constructor": { args: ["consumed"] },
      "Line.load": { receiver: "untilSettled", args: ["untilSettled"] },
      "Line.start": { result: "owned", args: ["consumed"] },
      "Point.into_pair": { receiver: "consumed" },
      absorb: { args: ["borrowed", "consumed"] },
      byHand: { rest: "collected" },
    });
  });

  test("with a class that is declared as a constant", async () => {
    const cwd = packageWith({
      "package.json": { name: "lib", version: "1.2.3", type: "module", main: "index.js" },
      "index.d.ts": `export const Sheet: { new (n: number): { free(): void; size(): number; finish(): number; pen: Pen } };
        export class Pen { free(): void }`,
      "index.js": `const wasm = { __wbg_sheet_free: (address) => console.log("freed", address), same: (n) => n };
        var Inner = class {
          constructor(n) { this.__wbg_ptr = wasm.same(n); }
          __destroy_into_raw() { const address = this.__wbg_ptr; this.__wbg_ptr = 0; return address; }
          free() { wasm.__wbg_sheet_free(this.__destroy_into_raw()); }
          size() { return wasm.same(this.__wbg_ptr); }
          set pen(pen) { wasm.same(pen.__destroy_into_raw()); }
          finish() { return wasm.same(this.__destroy_into_raw()); }
        };
        export class Pen { free() { wasm.__wbg_pen_free(this.__wbg_ptr); } }
        export const Sheet = class extends Inner {};`,
    });
    write(cwd, {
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
    ]);
  });

  test("from an old wasm-bindgen", () => {
    const glue = `class Line { free() { wasm.__wbg_line_free(this.ptr); } }
      class Point { free() { const ptr = this.ptr; this.ptr = 0; wasm.__wbg_point_free(ptr); } }
      module.exports.absorb = function (keep, take) { const ptr0 = take.ptr; take.ptr = 0; wasm.absorb(keep.ptr, ptr0); };`;
    const { types, members } = notesOf("lib", packageWith({ "lib.d.ts": declarations, "lib.js": glue }));
    expect(members.absorb).toEqual({ args: ["borrowed", "consumed"] });
    expect([
      types.Point.is({ ptr: 8, free: () => wasm.__wbg_point_free() }),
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

describe("a package that adds JavaScript of its own to the glue", () => {
  const glue = `const wasm = { __wbg_font_free: (address) => console.log("freed", address), same: (n) => n, keep: (value) => kept.push(value), kept: () => kept[0] };
    const kept = [], memory = new Uint8Array(64);
    wasm.bytes = () => memory.subarray(8, 12);
    export class Font {
      constructor(n) { this.__wbg_ptr = wasm.same(n); }
      free() { const address = this.__wbg_ptr; this.__wbg_ptr = 0; wasm.__wbg_font_free(address); }
      size() { return wasm.same(this.__wbg_ptr); }
      bytes() { return wasm.bytes(this.__wbg_ptr); }
      get table() { return wasm.bytes(this.__wbg_ptr); }
      get copy() { return Uint8Array.from(wasm.bytes(this.__wbg_ptr)); }
      static __wrap(address) { return new Font(address); }
    }
    export function load(n) { return Font.__wrap(wasm.same(n)); }
    export function remember(value) { wasm.keep(value); }
    export function recall() { return wasm.kept(); }`;
  const declarations = `export class Font { constructor(n: number); free(): void; size(): number; bytes(): Uint8Array;
      readonly table: Uint8Array; readonly copy: Uint8Array }
    export function load(n: number): Font; export function remember(value: any): void; export function recall(): any;`;
  const files = (script, more = "") => ({
    "package.json": { name: "lib", version: "1.2.3", type: "module", main: "index.js" },
    "index.d.ts": declarations + more,
    "glue.js": glue,
    "index.js": `import * as raw from "./glue.js"; export * from "./glue.js"; ${script}`,
  });

  test.for(["with", "without"])(
    "%s declarations, what that JavaScript gives, what Rust keeps and what a view needs are not freed",
    async (mode) => {
      const { "index.d.ts": types, ...rest } = files(
        "const cache = {}; export const cached = (n) => (cache[n] ??= raw.load(n));",
        "export function cached(n: number): Font;",
      );
      const cwd = packageWith(mode === "with" ? { ...rest, "index.d.ts": types } : rest);
      write(cwd, {
        "main.mts": `import { cached, Font, load, recall, remember } from "lib";
          function main() {
            cached(1).size(); remember(() => 0); load(2).size();
            return [new Font(3).bytes(), new Font(4).table, new Font(5).copy];
          }
          // Exported, so that the collector cannot take the views before the program ends.
          export const arrays = main();
          console.log(cached(1).size(), typeof recall(), arrays.length);
          function read() { const { table } = new Font(6); console.log(table.length); }
          read();`,
      });
      expect(await tsarc(["run", "main.mts"], { cwd })).toEqual({
        status: 0,
        stdout: "freed 2\nfreed 5\n1 function 3\n4\nfreed 6\n",
        stderr: "",
      });
    },
  );

  test("a function that the package replaces is its own JavaScript", () => {
    const cwd = packageWith(files("const cache = {}; export const load = (n) => (cache[n] ??= raw.load(n));"));
    expect(notesOf("lib", cwd).members.load).toEqual({ result: "borrowed" });
  });

  test.for(["free", "dispose"])(
    "one that wraps the classes, with a %s method, is not claimed as covered",
    async (method) => {
      const script = `export class Face { raw = raw.load(1); ${method}() { this.raw.free(); } }`;
      const cwd = packageWith({ ...files(script, `export class Face { ${method}(): void }`), "lib.wasm": "" });
      write(cwd, { "main.mts": `import { Face } from "lib"; new Face();` });
      const warnings = JSON.parse((await tsarc(["check", "--format", "json", "main.mts"], { cwd })).stdout);
      expect(warnings).toMatchObject([{ code: "unnoted-package" }]);
      expect(() => generateNotes("lib", cwd)).toThrow(
        /wraps those of wasm-bindgen in classes of its own, such as Face/,
      );
    },
  );

  test("wasm-pack's output inside the project is a package too", async () => {
    const cwd = makeFolder({
      ...Object.fromEntries(Object.entries(files("")).map(([name, text]) => [`my pkg/${name}`, text])),
      "main.mts": `import { load } from "./my pkg/index.js"; console.log(load(5).size());`,
    });
    expect(await tsarc(["run", "main.mts"], { cwd })).toEqual({ status: 0, stdout: "5\nfreed 5\n", stderr: "" });
  });
});
