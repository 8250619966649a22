// Real programs on real libraries, as a user runs them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { corpus, root, tsarc } from "../support/index.ts";
import { testPrograms } from "../support/programs.ts";

const folders = ["programs", "language", "as-written", "with-frees"].map((name) => `corpus/${name}`);

describe.for([...folders, "programs"])("%s", (name) => testPrograms(join(root, "test", name)));

test.for(readdirSync(join(corpus, "refused")))("check refuses %s at the marked line", async (file) => {
  const cwd = join(corpus, "refused");
  const lines = readFileSync(join(cwd, file), "utf8").split("\n");
  const marked = lines.flatMap((line, i) => (/\S.*\/\/ refused/.test(line) ? [i + 1] : []));
  const { status, stdout } = await tsarc(["check", file], { cwd });
  expect(status).toBe(1);
  const named = [...stdout.matchAll(/^\S+\.ts:(\d+):\d+: error /gm)].map((match) => Number(match[1]));
  expect([...new Set(named)]).toEqual(marked);
});
