import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { runProgram } from "./precompiled.ts";

/** Adds a test for each program in the folder that has an `.out` file beside it. */
export function testPrograms(folder: string) {
  const programs = readdirSync(folder).flatMap((file) => /^(.*)\.out$/.exec(file)?.[1] ?? []);

  test.concurrent.for(programs)("%s prints its expected output", async (program, { expect }) => {
    const file = ["ts", "js", "cjs"]
      .map((extension) => `${program}.${extension}`)
      .find((each) => existsSync(join(folder, each)))!;
    const { status, stdout, stderr } = await runProgram(file, { cwd: folder });
    expect({ status, stdout }, stderr).toEqual({
      status: 0,
      stdout: readFileSync(join(folder, `${program}.out`), "utf8"),
    });
  });
}
