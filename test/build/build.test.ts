// `tsarc build`, judged by running what it writes.
import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import * as app from "../support/app.ts";
import { cli, exec, node, nodePath, tsarc, write } from "../support/index.ts";

const read = (cwd: string, name: string) => readFileSync(join(cwd, name), "utf8");
const modern = { module: "nodenext", target: "es2022", allowImportingTsExtensions: true };
const sources = { "src/thing.ts": app.thing, "src/queue.ts": app.queue };

async function buildAndRun(cwd: string, entry: string, args: string[] = []) {
  expect(await tsarc(["build", ...args], { cwd })).toMatchObject({ status: 0, stderr: "" });
  const { stdout, stderr } = await node(["--enable-source-maps", entry], { cwd });
  return stdout + stderr;
}

test("writes JavaScript, maps to the source, and the source's declarations", async () => {
  const cwd = app.makeApp({
    "tsconfig.json": `{ /* checks only */ "compilerOptions": ${JSON.stringify({ ...modern, noEmit: true, allowJs: true })}, }`,
    "src/thing.ts": app.thing,
    "src/main.ts": `\uFEFF${app.tricky.replaceAll("\n", "\r\n")}`,
  });
  expect(await buildAndRun(cwd, "my out/main.js", ["--outDir", "my out"])).toBe(app.trickyOutput);
  expect(readdirSync(join(cwd, "my out")).join(" ")).toBe(
    "main.d.ts main.js main.js.map thing.d.ts thing.js thing.js.map",
  );
  expect(read(cwd, "my out/thing.d.ts")).toContain("constructor(name: string);");
  expect(read(cwd, "my out/thing.d.ts")).not.toContain("$arc");
  expect((await tsarc(["build", "--outDir", "my out"], { cwd })).stdout).toBe("Wrote 0 files.\n");
});

test("a file that TypeScript cannot declare stops only a project that asks for declarations", async () => {
  const options = { allowJs: true, module: "nodenext", rootDir: "src", outDir: "dist" };
  const cwd = app.makeApp({
    "package.json": {},
    "tsconfig.json": { compilerOptions: options, include: ["src"] },
    "src/pick.js": `if (globalThis.window) module.exports = function () { return "page"; };
      else module.exports = function () { return "node"; };`,
    "src/main.js": `console.log(require("./pick")());`,
  });
  expect(await buildAndRun(cwd, "dist/main.js")).toBe("node\n");
  expect(existsSync(join(cwd, "dist/main.d.ts"))).toBe(true);
  write(cwd, { "tsconfig.json": { compilerOptions: { ...options, declaration: true }, include: ["src"] } });
  expect(await tsarc(["build"], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining("pick.js:1") });
});

test("plain JavaScript may import a file from above its package", async () => {
  const folder = app.makeApp({
    "package.json": {},
    "helper.js": `exports.word = "above";`,
    "app/package.json": {},
    "app/main.js": `console.log(require("../helper").word);`,
  });
  expect(await buildAndRun(join(folder, "app"), "dist/app/main.js", ["--outDir", "dist"])).toBe("above\n");
});

test("a project on an older TypeScript builds with that version's defaults, baseUrl and paths", async () => {
  const cwd = app.makeApp({
    "package.json": {},
    "node_modules/typescript/package.json": { version: "4.9.5" },
    "tsconfig.json": {
      compilerOptions: {
        moduleResolution: "node",
        importsNotUsedAsValues: "remove",
        resolveJsonModule: true,
        inlineSourceMap: true,
        baseUrl: "src",
        paths: { "@lib/*": ["lib/*"] },
        outDir: "dist",
      },
    },
    "src/lib/thing.ts": app.thing,
    "src/lib/sizes.json": { large: 9 },
    "src/lib/make.ts": `import { Thing } from "lib/thing"; import sizes from "@lib/sizes.json";
      export const enum Size { Small = 1 } export const make = () => new Thing("made " + sizes.large);`,
    "src/main.ts": `${app.tricky.replace("./thing.ts", "@lib/thing")}
      import { make, Size } from "lib/make"; export const again = make;
      setTimeout(() => console.log(make().name, Size.Small));`,
  });
  expect(await buildAndRun(cwd, "dist/main.js")).toBe(`${app.trickyOutput}made 9 1\nfreed made 9\n`);
  expect(read(cwd, "dist/main.js")).toContain(`require("./lib/thing.js")`);
  expect(read(cwd, "dist/lib/make.d.ts")).toContain(`from "./thing.js"`);
  expect(existsSync(join(cwd, "dist/main.js.map"))).toBe(false);
});

