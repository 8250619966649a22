// Each program goes for the traps of one library and checks its own results, with and without the library's types.
// Each has a case with its frees left in, and a loop of 10,000 passes.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { describe, test } from "vitest";
import { corpus } from "../support/index.ts";
import { runProgram } from "../support/precompiled.ts";
import { Sandbox } from "../support/sandbox.ts";

const sandbox = new Sandbox();
cpSync(corpus, sandbox.path("corpus"), { recursive: true });
cpSync(join(import.meta.dirname, "programs"), sandbox.path("libraries/programs"), { recursive: true });
const FOLDER = "libraries/programs/more";

/** Removes every annotation, and gives each library the type `any`. */
function untyped(source) {
  return transformSync(source, { loader: "ts" }).code.replaceAll(
    /^import (\* as )?(\w+) from ("(?!node:).*");$/gm,
    "import $1$2Typed from $3; const $2: any = $2Typed;",
  );
}

const programs = readdirSync(sandbox.path(FOLDER)).filter((name) => name.endsWith(".ts") && name !== "cases.ts");
for (const name of programs)
  sandbox.write(`${FOLDER}/untyped-${name}`, untyped(readFileSync(sandbox.path(`${FOLDER}/${name}`), "utf8")));

describe.concurrent.for(["", "untyped-"])("nothing is freed early or left behind", (prefix) => {
  test.for(programs.map((name) => prefix + name))("%s", async (name, { expect }) => {
    const { status, stdout, stderr } = await runProgram(name, { cwd: sandbox.path(FOLDER) });
    expect(status, stderr).toBe(0);
    const lines = stdout.split("\n");
    const results = lines.filter((line) => line.startsWith("{")).map((line) => JSON.parse(line));
    expect(results.filter(({ error, leaked }) => error !== undefined || leaked !== 0)).toEqual([]);
    expect(results.length).toBeGreaterThan(2);
    expect(lines).toContain("done");
  });
});
