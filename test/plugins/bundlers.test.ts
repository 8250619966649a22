// The four plugins, each in its real bundler.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as esbuild from "esbuild";
import * as rollup from "rollup";
import * as vite from "vite";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import webpack from "webpack";
import forEsbuild from "../../dist/plugins/esbuild.js";
import forRollup from "../../dist/plugins/rollup.js";
import forVite from "../../dist/plugins/vite.js";
import forWebpack from "../../dist/plugins/webpack.js";
import * as app from "../support/app.ts";
import { type Files, node, root, write } from "../support/index.ts";
import { oldPens, penProgram } from "../support/samples.ts";

const external = ["tsarc", "tsarc/runtime"];
const tsconfig = { compilerOptions: { target: "es2022", module: "preserve" }, include: ["src"] };
const makeApp = (main: string, more: Files = {}, packages: string[] = []) =>
  app.makeApp(
    { "tsconfig.json": tsconfig, "src/thing.ts": app.thing, "src/queue.ts": app.queue, "src/main.ts": main, ...more },
    packages,
  );
const output = async (cwd: string) => {
  const { stdout, stderr } = await node(["--enable-source-maps", "out/main.js"], { cwd });
  return stdout + stderr;
};
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 60_000, interval: 100 });

const options = {
  esbuild: (cwd) => ({
    absWorkingDir: cwd,
    entryPoints: ["src/main.ts"],
    outdir: "out",
    bundle: true,
    format: "esm",
    sourcemap: true,
    logLevel: "silent",
    external,
    plugins: [forEsbuild()],
  }),
  rollup: (cwd) => ({
    input: join(cwd, "src/main.ts"),
    output: { dir: join(cwd, "out"), sourcemap: true },
    external,
    plugins: [forRollup()],
  }),
  vite: (cwd, watch = null) => ({
    root: cwd,
    logLevel: "silent",
    build: {
      ssr: "src/main.ts",
      outDir: "out",
      emptyOutDir: false,
      sourcemap: true,
      watch,
      rolldownOptions: { external },
    },
    plugins: [forVite()],
  }),
  webpack: (cwd) => ({
    context: cwd,
    mode: "development",
    devtool: "source-map",
    entry: "./src/main.ts",
    experiments: { outputModule: true },
    output: { path: join(cwd, "out"), filename: "main.js", module: true },
    externals: external,
    plugins: [forWebpack()],
  }),
};

const webpackErrors = (stats) => stats.toJson({ all: false, errors: true }).errors.map(({ message }) => message);

/** `build` gives the warnings, or rejects with the bundler's error. `watch` reports each build's errors, and returns what stops it. */
const bundlers = {
  esbuild: {
    build: async (cwd) => (await esbuild.build(options.esbuild(cwd))).warnings.map(({ text }) => text),
    async watch(cwd, report) {
      const settings = options.esbuild(cwd);
      settings.plugins.push({
        name: "report",
        setup: (build) => build.onEnd(({ errors }) => report(errors.map((e) => e.text))),
      });
      const context = await esbuild.context(settings);
      await context.watch();
      return () => context.dispose();
    },
  },
  rollup: {
    async build(cwd) {
      const [settings, warnings] = [options.rollup(cwd), []];
      await (
        await rollup.rollup({ ...settings, onwarn: ({ message }) => warnings.push(message) })
      ).write(settings.output);
      return warnings;
    },
    watch: (cwd, report) => follow(rollup.watch(options.rollup(cwd)), report),
  },
  vite: {
    async build(cwd) {
      const [settings, warnings] = [options.vite(cwd), []];
      settings.build.rolldownOptions.onwarn = ({ message }) => warnings.push(message);
      await vite.build(settings);
      return warnings;
    },
    watch: async (cwd, report) => follow(await vite.build(options.vite(cwd, {})), report),
  },
  webpack: {
    build: (cwd) =>
      new Promise((resolve, reject) =>
        webpack(options.webpack(cwd), (error, stats) =>
          error || stats.hasErrors()
            ? reject(error ?? new Error(webpackErrors(stats).join("\n")))
            : resolve(stats.toJson({ all: false, warnings: true }).warnings.map(({ message }) => message)),
        ),
      ),
    watch(cwd, report) {
      const compiler = webpack(options.webpack(cwd));
      compiler.watch({}, (_, stats) => report(webpackErrors(stats)));
      return () => new Promise((resolve) => compiler.watching.close(() => compiler.close(resolve)));
    },
  },
};

