// Each hand-freed program of the corpus, migrated, must behave as the one written with no frees.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { corpus, node, tsarc } from "../support/index.ts";
import { Sandbox } from "../support/sandbox.ts";

const sandbox = new Sandbox();
const read = (name: string) => readFileSync(join(corpus, name), "utf8");
const programs = readdirSync(join(corpus, "programs"))
  .filter((name) => /\.(manual|tidy)\.ts$/.test(name))
  .map((name) => `programs/${name}`);
const cwd = sandbox.folder;

beforeAll(async () => {
  for (const name of ["probes", "tsconfig.json"]) cpSync(join(corpus, name), sandbox.path(name), { recursive: true });
  for (const name of programs) sandbox.write(name, read(name).replace("// @tsarc manual\n", ""));
  const migrated = await tsarc(["migrate", "--write", ...programs], { cwd });
  expect(migrated.stderr).toMatch(new RegExp(`^${programs.length} files converted.$`, "m"));
  expect(await tsarc(["build", "--outDir", "built"], { cwd })).toMatchObject({ status: 0 });
});

test.concurrent.for(programs)("%s prints its output", async (name) => {
  const built = name.replace("programs", "built").replace(/\.ts$/, ".js");
  const { stdout, stderr } = await node([built], { cwd });
  expect(stdout, stderr).toBe(read(name.replace(/\.\w+\.ts$/, ".out")));
});

test("a second run changes nothing", async () => {
  expect(await tsarc(["migrate", ...programs], { cwd })).toEqual({
    status: 0,
    stdout: "",
    stderr: "Nothing to convert.\n",
  });
});
