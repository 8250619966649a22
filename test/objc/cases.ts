// Small programs with the lines that each must print. The cases of one table share a process.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { compileSandbox } from "../support/compile.ts";
import { Sandbox } from "../support/sandbox.ts";

export const probe = readFileSync(join(import.meta.dirname, "scenarios/probe.ts"), "utf8");

export const prelude = `
import { AutoreleasePool, Managed, autorelease, autoreleasepool, bridge, bridgeRetained, bridgeTransfer, copy, mutableCopy, out, release, retain, retainCount, setStrong, weak } from "tsarc";
import type { Autoreleasing, Copy, Out, Strong, Unretained, Weak } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";
`;

/** Compiles and runs each case with and without the optimiser. Expected lines are joined by " | ". */
export function compiledCases(cases: Record<string, [source: string, trace: string]>, modules = {}): void {
  const names = Object.keys(cases);
  const withPrelude = (source: string) => source.replace(/^(\/\/ @tsarc manual)?/, `$1${prelude}`);
  describe.for([true, false])("with optimise %s", (optimise) => {
    const sandbox = new Sandbox({ "probe.ts": probe });
    for (const [name, source] of Object.entries<string>(modules)) {
      sandbox.write(name, /(?<!\.d)\.ts$/.test(name) ? withPrelude(source) : source);
    }
    names.forEach((name, index) => sandbox.write(`${index}.ts`, withPrelude(cases[name][0])));
    let diagnostics, printed;
    beforeAll(() => {
      diagnostics = compileSandbox(sandbox, optimise);
      printed = sandbox.runEach(names.map((_, index) => `${index}.js`));
    }, 120_000);

    test.for(names)("%s", (name) => {
      const index = names.indexOf(name);
      const errors = diagnostics.get(`${index}.ts`).filter(({ severity }) => severity === "error");
      expect(errors.map(({ message }) => message)).toEqual([]);
      expect(printed.get(`${index}.js`).join(" | ")).toBe(cases[name][1]);
    });
  });
}
