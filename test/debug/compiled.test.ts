// `tsarc run --leaks`, on compiled programs.
import { join } from "node:path";
import { expect, test } from "vitest";
import { root, Sandbox } from "../support/sandbox.ts";

const sandbox = new Sandbox({
  "foreign.js": "const all = []; export function keep(f) { all.push(f); } export function drop(f) {}",
  "foreign.d.ts": "export function keep(f: () => void): void; export function drop(f: () => void): void;",
});

function run(name: string, lines: string[]) {
  sandbox.write(name, lines.join("\n"));
  return sandbox.node(join(root, "dist/cli/main.js"), "run", "--leaks", name);
}

test("module-level variables, static fields and dropped closures are no leaks, and cycles do not fail the run", () => {
  const result = run("clean.ts", [
    `import { Managed } from "tsarc"; import { drop } from "./foreign.js";`,
    `class Node extends Managed { static shared = new Node(); parent?: Node; children: Node[] = []; }`,
    `const kept = new Map([["a", new Node()]]);`,
    `function lend() { const node = new Node(); drop(() => void node); }`,
    `function family() {`,
    `  const child = new Node();`,
    `  const parent = new Node();`,
    `  parent.children.push(child); child.parent = parent;`,
    `}`,
    `class Task { node = new Node(); action?: () => void; start() { this.action = () => void this; } }`,
    `lend(); family(); family(); new Task().start();`,
  ]);
  expect(result.status).toBe(0);
  expect(result.stderr).toMatchInlineSnapshot(`
    "tsarc: 3 cycles collected

    2 × Node (clean.ts:6:21) .parent
      → Node (clean.ts:7:22) .children
      → Array (clean.ts:2:92) [0]
      to free it at once, make Node.parent Weak

    1 × Task (clean.ts:11:33) .action
      → closure (clean.ts:10:78)
      to free it at once, make closure (clean.ts:10:78) capture a Weak variable

    tsarc: no leaks
    "
  `);
});

test("leaks are grouped by site, each with its owners", () => {
  const result = run("leaky.ts", [
    `import { bridgeRetained, Managed } from "tsarc"; import { keep } from "./foreign.js";`,
    `interface Erased { lines: "that the source map must account for" }`,
    `class Texture extends Managed {}`,
    `class Scene extends Managed { textures = new Map<string, Texture>(); }`,
    `function load() {`,
    `  const scene = new Scene();`,
    `  for (const name of ["sky", "sea"]) scene.textures.set(name, new Texture());`,
    `  bridgeRetained(scene);`,
    `  const texture = new Texture();`,
    `  keep(() => void texture);`,
    `}`,
    `load();`,
  ]);
  expect(result.status).toBe(1);
  expect(result.stderr).toMatchInlineSnapshot(`
    "tsarc: 4 objects leaked

    leaky.ts:7:67: 2 × Texture
      owned by Map (leaky.ts:4:42) ["sky"]
      owned by Scene (leaky.ts:6:21) .textures
      kept by a reference that was never given up (a manual new or retain, bridgeRetained, or unfinished code)

    leaky.ts:6:21: 1 × Scene
      kept by a reference that was never given up (a manual new or retain, bridgeRetained, or unfinished code)

    leaky.ts:9:23: 1 × Texture
      owned by closure (leaky.ts:10:8)
      kept by code that tsarc does not compile, until the JavaScript collector drops it
    "
  `);
});

test("a dead library object is a zombie to the program, but not to its library", () => {
  const result = run("zombie.ts", [
    `import type { Mat } from "@techstark/opencv-js"; import type { Unretained } from "tsarc";`,
    `import { cv, live } from "../../test/corpus/probes/opencv.mjs";`,
    `let mat: Unretained<Mat>;`,
    `{`,
    `  const owner = new cv.Mat(2, 2, cv.CV_8U);`,
    `  mat = owner;`,
    `}`,
    `console.log(mat.isDeleted(), mat instanceof cv.Mat, live());`,
    `try { mat.rows; } catch (error) { console.log((error as Error).message); }`,
  ]);
  expect(result).toMatchInlineSnapshot(`
    {
      "status": 0,
      "stderr": "tsarc: no leaks
    ",
      "stdout": "true true 0
    tsarc: Mat was used after it was deallocated: .rows was read.
      made at zombie.ts:5:17
      last released at zombie.ts:7:1
    ",
    }
  `);
});
