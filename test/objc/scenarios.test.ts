// Each scenario is the twin of an Objective-C program, and its .trace is what that program printed when built with
// clang 19.1.7 and GNUstep's libobjc2.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { compileSandbox } from "../support/compile.ts";
import { Sandbox } from "../support/sandbox.ts";

const folder = join(import.meta.dirname, "scenarios");
const names: string[] = readdirSync(folder).flatMap((name) => (name.endsWith(".trace") ? [name.slice(0, -6)] : []));

/** Where tsarc differs on purpose: these lines of the trace, and what it prints in their place. */
const DIFFERENCES = {
  // Fields go last declared first.
  "40-struct-fields": ["dealloc first\ndealloc second", "dealloc second\ndealloc first"],
  // A throw drains the pools that it leaves, and the `catch` owns the thrown value.
  "41-exception-cleanup": [
    "dealloc outside\ncaught exception\nfinally\nclosing outer pool\ndealloc exception\ndealloc pooled",
    "dealloc pooled\ndealloc outside\ncaught exception\ndealloc exception\nfinally\nclosing outer pool",
  ],
  // A throw releases locals.
  "42-exception-leak": [
    "caught exception\ndealloc exception\nleaked local",
    "dealloc local\ncaught exception\ndealloc exception\nleaked nil",
  ],
};

/** The scenarios that show a likely mistake. No other gets any message. */
const WARNINGS = {
  "25-weak-fresh-object.ts": ["fresh-unowned", "fresh-unowned"],
  "32-out-parameter-inner-pool.ts": ["out-captured"],
  "36-property-attributes.ts": ["fresh-unowned", "fresh-unowned"],
  "39-block-cycle.ts": ["closure-cycle"],
};

test("all 42 scenarios are here", () => {
  expect(names).toHaveLength(42);
});

describe.for([true, false])("with optimise %s", (optimise) => {
  const sandbox = new Sandbox();
  const modules = names.map((name) => `${name}.js`);
  let diagnostics, release, debug;
  beforeAll(() => {
    cpSync(folder, sandbox.folder, { recursive: true });
    diagnostics = compileSandbox(sandbox, optimise);
    release = sandbox.runEach(modules);
    debug = sandbox.runEach(modules, "--import", "tsarc/debug");
  }, 120_000);

  test("only the likely mistakes get a message", () => {
    const codes = [...diagnostics].map(([name, each]) => [name, each.map(({ code }) => code)]);
    expect(Object.fromEntries(codes.filter(([, each]) => each.length > 0))).toEqual(WARNINGS);
  });

  test.for(names)("%s", (name) => {
    const [theirs, ours] = DIFFERENCES[name] ?? ["", ""];
    const trace = readFileSync(join(folder, `${name}.trace`), "utf8");
    const expected = trace.replace(theirs, ours).trimEnd().split("\n");
    expect(release.get(`${name}.js`)).toEqual(expected);
    expect(debug.get(`${name}.js`)).toEqual(expected);
  });
});