function follow(watcher, report) {
  watcher.on("event", ({ code, error }) => {
    if (code === "BUNDLE_END" || code === "ERROR") report(error ? [error.message] : []);
  });
  return () => watcher.close();
}

describe.for(Object.keys(bundlers))("%s", (name) => {
  const { build, watch } = bundlers[name];

  test("strips the types of compiled code correctly, and its maps lead to the source, with a BOM and CRLF", async () => {
    const cwd = makeApp(`\uFEFF${app.tricky.replaceAll("\n", "\r\n")}`);
    await build(cwd);
    expect(await output(cwd)).toBe(app.trickyOutput);
    expect(JSON.parse(readFileSync(join(cwd, "out/main.js.map"), "utf8")).sourcesContent.join()).not.toContain("$arc");
  });

  test("shows the project's warnings once, and does without a broken file that is not bundled", async () => {
    const cwd = makeApp(`${penProgram}import "./queue.ts";`, { ...oldPens, "src/draft.ts": "const a = (;" });
    const warnings = (await build(cwd)).join("\n");
    expect(warnings.match(/src\/main\.ts:1:21: pens 1\.2\.0 is installed/g)).toHaveLength(1);
    expect(warnings).toMatch(/draft\.ts:1:12: syntax error/);
  });

  test("fails with each ownership error's place and fix", async () => {
    const cwd = makeApp(app.refused);
    const error = await build(cwd).then(
      () => expect.unreachable(),
      (failure) => failure,
    );
    expect(error.message).toMatch(/main\.ts(:3:[01]| \(3:0\))[^]*main\.ts:4:[01]/);
    expect(error.message + error.errors?.[0].notes?.[0].text).toContain("fix: ");
    if (name === "esbuild")
      expect(error.errors.map(({ location }) => location.lineText)).toEqual(app.refused.split("\n").slice(2, 4));
    if (name === "rollup") expect(error.loc).toMatchObject({ file: join(cwd, "src/main.ts"), line: 3, column: 0 });
  });

  test("watching, recompiles a file whose countedness changed, and recovers from errors", async () => {
    // `Item` is imported as a type alone, so the bundler does not know of its file.
    const cwd = makeApp(app.queueOfStrings, { "src/item.ts": "export type Item = string;" });
    let errors;
    onTestFinished(await watch(cwd, (found) => void (errors = found)));
    const settled = (check) => eventually(async () => (expect(errors).toEqual([]), await check()));
    await settled(async () => expect(await output(cwd)).toBe("pushed\n"));

    write(cwd, {
      "src/item.ts": `import { Queue } from "./queue.ts"; import { Thing } from "./thing.ts"; new Queue<Thing>().push(new Thing("a"));`,
    });
    await settled(() => expect(readFileSync(join(cwd, "out/main.js"), "utf8")).toContain("tsarc/runtime"));
    write(cwd, { "src/queue.ts": "export class Queue<T = (> {}" });
    await eventually(() => expect(errors.join()).toMatch(/queue\.ts:1:\d+: syntax error/));
    write(cwd, { "src/queue.ts": app.queue, "src/item.ts": "export {};" });
    await settled(() => expect(readFileSync(join(cwd, "out/main.js"), "utf8")).not.toContain("tsarc/runtime"));
    write(cwd, { "src/main.ts": app.queueOfThings });
    await settled(async () => expect(await output(cwd)).toBe(app.queueOfThingsOutput));
  });
});

