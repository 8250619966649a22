import { expect, test } from "vitest";
import * as app from "../support/app.ts";
import { exec } from "../support/index.ts";
import { succeed } from "../support/packed.ts";
import { bin, makeProject, run, typescriptApp } from "./tools.ts";

const env = { DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1", NO_COLOR: "1" };

test.for([
  ["bun", ["--no-install"]],
  ["deno", ["run", "--allow-all"]],
] as const)("under %s the loader says to build, and what is built runs", async ([name, flags]) => {
  const cwd = makeProject({
    ...typescriptApp,
    "tsconfig.json": { compilerOptions: { module: "nodenext", allowImportingTsExtensions: true, outDir: "dist" } },
    "src/main.ts": `${app.queueOfThings}import "./tricky.ts";`,
    "src/tricky.ts": app.tricky.replace(/^main\(\).*/m, "await main().catch(() => {});"),
    "preload.js": `import "tsarc/register";`,
  });
  const advice = `tsarc: this needs Node. Run \`npx tsarc build\`, and give its output to ${name}.\n`;
  for (const args of [
    ["--preload", "./preload.js", "src/main.ts"],
    [bin("tsarc"), "run", "src/main.ts"],
    [bin("tsarc"), "build"],
  ]) {
    expect(await exec(bin(name), [...flags, ...args], { cwd, env })).toEqual({ status: 2, stdout: "", stderr: advice });
  }
  await run([bin("tsarc"), "build"], cwd);
  expect(await succeed(bin(name), [...flags, "dist/main.js"], cwd, env)).toBe(
    app.trickyOutput.replace(/main\.ts.*\n/, "") + app.queueOfThingsOutput,
  );
});
