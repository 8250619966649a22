// Runs random programs before and after migration. Nothing that they see may change, and nothing may live past a wait.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createPatch } from "diff";
import { expect, test } from "vitest";
import { makeFolder, root, tsarc } from "../../support/index.ts";
import { program } from "./programs.ts";

// For a longer campaign, set these in the environment.
const FIRST = Number(process.env.MIGRATE_SEED ?? 1);
const PROGRAMS = Number(process.env.MIGRATE_PROGRAMS ?? 60);
const RUNS = 4;
/** How far the peak may rise. */
const FEW = 8;

const config = `export default {
  package: "cells",
  types: { Cell: { is: (v) => "isFreed" in v, free: (v) => v.free(), freed: (v) => v.isFreed, frees: ["free"], plain: true, stored: () => {} } },
  members: {
    dispose: { manual: "freesArguments" },
    tidy: { manual: "runsCallback", args: [{ keep: "borrowed", callback: {} }], result: "borrowed" },
    keep: { manual: "returnsArgument", result: "borrowed" },
    count: { observes: true },
    record: { args: ["borrowed", { keep: "untilSettled", callback: {} }] },
  },
};`;

test("random programs do the same, and free nothing much later", async () => {
  const seeds = Array.from({ length: PROGRAMS }, (_, i) => FIRST + i);
  const cwd = makeFolder({
    ...Object.fromEntries(seeds.map((seed) => [`${seed}.ts`, program(seed)])),
    "main.ts": `import { record } from "cells";\n${seeds.map((seed) => `import { main as p${seed} } from "./${seed}.ts";\n`).join("")}
      for (const main of [${seeds.map((seed) => `p${seed}`).join()}]) for (let run = 1; run <= ${RUNS}; run++) await record(run, main);`,
    "package.json": { type: "module", dependencies: { cells: "1" } },
    "tsconfig.json": { compilerOptions: { strict: true, module: "preserve", allowImportingTsExtensions: true } },
    "tsarc.config.ts": config,
  });
  cpSync(join(root, "test/migrate/random/cells"), join(cwd, "node_modules/cells"), { recursive: true });
  const run = async () => {
    const { stdout, stderr } = await tsarc(["run", "main.ts"], { cwd });
    const runs = stdout.split("\n").slice(0, -1);
    expect(runs, stderr).toHaveLength(PROGRAMS * RUNS);
    return runs.map((line) => JSON.parse(line));
  };

  const before = await run();

  const { stderr } = await tsarc(["migrate", "--write"], { cwd });
  expect(Number(/^Removed (\d+)/.exec(stderr)?.[1]), stderr).toBeGreaterThan(PROGRAMS);
  const after = await run();

  const failures = seeds.flatMap((seed, index) => {
    for (let at = index * RUNS; at < (index + 1) * RUNS; at++) {
      const peak = Math.max(...before[at].map(({ alive = [] }) => alive.length));
      const step = before[at].findIndex(({ kind, alive }, i) => {
        const now = after[at][i];
        if (now?.kind !== kind) return true;
        return kind === "made" ? now.alive.length > peak + FEW : now.alive?.some((id) => !alive.includes(id));
      });
      if (step < 0) continue;
      const change = createPatch(`${seed}.ts`, program(seed), readFileSync(join(cwd, `${seed}.ts`), "utf8"));
      return [`${JSON.stringify([before[at][step], after[at][step]])} at step ${step}\n${program(seed)}\n${change}`];
    }
    return [];
  });
  expect(
    failures
      .sort((a, b) => a.length - b.length)
      .slice(0, 3)
      .join("\n"),
    `${failures.length} differ`,
  ).toBe("");
});
