// Real programs on real libraries, as a user runs them.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { corpus, root, tsarc } from "../support/index.ts";

const folders = ["programs", "language", "as-written", "with-frees", "packages"].map((name) => `corpus/${name}`);

describe.concurrent.for([...folders, "programs"])("%s", (name) => {
  const folder = join(root, "test", name);
  const programs: string[] = readdirSync(folder).flatMap((file) => /^(.*)\.out$/.exec(file)?.[1] ?? []);

  test.for(programs)("%s prints its expected output", async (program, { expect }) => {
    const file = ["ts", "js", "cjs"]
      .map((extension) => `${program}.${extension}`)
      .find((each) => existsSync(join(folder, each)))!;
    const { status, stdout, stderr } = await tsarc(["run", file], { cwd: folder });
    expect({ status, stdout }, stderr).toEqual({
      status: 0,
      stdout: readFileSync(join(folder, `${program}.out`), "utf8"),
    });
  });
});

test.for(readdirSync(join(corpus, "refused")))("check refuses %s at the marked line", async (file) => {
  const cwd = join(corpus, "refused");
  const lines = readFileSync(join(cwd, file), "utf8").split("\n");
  const marked = lines.flatMap((line, i) => (/\S.*\/\/ refused/.test(line) ? [i + 1] : []));
  const { status, stdout } = await tsarc(["check", file], { cwd });
  expect(status).toBe(1);
  const named = [...stdout.matchAll(/^\S+\.ts:(\d+):\d+: error /gm)].map((match) => Number(match[1]));
  expect([...new Set(named)]).toEqual(marked);
});
