// Each way of using the compiler, cold, on projects ten times apart in size. Linear growth gives at most ten times.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { largeProject, writeProject } from "./compiler/large-project.ts";
import { cache, scratch, tsarc, type Usage, usageOf } from "./compiler/usage.ts";
import { atMost, type Row } from "./row.ts";

const IS_EXTERNAL = `(id) => /^(@tensorflow|tsarc)/.test(id)`;
const withPlugin = (name: string, code: string): string[] => [
  "--input-type=module",
  "--eval",
  `import * as tool from "${name}"; import tsarc from "tsarc/${name}"; ${code}`,
];

export const INTERFACES: Record<string, string[]> = {
  check: [tsarc, "check"],
  run: [tsarc, "run", "main.ts"],
  register: ["--import=tsarc/register", "main.ts"],
  build: [tsarc, "build", "--outDir", "out"],
  migrate: [tsarc, "migrate"],
  esbuild: withPlugin(
    "esbuild",
    `await tool.build({ entryPoints: ["main.ts"], bundle: true, packages: "external", format: "esm", write: false, plugins: [tsarc()] });`,
  ),
  rollup: withPlugin(
    "rollup",
    `await tool.rollup({ input: "main.ts", external: ${IS_EXTERNAL}, treeshake: false, plugins: [tsarc()] });`,
  ),
  vite: withPlugin(
    "vite",
    `await tool.build({ plugins: [tsarc()], build: { write: false, minify: false, lib: { entry: "main.ts", formats: ["es"] }, rollupOptions: { external: ${IS_EXTERNAL} } } });`,
  ),
  webpack: withPlugin(
    "webpack",
    `tool.default({ mode: "none", entry: "./main.ts", externalsType: "commonjs", externals: /^(@tensorflow|tsarc)/, plugins: [tsarc()] }, (error, stats) => { if (error || stats.hasErrors()) throw error ?? new Error(String(stats)); });`,
  ),
};

export async function* interfaceRows(names: string[]): AsyncGenerator<Row> {
  for (const [name, args] of Object.entries(INTERFACES)) {
    if (names.length > 0 && !names.includes(name)) continue;
    const [small, large] = [await coldUsage(3000, args), await coldUsage(30_000, args)];
    const row = { against: "3,000 lines", name: `${name}, 30,000 lines` };
    yield atMost(10, { ...row, ours: large.cpuMs, theirs: small.cpuMs, unit: "ms of processor time" });
    yield atMost(10, { ...row, ours: large.peakMiB, theirs: small.peakMiB, unit: "MiB" });
  }
}

function coldUsage(lines: number, args: string[]): Promise<Usage> {
  const directory = join(scratch, "interfaces");
  const files = largeProject(lines);
  const main = Object.keys(files).map((name) => `export * from "./${name}";\n`);
  writeProject(directory, { ...files, "main.ts": main.join("") });
  rmSync(cache, { recursive: true, force: true });
  return usageOf(directory, ...args);
}