test.for([
  ["off", { esModuleInterop: false }, `import named from "./named.js"; console.log(named);`, "the default\n"],
  ["left to an older TypeScript", {}, `import again from "./greet.js"; again();`, "hello\n"],
] as const)(
  "with esModuleInterop %s, a module that is a function can be called",
  async ([, options, rest, printed]) => {
    const cwd = app.makeApp({
      "package.json": {},
      "node_modules/typescript/package.json": { version: "5.4.5" },
      "tsconfig.json": { compilerOptions: { module: "commonjs", allowJs: true, outDir: "dist", ...options } },
      "greet.js": `undeclared = "hello"; module.exports = () => console.log(undeclared);`,
      "named.js": `exports.default = "the default";`,
      "thing.ts": app.thing,
      "main.ts": `import * as greet from "./greet.js"; import { Thing } from "./thing"; greet(); new Thing("a"); ${rest}`,
    });
    const expected = `hello\nfreed a\n${printed}`;
    expect(await buildAndRun(cwd, "dist/main.js")).toBe(expected);
    expect((await tsarc(["run", "main.ts"], { cwd })).stdout).toBe(expected);
  },
);

test("for ES5, an arrow can be called with new, as a mock of a class is", async () => {
  const cwd = app.makeApp({
    "package.json": {},
    "tsconfig.json": { compilerOptions: { module: "commonjs", target: "es5", outDir: "dist", emitBOM: true } },
    "thing.ts": app.thing,
    "main.ts": `import { Thing } from "./thing";
      const Fake: any = (name: string) => ({ thing: new Thing(name) });
      const Curried: any = (a: number) => (b: number) => // The body is on the next line.
        a + b;
      const Bare: any = size => { return { size }; };
      const counter = { step: 2, next() { return [1].map((each) => each + this.step + arguments.length); } };
      function main() { console.log(new Fake("a").thing.name, new Curried(1)(2), new Bare(4).size, counter.next(), Fake.name); }
      main();`,
  });
  const expected = "a 3 4 [ 3 ] Fake\nfreed a\n";
  expect(await buildAndRun(cwd, "dist/main.js")).toBe(expected);
  expect((await tsarc(["run", "main.ts"], { cwd })).stdout).toBe(expected);
});

test.for([
  ["a relative path", "../../lib/src/"],
  ["an alias", "@lib/"],
  ["its package's name", "lib/"],
])("a referenced project, imported by %s, counts what the application puts in its generics", async ([, prefix]) => {
  const cwd = app.makeApp({
    "tsconfig.json": { files: [], references: [{ path: "app" }, { path: "lib" }] },
    "lib/package.json": { name: "lib", type: "module", exports: { "./*.js": "./dist/*.js" } },
    "lib/tsconfig.json": { compilerOptions: { ...modern, composite: true, rootDir: "src", outDir: "dist" } },
    "lib/src/thing.ts": app.thing,
    "lib/src/queue.ts": app.queue,
    "app/tsconfig.json": {
      compilerOptions: {
        ...modern,
        outDir: "build/js",
        ...(prefix === "@lib/" && { paths: { "@lib/*": ["../lib/src/*"] } }),
      },
      references: [{ path: "../lib" }],
    },
    "app/src/main.ts": `${app.queueOfThings.replaceAll(/\.\/(\w+)\.ts/g, `${prefix}$1.js`)}export const made = new Queue<number>();`,
  });
  mkdirSync(join(cwd, "app/node_modules"));
  symlinkSync(join(cwd, "lib"), join(cwd, "app/node_modules/lib"), "junction");
  expect(await buildAndRun(cwd, "app/build/js/main.js")).toBe(app.queueOfThingsOutput);
  expect(read(cwd, "app/build/js/main.d.ts")).toContain("made: Queue<number>");
  // The first build's declarations must not hide the sources from the second.
  expect((await tsarc(["build", "-p", "app"], { cwd })).stdout).toBe("Wrote 0 files.\n");
});

test("a built package is the same whoever uses it, is counted through, and works in a plain project", async () => {
  const user = (main: string) => ({ "src/thing.ts": app.thing, "src/main.ts": main.replace("./queue.ts", "lib") });
  const files = (folder: string, contents: object) =>
    Object.fromEntries(Object.entries(contents).map(([name, text]) => [`${folder}/${name}`, text]));
  const options = { compilerOptions: { ...modern, outDir: "dist" } };
  const referring = { "tsconfig.json": { ...options, references: [{ path: "../lib" }] } };
  const cwd = app.makeApp({
    "lib/package.json": { name: "lib", type: "module", exports: "./dist/queue.js" },
    "lib/tsconfig.json": { compilerOptions: { ...modern, composite: true, rootDir: "src", outDir: "dist" } },
    "lib/src/queue.ts": app.queue,
    ...files("things", { ...referring, ...user(app.queueOfThings) }),
    ...files("strings", { ...referring, ...user(app.queueOfStrings) }),
    ...files("outside", { "tsconfig.json": options, ...user(app.queueOfThings) }),
    "plain.js": `import { Queue } from "lib"; const queue = new Queue(); queue.push({ a: 1 }); console.log(queue); queue.drop();`,
  });
  symlinkSync(join(cwd, "lib"), join(cwd, "node_modules/lib"), "junction");
  expect((await tsarc(["build", "-p", "lib"], { cwd })).status).toBe(0);
  const alone = read(cwd, "lib/dist/queue.js");
  for (const name of ["things", "strings", "outside"]) {
    expect((await tsarc(["build", "-p", name], { cwd })).status).toBe(0);
    expect(read(cwd, "lib/dist/queue.js")).toBe(alone);
  }
  for (const name of ["things", "outside"])
    expect((await node([`${name}/dist/main.js`], { cwd })).stdout).toBe(app.queueOfThingsOutput);
  expect((await tsarc(["run", "outside/src/main.ts"], { cwd })).stdout).toBe(app.queueOfThingsOutput);
  expect((await node(["plain.js"], { cwd })).stdout).toBe("Queue { items: [ { a: 1 } ] }\n");
});

