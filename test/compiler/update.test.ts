// After each edit, an open project must give what a cold build gives.
import { cpSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { Project, UsageError } from "../../dist/compiler/index.js";
import type { Notes } from "../../dist/notes/define.js";
import { Sandbox } from "../support/sandbox.ts";

const notes: Notes = {
  package: "pictures",
  types: { Image: { free: (value) => value.free(), frees: ["free"], plain: true } },
  members: { "Image.pixels": { result: "view" } },
};

const files = {
  "tsconfig.json": JSON.stringify({
    compilerOptions: { allowJs: true, strict: true, lib: ["esnext", "dom"], types: [] },
  }),
  "shapes.ts": `
    import type { Image } from "pictures";
    export interface Shape { draw(): void }
    export interface Sized { readonly size: object }
    export interface Marker { mark(): void }
    export type Task = () => void;
    export class Box<T> { value?: T; put(value: T) { this.value = value; } }
    export class Frame { constructor(public image: Image) {} show(change: () => void) { console.log(this.image, change()); } }
    export function each(all: Image[], act: (all: Image[]) => void) { for (const one of all) { act(all); console.log(one); } }
    export class Bag<T> { value?: T; put(value: T) { this.value = value; } }
    export function pass<T>(value: T): T { return value; }
    export function repeat(act: () => unknown): void { act(); act(); }
    export function as<T>(value: () => void, sample: T): T { return value as T; }`,
  "edited.ts": `
    import { Image } from "pictures";
    import { as, Bag, Box, each, Frame, type Marker, pass, repeat, type Shape, type Sized, type Task } from "./shapes.ts";
    import { sum } from "./summer.ts";
    import { widthOf } from "./reader.js";
    /* imports */
    export function first(image: Image): void { /* first */ }
    /* helpers */
    export function inferred(image: Image) { /* inferred */ return image.blur(); }
    export function record(image: Image) { return { image, count: 1 }; }
    export function check(value: Image | string) { return value !== ""; }
    export class Sprite implements Shape {
      image = new Image("sprite");
      constructor() { /* constructor */ }
      draw() { /* draw */ }
      mark() {}
      get size(): object { return this.image; }
    }
    export function shape(): Shape { return new Sprite(); }
    export function frame(image: Image): void { const frame = new Frame(image); frame.show(() => { /* change */ }); }
    export function visit(image: Image): void { each([image], (all) => { /* visit */ }); }
    export function bag(image: Image): void { new Bag<Image>().put(image); }
    export function share(image: Image): void { repeat(() => image.blur()); /* share */ }
    export function area(image: Image): unknown { widthOf(image); /* number */ }
    export function peek(bytes: Uint8Array): void { /* peek */ }
    export class Shelf { get item(): object { /* item */ return {}; } }
    export function latest(image: Image) {
      let value: Image | string = "none";
      function keep(): void { /* keep */ }
      keep();
      return () => value;
    }`,
  "user.ts": `
    import { Image } from "pictures";
    import { check, inferred, latest, record, Shelf } from "./edited.ts";
    import { type Marker, type Shape, type Sized, type Task } from "./shapes.ts";
    export function keep(shape: () => Shape, marker: () => Marker, task: () => Task, sized: Sized, freeze: () => Readonly<Marker>) {
      const [a, b] = [shape(), marker()];
      const run = task();
      const { size } = sized;
      const frozen = freeze();
      try { run(); } catch (error) { const kept = error; return { kept }; }
      return [a, b, size, frozen];
    }
    export function look(image: Image) { const [{ item }, other] = [new Shelf(), new Shelf().item]; console.log(item, other); }
    export function last(image: Image) { const value = latest(image)(); console.log(value); }
    export function cancel(id: number) { clearTimeout(id); }
    export function call(image: Image, mixed: (Image | string)[]) {
      const made = inferred(image);
      const { count } = record(image);
      const kept = mixed.filter(check)[0];
      console.log(made, count, kept);
    }`,
  "repeater.ts": `import { Image } from "pictures"; import { repeat } from "./shapes.ts";
    export function again(): void { repeat(() => new Image("again")); }`,
  "package.json": "{}",
  "reader.js": "export function widthOf(image) { return image.extent; }",
  "summer.ts": `export function sum(bytes: Uint8Array): number { const all = bytes; return all[0]; }`,
};

const sandbox = new Sandbox(files);
cpSync(join(import.meta.dirname, "../fixtures/library"), sandbox.path("node_modules/pictures"), { recursive: true });
const open = () => new Project({ cwd: sandbox.folder, notes: [notes] });
const project = open();
afterAll(() => project.close());

const outputs = (each: Project) =>
  new Map(
    each.files
      .map((file) => [file, each.compile(file)])
      .map(([file, { code, diagnostics }]) => [file, { code, diagnostics }]),
  );

const outputsOf = (...names: string[]) => names.map((name) => project.compile(name));

/** Returns the other files whose output changed. */
function edit(name: string, text: string) {
  const others = project.files.filter((file) => basename(file) !== name);
  const before = outputs(project);
  sandbox.write(name, text);
  const changed = project.update([name]);

  const cold = open();
  const expected = outputs(cold);
  cold.close();
  expect(outputs(project)).toEqual(expected);
  const differs = (file: string) => JSON.stringify(before.get(file)) !== JSON.stringify(expected.get(file));
  expect(changed).toEqual([...expected.keys()].filter(differs));
  return others.filter(differs).map((file) => basename(file));
}

function editAndUndo(from: string, to: string) {
  expect(files["edited.ts"]).toContain(from);
  return [edit("edited.ts", files["edited.ts"].replace(from, to)), edit("edited.ts", files["edited.ts"])];
}

test.for([
  ["a new local", "/* first */", "const soft = image.blur(); console.log(soft.blur().name);"],
  ["a local closure and class", "/* first */", "const f = () => image; class C { image = f(); } new C();"],
  ["a conversion that is made elsewhere too", "/* first */", "const shape: Shape = new Sprite(); shape.draw();"],
  ["a generic that is counted already", "/* first */", "new Bag<Image>().put(image.blur());"],
  ["a free", "/* first */", "image.free();"],
  ["a body whose inferred result stays", "/* inferred */", "image = image.blur();"],
  ["a constructor", "/* constructor */", "this.image = this.image.blur();"],
  ["a method", "/* draw */", "console.log(this.image.blur().name);"],
  ["a new helper", "/* helpers */", "function soften(image: Image) { return { soft: image.blur() }; }"],
  ["a new import", "{ Image }", "{ blend, Image }"],
])("leaves the other files as they are after %s", ([, from, to]) => {
  expect(editAndUndo(from, to)).toEqual([[], []]);
});

test.for([
  ["what a class is given", "/* first */", "new Box<Image>().put(image);", "shapes.ts"],
  ["whether a field is overwritten", "/* change */", "frame.image = image.blur();", "shapes.ts"],
  ["whether an array loses elements", "/* visit */", "all.pop();", "shapes.ts"],
  ["whether a helper has a plain body", "/* share */", "repeat(() => ({}));", "repeater.ts"],
  ["what a helper is given", "/* share */", "pass({}); pass(image);", "shapes.ts"],
  ["whether a read gives a number", "/* number */", "return widthOf(image) * 2;", "reader.js"],
  ["what is thrown", "/* first */", "throw image;", "user.ts"],
  ["a timer that can be cleared", "/* first */", "setTimeout(() => void image.name);", "user.ts"],
  ["a view that another file receives", "/* first */", "sum(image.pixels);", "summer.ts"],
  ["the only reason for a class to count", "new Bag<Image>().put(image);", "", "shapes.ts"],
  ["what a getter gives", "/* item */", 'return new Image("item");', "user.ts"],
  ["a store that widens what another function infers", "/* keep */", "value = image;", "user.ts"],
  ["a result", "return image.blur();", "return image.name;", "user.ts"],
  ["a field of a result", "count: 1", "count: image.blur()", "user.ts"],
])("recompiles the other files after a change to %s", ([, from, to, other]) => {
  const result = expect.arrayContaining([other]);
  expect(editAndUndo(from, to)).toEqual([result, result]);
});

test("an edit inside a function compiles no other file again", () => {
  const before = outputsOf("user.ts", "shapes.ts");
  edit("edited.ts", files["edited.ts"].replace("/* draw */", "console.log(this.image.blur().name);"));
  outputsOf("user.ts", "shapes.ts").forEach((output, index) => expect(output).toBe(before[index]));
  edit("edited.ts", files["edited.ts"]);
});

test("types that were kept follow a declaration that has moved", () => {
  edit("edited.ts", files["edited.ts"].replace("/* first */", "\n\nconsole.log([image.blur(), { image }]);"));
  const moved = readFileSync(sandbox.path("edited.ts"), "utf8");
  expect(edit("edited.ts", moved.replace("/* item */", 'return new Image("item");'))).toContain("user.ts");
  edit("edited.ts", files["edited.ts"]);
});

test("types that reach a file through a global declaration are asked for again", () => {
  const giver = (value: string) => `import { Image } from "pictures"; export const give = () => ${value};`;
  sandbox.write("giver.ts", giver(`"text"`));
  sandbox.write("globals.d.ts", `declare const give: typeof import("./giver.ts").give;`);
  sandbox.write("taker.ts", "export function take() { const given = give(); console.log(given); }");
  project.update(["giver.ts", "globals.d.ts", "taker.ts"]);
  expect(edit("giver.ts", giver(`new Image("given")`))).toContain("taker.ts");
});

test("an edit that a syntax error held up is taken in with the next", () => {
  project.diagnostics();
  sandbox.write("edited.ts", files["edited.ts"].replace("/* first */", "throw image;"));
  sandbox.write("summer.ts", "export function (");
  expect(() => project.update(["edited.ts", "summer.ts"])).toThrow(UsageError);
  expect(edit("summer.ts", files["summer.ts"])).toContain("user.ts");
});
