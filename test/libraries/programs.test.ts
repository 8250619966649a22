// Each program goes for the traps of one library. It prints what it computes after the points where a handle could have
// been freed early, and what each case left alive. Its last case is 10,000 passes of a typical loop.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runProgram } from "../support/precompiled.ts";

test.concurrent.for(["canvaskit", "mupdf", "parquet", "photon", "quickjs", "tree-sitter"])(
  "%s: nothing is freed early or left behind",
  async (name) => {
    const path = join(import.meta.dirname, "programs", name);
    const { status, stdout, stderr } = await runProgram(`${path}.ts`);
    expect(status, stderr).toBe(0);
    expect(stdout).toBe(readFileSync(`${path}.out`, "utf8"));
  },
);
