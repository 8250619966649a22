// Each program goes for the traps of one library, and checks its own results: an early free fails its case.
import { join } from "node:path";
import { expect, test } from "vitest";
import { corpus } from "../support/index.ts";
import { runProgram } from "../support/precompiled.ts";

const programs = [
  { name: "opencv", cases: 12 },
  { name: "manifold", cases: 8 },
  { name: "jax", cases: 22 },
  { name: "crossing", cases: 6 },
  { name: "tfjs", cases: 49 },
];

test.for(programs)("$name: nothing is freed early or left behind", { timeout: 120_000 }, async ({ name, cases }) => {
  const { status, stdout, stderr } = await runProgram(join(import.meta.dirname, "programs", `${name}.ts`));
  expect(status, stderr).toBe(0);
  const results = stdout
    .trim()
    .split("\n")
    // The libraries print advice of their own.
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line));
  expect(results.filter(({ error, leaked }) => error !== undefined || leaked !== 0)).toEqual([]);
  expect(results).toHaveLength(cases);
});

// A hidden `tidy` disposes what is freed already, and a pending read outlives our last reference to its array.
test.for(["tfjs-train-loop", "jax-train"])(
  "debug mode lets the library touch its own handles: %s",
  { timeout: 120_000 },
  async (name) => {
    const { status, stderr } = await runProgram(join(corpus, "programs", `${name}.ts`), {}, ["--leaks"]);
    expect(stderr).toContain("no leaks");
    expect(status).toBe(0);
  },
);

test("a named variable stays for a program that looks it up by name", async () => {
  const { stdout, stderr } = await runProgram(join(import.meta.dirname, "programs/tfjs-by-name.ts"));
  expect(stdout, stderr).toBe("2 live 1\n");
});
