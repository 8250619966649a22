// The ends of each library's range that the other tests do not use. The checkout has them under aliases.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { corpus, root } from "../support/index.ts";
import { runProgram } from "../support/precompiled.ts";
import { Sandbox } from "../support/sandbox.ts";
import { copyPrograms, faultsOf } from "./cases.ts";

const sandbox = new Sandbox();

/** Gives the folder of this name the aliased package, under its real name. */
function install(alias) {
  const name = /^npm:(.+)@/.exec(manifest.devDependencies[alias])![1];
  cpSync(join(root, "node_modules", alias), sandbox.path(`${alias}/node_modules/${name}`), { recursive: true });
}

/** `skipped` are the cases that need a newer API. `probe` rewrites the probe for an older or newer way to start. */
const ends = [
  { alias: "opencv-js-4.9", program: "opencv", skipped: [] },
  {
    alias: "opencv-js-5",
    program: "opencv",
    skipped: ["handles whose declarations", "a property read"],
    probe: (text) =>
      text.replace("cv = createRequire", "cv = await createRequire").replace(/^await new Promise.*/m, ""),
  },
  {
    alias: "canvaskit-wasm-0.39",
    program: "canvaskit",
    skipped: ["builderReturnsItself", "gettersAndRecords", "frames"],
  },
  {
    alias: "manifold-3d-2.5",
    program: "manifold",
    // It loses the cross-sections that it makes of plain polygons.
    skipped: ["a solid survives its context", "arrays and unions"],
    probe: (text) =>
      `${text}\nObject.getPrototypeOf(manifold.Manifold.prototype).volume = function () { return this.getProperties().volume; };`,
  },
  // Its own finalizer frees a device's arguments twice.
  { alias: "mupdf-1.26", program: "mupdf", skipped: ["callbacksOwnTheirArguments"] },
  // It keeps each host function, and so what that captures, until its context goes.
  { alias: "quickjs-emscripten-0.31", program: "quickjs", skipped: ["hostReferences", "requests"] },
];

test.concurrent.for(ends)("$alias: nothing is freed early or left behind", async (end, { expect }) => {
  const { alias, program, skipped, probe = String } = end;
  install(alias);
  const cwd = copyPrograms(sandbox, alias);
  const path = `${alias}/corpus/probes/${program}.mjs`;
  sandbox.write(path, probe(readFileSync(sandbox.path(path), "utf8")));
  expect(await faultsOf(cwd, `${program}.ts`, skipped)).toEqual([]);
});

// The trap programs use too much that these lack, so they run the programs of a version near them.
test.concurrent.for([
  ["web-tree-sitter-0.22", "tree-sitter-0.24", "node-keeps-tree.ts"],
  ["quickjs-emscripten-0.29", "quickjs-0.31", "host-functions.ts"],
])("%s runs %s/%s", async ([alias, folder, program], { expect }) => {
  install(alias);
  const cwd = sandbox.path(`${alias}/libraries/${folder}`);
  cpSync(join(corpus, "libraries", folder), cwd, { recursive: true });
  cpSync(join(corpus, "probes"), sandbox.path(`${alias}/probes`), { recursive: true });
  const stdout = readFileSync(join(cwd, program.replace(".ts", ".out")), "utf8");
  expect(await runProgram(program, { cwd })).toEqual({ status: 0, stdout, stderr: "" });
});
