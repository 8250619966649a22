// Values in cycles and in foreign hands: each program checks that none is freed early, piles up or is left.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { corpus } from "../support/index.ts";
import { runProgram } from "../support/precompiled.ts";

const folder = join(corpus, "collected");

test.concurrent.for(readdirSync(folder).filter((file) => /\.tsx?$/.test(file)))("%s", async (file, { expect }) => {
  const { status, stdout, stderr } = await runProgram(file, { cwd: folder });
  const expected = readFileSync(join(folder, file.replace(/tsx?$/, "out")), "utf8");
  expect({ status, stdout }, stderr).toEqual({ status: 0, stdout: expected });
  expect(stderr).not.toContain("tsarc:");
});
