// Programs that free by hand print the same once they are migrated.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { corpus, tsarc } from "../support/index.ts";
import { runProgram } from "../support/precompiled.ts";
import { Sandbox } from "../support/sandbox.ts";

const sandbox = new Sandbox();
const cwd = sandbox.folder;
const read = (name: string) => readFileSync(join(corpus, name), "utf8");
const namesIn = (folder: string, pattern: RegExp) =>
  readdirSync(join(corpus, folder))
    .filter((name) => pattern.test(name))
    .map((name) => `${folder}/${name}`);

/** Returns the share of the frees that went. */
async function migrate(files: string[]) {
  const { stderr } = await tsarc(["migrate", "--write", ...files], { cwd });
  const [, removed, kept] = /^Removed (\d+) .* kept (\d+)/m.exec(stderr) ?? expect.unreachable(stderr);
  return Number(removed) / (Number(removed) + Number(kept));
}

beforeAll(() => {
  for (const name of ["probes", "with-frees", "package.json"])
    cpSync(join(corpus, name), sandbox.path(name), { recursive: true });
  // With no files listed, each program is compiled alone.
  sandbox.write("tsconfig.json", JSON.stringify({ ...JSON.parse(read("tsconfig.json")), files: [] }));
});

describe("programs whose frees can be seen", () => {
  beforeAll(async () => expect(await migrate(namesIn("with-frees", /\.ts$/))).toBeGreaterThan(0));

  test.concurrent.for(namesIn("with-frees", /\.out$/))("%s is still printed", async (output, { expect }) => {
    const { stdout, stderr } = await runProgram(output.replace(/out$/, "ts"), { cwd });
    expect(stdout, stderr).toBe(read(output));
  });
});

describe("the hand-freed twins", () => {
  const twins = namesIn("programs", /\.(manual|tidy)\.ts$/);
  let share;
  beforeAll(async () => {
    for (const name of twins) sandbox.write(name, read(name).replace("// @tsarc manual\n", ""));
    share = await migrate(twins);
  });

  test("lose nearly all their cleanup", () => expect(share).toBeGreaterThan(0.9));

  test.concurrent.for(twins)("%s prints its output", async (name, { expect }) => {
    const { stdout, stderr } = await runProgram(name, { cwd });
    expect(stdout, stderr).toBe(read(name.replace(/\.\w+\.ts$/, ".out")));
  });
});