test("with an ownership error it writes nothing", async () => {
  const cwd = app.makeApp({
    "tsconfig.json": { compilerOptions: { ...modern, outDir: "dist" } },
    ...sources,
    "src/main.ts": app.refused,
  });
  const { status, stdout } = await tsarc(["build"], { cwd });
  expect([status, existsSync(join(cwd, "dist"))]).toEqual([1, false]);
  expect(stdout).toMatch(/src\/main\.ts:3:1: error[^]*Found 2 errors, and wrote nothing/);
});

test.for([
  [{ compilerOptions: { noEmit: true } }, /"noEmit".*--outDir/],
  [{ compilerOptions: { outFile: "all.js" } }, /"outFile"/],
  [{ compilerOptions: { allowJs: true } }, /overwrite.*b\.js/],
  [{ compilerOptions: { rootDir: "src", outDir: "dist" } }, /a\.ts is outside "rootDir"/],
  [{ compilerOptions: { outDir: "b.js/dist" } }, /Cannot write b\.js\/dist/],
  [{ references: [{ path: "." }] }, /cycle/],
])("%j is refused in plain words", async ([tsconfig, message]) => {
  const cwd = app.makeApp({ "tsconfig.json": tsconfig, "a.ts": "export const a = 1;", "b.js": "export const b = 2;" });
  const { status, stderr } = await tsarc(["build"], { cwd });
  expect([status, read(cwd, "b.js")]).toEqual([2, "export const b = 2;"]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

// The options of `script`, which supplies the terminal, differ on other systems.
test.runIf(process.platform === "linux")("on a terminal it shows its progress", async () => {
  const cwd = app.makeApp({ "tsconfig.json": { compilerOptions: { ...modern, outDir: "dist" } }, ...sources });
  const env = { NODE_BINARY: nodePath, TSARC: cli };
  const { stdout } = await exec("script", ["-qec", '"$NODE_BINARY" "$TSARC" build', "/dev/null"], { cwd, env });
  expect(stdout).toMatch(/Reading types[^]*Compiling 1\/2 src\/queue\.ts[^]*Writing tsconfig\.json[^]*Wrote 6 files/);
});

test("--watch follows countedness, constants, errors and new files", async () => {
  const cwd = app.makeApp({
    "tsconfig.json": { compilerOptions: { ...modern, outDir: "dist" } },
    ...sources,
    "src/main.ts": app.queueOfStrings,
    "src/size.ts": "export const enum Size { Small = 1 }",
    "src/user.ts": `import { Size } from "./size.ts"; console.log(Size.Small);`,
  });
  const child = spawn(nodePath, [cli, "build", "--watch"], { cwd });
  onTestFinished(() => void child.kill());
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (log += data));
  const after = async (files, expected) => {
    log = "";
    write(cwd, files);
    await vi.waitFor(() => expect(log).toMatch(expected), { timeout: 60_000 });
  };
  const run = async (name) => (await node([`dist/${name}.js`], { cwd })).stdout;

  await after({}, /Wrote 15 files\. Watching/);
  await after({ "src/main.ts": app.queueOfThings }, /Wrote [1-9]/);
  expect(await run("main")).toBe(app.queueOfThingsOutput);
  await after({ "src/size.ts": "export const enum Size { Small = 2 }" }, /Wrote [1-9]/);
  expect(await run("user")).toBe("2\n");
  await after({ "src/main.ts": app.refused }, /Found 2 errors/);
  await after({ "src/main.ts": "const = 1;" }, /main\.ts:1:\d+: syntax error/);
  await after({ "src/main.ts": app.queueOfStrings }, /Wrote [1-9]/);
  expect(read(cwd, "dist/queue.js")).not.toContain("$arc");
  await after({ "src/new.ts": app.queueOfThings }, /Wrote [1-9]/);
  expect(await run("new")).toBe(app.queueOfThingsOutput);
});
