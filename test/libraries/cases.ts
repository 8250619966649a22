// Runs the trap programs in a sandbox, for tests that change their library or their source.
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { corpus } from "../support/index.ts";
import { runProgram } from "../support/precompiled.ts";
import type { Sandbox } from "../support/sandbox.ts";

const programs = join(import.meta.dirname, "programs");

/** Copies the programs and their probes into `folder`, and gives the folder of the programs. */
export function copyPrograms(sandbox: Sandbox, folder: string) {
  cpSync(programs, sandbox.path(`${folder}/libraries/programs`), { recursive: true });
  for (const name of ["probes", "tsconfig.json"])
    cpSync(join(corpus, name), sandbox.path(`${folder}/corpus/${name}`), { recursive: true });
  return sandbox.path(`${folder}/libraries/programs`);
}

/** Each case ends with a line of JSON. What a program prints before that belongs to the case. */
function casesIn(output: string) {
  return [...output.matchAll(/([^]*?)^(\{"name".*)\n/gm)].map(([, printed, line]) => ({
    printed,
    ...JSON.parse(line),
  }));
}

/** The cases of `file` that threw, leaked, or printed something other than the `.out` file of the program has. */
export async function faultsOf(cwd: string, file: string, skipped: string[] = []) {
  const env = { SKIPPED_CASES: JSON.stringify(skipped) };
  const { status, stdout, stderr } = await runProgram(file, { cwd, env });
  const out = join(programs, file.replace(/\.\w+$/, ".out"));
  const expected = existsSync(out) ? casesIn(readFileSync(out, "utf8")) : [];
  const cases = casesIn(stdout);
  const faults = cases.filter(({ name, error, leaked, printed }) => {
    const wanted = expected.find((each) => each.name === name);
    return error !== undefined || leaked !== 0 || (wanted !== undefined && wanted.printed !== printed);
  });
  if (status !== 0 || cases.length < 5 || stderr.includes("untested-version")) faults.push({ status, stderr });
  return faults;
}