test("Vite's server recompiles a module whose countedness changed", async () => {
  const cwd = makeApp(app.queueOfStrings);
  const server = await vite.createServer({ ...options.vite(cwd), server: { middlewareMode: true, ws: false } });
  onTestFinished(() => server.close());
  const queue = async () => (await server.transformRequest("/src/queue.ts")).code;
  expect(await queue()).not.toContain("$arc");
  expect((await server.transformRequest("/src/main.ts?raw")).code).toContain(JSON.stringify(app.queueOfStrings));
  await eventually(() => expect(server.watcher.getWatched()[join(cwd, "src")]).toContain("main.ts"));
  write(cwd, { "src/main.ts": app.queueOfThings });
  await eventually(async () => expect(await queue()).toContain("$arc"));
});

test("Vite compiles a worker in a build, which has plugins of its own", async () => {
  const cwd = makeApp(`new Worker(new URL("./worker.ts", import.meta.url));`, {
    "index.html": `<script type="module" src="/src/main.ts"></script>`,
    "src/worker.ts": app.queueOfThings,
  });
  const built = await vite.build({ root: cwd, logLevel: "silent", plugins: [forVite()] });
  const worker = built.output.find(({ fileName }) => fileName.includes("worker"));
  expect((await node([join("dist", worker.fileName)], { cwd })).stdout).toBe(app.queueOfThingsOutput);
});

test("Vitest runs compiled tests, which the tsconfig need not list", async () => {
  const cwd = makeApp(
    app.queueOfStrings,
    {
      "vite.config.js": `import tsarc from "tsarc/vite"; export default { plugins: [tsarc()] };`,
      "test/a.test.ts": `import { expect, test } from "vitest"; import { Queue } from "../src/queue.ts";
        test("strings", () => expect(new Queue<string>().push("a")).toBeUndefined());`,
      "test/b.test.ts": `import { expect, test } from "vitest"; import { Managed } from "tsarc"; import { Queue } from "../src/queue.ts";
        let freed = 0;
        class Thing extends Managed { dealloc() { freed++; } }
        test("things", () => {
          const queue = new Queue<Thing>();
          queue.push(new Thing());
          expect(freed).toBe(0);
          queue.drop();
          expect(freed).toBe(1);
        });`,
    },
    ["vitest"],
  );
  const { status, stdout, stderr } = await node(
    [join(root, "node_modules/vitest/vitest.mjs"), "run", "--reporter=json"],
    { cwd },
  );
  expect(status, stdout + stderr).toBe(0);
  expect(JSON.parse(stdout).numPassedTests).toBe(2);
});

test("with no tsconfig, a late entry leaves what is bundled as it is, and frees nothing early", async () => {
  const cwd = app.makeApp({
    "thing.ts": app.thing,
    "queue.ts": app.queue,
    "a.ts": app.queueOfStrings,
    "more/b.ts": app.lateUser.replaceAll("./", "../"),
  });
  const late = {
    name: "late",
    moduleParsed({ id }) {
      if (id.endsWith("queue.ts")) this.emitFile({ type: "chunk", id: join(cwd, "more/b.ts") });
    },
  };
  const bundle = await rollup.rollup({ input: join(cwd, "a.ts"), external, plugins: [forRollup(), late] });
  await bundle.write({ dir: join(cwd, "out"), chunkFileNames: "[name].js" });
  expect((await node(["out/b.js"], { cwd })).stdout).toBe(app.lateUserOutput);
});

test("a plugin that runs before tsarc is an error, and not a silent leak", async () => {
  const settings = options.rollup(makeApp(app.queueOfThings));
  settings.plugins.unshift({ name: "early", transform: (code) => `// banner\n${code}` });
  await expect(rollup.rollup(settings)).rejects.toThrow(/Another plugin changed .*main\.ts.*Put tsarc first/);
});

test("JavaScript that only foreign code imports is foreign too", async () => {
  const cwd = makeApp(`import "../vendor/index.js";`, {
    "vendor/index.d.ts": "export {};",
    "vendor/index.js": `import "./inner.js";`,
    "vendor/inner.js": `import { Thing } from "../src/thing.ts"; (() => console.log(new Thing("foreign").name))();`,
  });
  await bundlers.rollup.build(cwd);
  expect(await output(cwd)).toBe("foreign\n");
});
