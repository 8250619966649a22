// Untyped programs that free everything by hand must do under tsarc exactly what they do without it.
import { join } from "node:path";
import { test } from "vitest";
import { node } from "../support/index.ts";
import { runProgram } from "../support/precompiled.ts";

const cwd = join(import.meta.dirname, "by-hand");

test.concurrent.for(["tfjs.js", "quickjs.js", "embind.js", "others.js"])("%s", async (name, { expect }) => {
  const [plain, compiled] = await Promise.all([node([name], { cwd }), runProgram(name, { cwd })]);
  expect(plain.stdout, plain.stderr).toMatch(/^live 0$/m);
  expect(compiled).toEqual(plain);
});
