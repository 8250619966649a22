// Counting through packages in each bundler.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import * as rollup from "rollup";
import * as vite from "vite";
import { expect, test } from "vitest";
import webpack from "webpack";
import forEsbuild from "../../dist/plugins/esbuild.js";
import forRollup from "../../dist/plugins/rollup.js";
import forVite from "../../dist/plugins/vite.js";
import forWebpack from "../../dist/plugins/webpack.js";
import { makeApp, thing } from "../support/app.ts";
import { node, write } from "../support/index.ts";
import { shelf, shelfOutput, shelfUser } from "./samples.ts";

const makeShelfApp = (commonJs) =>
  makeApp({
    ...shelf(commonJs),
    "tsconfig.json": { compilerOptions: { target: "es2022", module: "preserve" }, include: ["src"] },
    "src/thing.ts": thing,
    "src/main.ts": shelfUser,
  });

/** Each bundles `src/main.ts` as `out/main.js`. */
const builds = {
  esbuild: (cwd) =>
    esbuild.build({
      absWorkingDir: cwd,
      entryPoints: ["src/main.ts"],
      outdir: "out",
      bundle: true,
      format: "esm",
      plugins: [forEsbuild()],
    }),
  async rollup(cwd) {
    const resolveId = (id) => (/^\w+$/.test(id) ? join(cwd, "node_modules", id, "index.js") : null);
    const plugins = [forRollup(), { name: "packages", resolveId }];
    const bundle = await rollup.rollup({ input: join(cwd, "src/main.ts"), external: /^tsarc/, plugins });
    await bundle.write({ dir: join(cwd, "out") });
  },
  vite: (cwd) =>
    vite.build({
      root: cwd,
      logLevel: "silent",
      build: { outDir: "out", lib: { entry: "src/main.ts", formats: ["es"], fileName: "main" } },
      plugins: [forVite()],
    }),
  webpack: (cwd) =>
    promisify(webpack)({
      context: cwd,
      mode: "development",
      entry: "./src/main.ts",
      output: { path: join(cwd, "out"), filename: "main.js" },
      plugins: [forWebpack()],
    }),
};

test.for(Object.keys(builds))("%s counts through a package and its dependency", async (name) => {
  const cwd = makeShelfApp(name !== "rollup");
  await builds[name](cwd);
  const { stdout, stderr } = await node(["out/main.js"], { cwd });
  expect(stdout + stderr).toBe(shelfOutput);
});

test("Vite pre-bundles a package compiled, and again when it is no longer reached", async () => {
  const cwd = makeShelfApp(true);
  const prebundled = join(cwd, "node_modules/.vite/deps/shelf.js");
  const prebundle = async () => {
    const config = { root: cwd, logLevel: "silent", optimizeDeps: { include: ["shelf"] }, plugins: [forVite()] };
    await vite.optimizeDeps(await vite.resolveConfig(config, "serve"));
  };
  await prebundle();
  writeFileSync(join(cwd, "src/main.ts"), shelfUser.replace('"shelf"', JSON.stringify(prebundled)));
  expect((await node(["--import", "tsarc/register", "src/main.ts"], { cwd })).stdout).toBe(shelfOutput);
  write(cwd, { "src/main.ts": `import { shelf } from "shelf"; shelf().put(1);` });
  await prebundle();
  expect(readFileSync(prebundled, "utf8")).not.toContain("tsarc/runtime");
});
