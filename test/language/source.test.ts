// What the compiler leaves alone, and the forms of source that must make no difference.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { beforeAll, describe, expect, test } from "vitest";
import { Project } from "../../dist/compiler/index.js";
import { node, root, write } from "../support/index.ts";
import { makeProject, notes } from "./cases.ts";

function compileAll(folder: string) {
  const project = new Project({ tsconfig: join(folder, "tsconfig.json"), notes: [notes] });
  try {
    const output = new Map(project.files.map((file) => [file, project.compile(file).code]));
    return { output, messages: project.diagnostics() };
  } finally {
    project.close();
  }
}

const COUNTED = `import { Image } from "pictures";
export function keep(): () => string {
  const image = new Image("a");
  return () => image.blur().name;
}
`;

describe("code that no counted value reaches", () => {
  test.for([
    ["alone", {}],
    ["beside a file that counts", { "counted.ts": COUNTED }],
  ])("the sources of rxjs come out byte for byte the same, %s", ([, files]) => {
    const folder = makeProject(files);
    cpSync(join(root, "node_modules/rxjs/src/internal"), join(folder, "rxjs/internal"), { recursive: true });
    // This one file bundles the package's entry points, which are not copied.
    write(folder, { "rxjs/internal/umd.ts": "export {};" });
    const { output, messages } = compileAll(folder);
    const changed = [...output].filter(([file, code]) => code !== readFileSync(file, "utf8")).map(([file]) => file);
    expect(output.size).toBeGreaterThan(200);
    expect(messages).toEqual([]);
    expect(changed).toEqual(Object.keys(files).map((name) => join(folder, name)));
  });

  const PLAIN = `
export class Counter { #all = new Map<string, number[]>(); add(key: string) { this.#all.set(key, [1]); return this; } }
export const twice = <T,>(make: () => T): T[] => [make(), make()];
export async function* lines(text: string) { for (const line of text.split("\\n")) yield await Promise.resolve(line); }
export function later(callback: () => void) { const id = setTimeout(() => callback()); return () => clearTimeout(id); }
export function parse(text: string): unknown { try { return JSON.parse(text); } catch (error) { throw new Error("bad", { cause: error }); } }
export const names = twice(() => ({ name: "a" })).map(({ name }) => name);
`;

  test("a file, and the functions of a file that counts, are unchanged", () => {
    const folder = makeProject({ "plain.ts": PLAIN, "both.ts": COUNTED + PLAIN });
    const { output, messages } = compileAll(folder);
    expect(messages).toEqual([]);
    expect(output.get(join(folder, "plain.ts"))).toBe(PLAIN);
    expect(output.get(join(folder, "both.ts"))).toContain(PLAIN);
    expect(output.get(join(folder, "both.ts"))).not.toContain(COUNTED);
  });
});

describe("the form of the source", () => {
  const CLEAN = `import { Image } from "pictures";
class Layer {
  image = new Image("a");
  all: Image[] = [];
  ["key"] = 1;
  *frames(count: number) {
    for (let index = 0; index < count; index++) yield this.image.blur();
  }
}
async function draw(layer: Layer, extra = new Image("x")) {
  let current = layer.image;
  const show = () => console.log(current.name);
  for (const frame of layer.frames(2)) {
    layer.all.push(frame);
    current = frame;
    layer.image = extra;
    show();
  }
  const { image } = layer;
  await null;
  try {
    if (image) return layer.all?.at(0)?.blur();
  } finally {
    console.log(image.name);
  }
}
console.log((await draw(new Layer()))?.name);
`;
  const renamed = (names: string[]) =>
    ["layer", "current", "show", "frame", "extra", "index", "count", "draw"].reduce(
      (text, name, index) => text.replaceAll(new RegExp(`\\b${name}\\b`, "g"), () => names[index]),
      CLEAN,
    );
  const variants = {
    "a BOM": `\uFEFF${CLEAN}`,
    CRLF: CLEAN.replaceAll("\n", "\r\n"),
    "no semicolons": CLEAN.replaceAll(/;\n(?! *[[*])/g, "\n"),
    "a shebang": `#!/usr/bin/env node\n${CLEAN}`,
    "a BOM, a shebang, a directive and CRLF": `\uFEFF#!/usr/bin/env node\n"use strict"\n${CLEAN}`.replaceAll(
      "\n",
      "\r\n",
    ),
    "a last line that is a comment": `${CLEAN}// end`,
    "other scripts": `// 画像 🎨\n${renamed(["слой", "当前", "δείξε", "𠮷", "é", "ñ", "عدد", "그리기"]).replaceAll(";\n", "; /* 🎨 */\n")}`,
    "the compiler's own names": renamed(["$arc", "$s", "$t1", "$result", "$job", "$caller", "$b1", "$n1"]),
    "those names with more dollars": renamed(["$$arc", "$s", "$$$t1", "$$s", "$error", "$value", "$p0", "$body"]),
    "the names of globals": renamed([
      "Array",
      "Object",
      "undefined_",
      "Symbol",
      "Promise",
      "Reflect",
      "require",
      "globalThis",
    ]),
  };

  let run;
  beforeAll(() => {
    const sources = [CLEAN, ...Object.values(variants)];
    const folder = makeProject(Object.fromEntries(sources.map((text, index) => [`${index}.ts`, text])));
    const { output, messages } = compileAll(folder);
    expect(messages).toEqual([]);
    for (const index of sources.keys()) {
      const code = output.get(join(folder, `${index}.ts`));
      write(folder, { [`${index}.js`]: transformSync(code, { loader: "ts", target: "node20" }).code });
    }
    const results = sources.map((_, index) => () => node([`${index}.js`], { cwd: folder }));
    const clean = results[0]();
    run = (index) => Promise.all([clean, results[index + 1]()]);
  });

  test.for(Object.keys(variants).map((name, index) => [name, index]))("%s", async ([, index]) => {
    const [clean, variant] = await run(index);
    expect(clean.stdout).toMatch(/^a''\n(- .*\n)*live 0\n$/m);
    expect(variant).toEqual(clean);
  });
});
