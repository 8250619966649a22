// Programs on more libraries and versions, run with no configuration. Each must print the `.out` file beside it.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "vitest";
import { corpus, root } from "../support/index.ts";
import { runProgram } from "../support/precompiled.ts";
import { Sandbox } from "../support/sandbox.ts";

const pinnedIn = (manifest) => Object.entries<string>(JSON.parse(readFileSync(manifest, "utf8")).devDependencies);
const installed = pinnedIn(join(root, "package.json"));

const sandbox = new Sandbox();
for (const name of ["libraries", "probes", "package.json", "tsconfig.json"])
  cpSync(join(corpus, name), sandbox.path(name), { recursive: true });
const files = readdirSync(sandbox.path("libraries"), { recursive: true, encoding: "utf8" });
const pathOf = (...names) => sandbox.path(join("libraries", ...names));

// A folder may pin another version of a library. The checkout has that version under an alias, such as
// "web-tree-sitter-0.24": "npm:web-tree-sitter@0.24.7", and the folder gets a copy under the real name.
for (const manifest of files.filter((file) => basename(file) === "package.json")) {
  for (const [name, version] of pinnedIn(pathOf(manifest))) {
    if (installed.some((each) => each[0] === name && each[1] === version)) continue;
    const alias = installed.find((each) => each[1] === `npm:${name}@${version}`)?.[0];
    if (alias === undefined) throw new Error(`${manifest} needs "npm:${name}@${version}" in the devDependencies.`);
    cpSync(join(root, "node_modules", alias), pathOf(dirname(manifest), "node_modules", name), { recursive: true });
  }
}

const outputOf = (program) => program.replace(/\.[cm]?[jt]s$/, ".out");
const programs = files.filter((file) => outputOf(file) !== file && files.includes(outputOf(file)));

test.concurrent.for(programs)("%s prints its expected output", async (program, { expect }) => {
  const { status, stdout, stderr } = await runProgram(basename(program), { cwd: pathOf(dirname(program)) });
  expect({ status, stdout }, stderr).toEqual({ status: 0, stdout: readFileSync(pathOf(outputOf(program)), "utf8") });
});
