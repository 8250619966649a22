import { spawn } from "node:child_process";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { version } from "../../dist/installation.js";
import { cli, makeFolder, nodePath, tsarc, write } from "../support/index.ts";
import { oldPens, penProgram, thing, use, used } from "../support/samples.ts";

const refused = `import { Thing } from "./thing.ts"; declare function keep(value: unknown): void;
console.log("started");
const café = "☕😀"; export const result = keep(new Thing(café));
`;

const cwd = makeFolder({
  "thing.ts": thing,
  "main.ts": `import { Thing } from "./thing.ts";\n${use("a")}`,
  "refused.ts": refused,
  "odd näme 名 #1%/refused.ts": `\uFEFF${refused.replace("./", "../").replaceAll("\n", "\r\n")}`,
  "odd näme 名 #1%/main.ts":
    `\uFEFF#!/usr/bin/env tsarc\nimport { Thing } from "../thing.ts"; // 😀\n${use("名")}`.replaceAll("\n", "\r\n"),
  "odd näme 名 #1%/tsconfig.json": `\uFEFF{ // comment\r\n "compilerOptions": { "strict": true, /* more */ }, }`,
  "mistyped.ts": `const n: number = "text";\nconsole.log(n);\nexport {};`,
  "lost.ts": `import { Mat } from "not-installed";\nnew Mat();`,
  "syntax.ts": "export const a = 1;\nconst b = (;\n",
  "clears.ts": `import type { Managed } from "tsarc";\nexport function clear(box: { item?: Managed }) {\n  box.item = undefined;\n}\n`,
  "arrays.ts": `export const a = ${"[".repeat(5000)}${"]".repeat(5000)};`,
  "calls.js": `${"String(".repeat(50_000)}${")".repeat(50_000)};`,
  "empty.ts": "",
  "notes.txt": "",
  "broken/tsconfig.json": `{ "compilerOptions": `,
  "broken/a.ts": "export {};",
  "misspelt/tsconfig.json": { compilerOptions: { strct: true } },
  "hollow/tsconfig.json": { include: ["src"] },
  "project/tsconfig.json": {},
  "project/a.ts": `export { Thing } from "../thing.ts";`,
  "project/b.ts": "export const b = 1;",
});

describe.concurrent("misuse exits 2 with a message and no stack trace", () => {
  test.for([
    ["", /Usage: tsarc/],
    ["frobnicate", /unknown command/],
    ["run", /missing required argument/],
    ["run --fast main.ts", /unknown option '--fast'/],
    ["run absent.ts", /absent\.ts: no such file/],
    ["run syntax.ts", /syntax\.ts:2:12: syntax error/],
    ["run broken/a.ts", /broken.tsconfig\.json:1:\d+: broken tsconfig/],
    ["check", /no tsconfig\.json/],
    ["check arrays.ts", /arrays\.ts:1:118: too deeply nested: arrays and objects may be 100 deep/],
    ["run calls.js", /calls\.js:1:\d+: too deeply nested/],
    ["check project", /project is a folder/],
    ["check notes.txt", /not a TypeScript or JavaScript file/],
    ["check -p absent.json", /absent\.json: no such tsconfig/],
    ["check -p misspelt", /Did you mean 'strict'/],
    ["check -p hollow", /includes no files/],
    ["check --format xml main.ts", /text, json/],
    ["explain -p project main.ts", /not one of the files/],
  ] as const)("tsarc %s", async ([command, message], { expect }) => {
    const { status, stdout, stderr } = await tsarc(command.split(" ").filter(Boolean), { cwd });
    expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});

describe.concurrent("commands", () => {
  test("--version prints the version", async ({ expect }) => {
    expect(await tsarc(["--version"])).toEqual({ status: 0, stdout: `${version}\n`, stderr: "" });
  });

  test("check passes clean files, and leaves type errors to tsc", async ({ expect }) => {
    const outcome = await tsarc(["check", "main.ts", "mistyped.ts", "empty.ts"], { cwd });
    expect(outcome).toEqual({ status: 0, stdout: "Checked 4 files: no errors.\n", stderr: "" });
  });

  test("check with no arguments takes the nearest tsconfig", async ({ expect }) => {
    expect((await tsarc(["check"], { cwd: `${cwd}/project` })).stdout).toBe("Checked 3 files: no errors.\n");
  });

  test("check gives the place, a word code, a frame and the fix", async ({ expect }) => {
    const { status, stdout } = await tsarc(["check", "refused.ts"], { cwd });
    expect(status).toBe(1);
    expect(stdout).toMatch(/^refused\.ts:3:48: error [a-z-]+: .+\n.+\n> 3 \| const café.+\n +\| +\^{15}\n[^]*fix: \S/);
  });

  test("check leaves an import that does not resolve to tsc", async ({ expect }) => {
    expect(await tsarc(["check", "lost.ts"], { cwd })).toMatchObject({ status: 0, stderr: "" });
  });

  test("JSON gives the same place whatever the BOM and line ends", async ({ expect }) => {
    const { status, stdout } = await tsarc(["check", "--format", "json", "refused.ts", "odd näme 名 #1%/refused.ts"], {
      cwd,
    });
    const error = { severity: "error", line: 3, column: 48, fix: expect.any(String), code: expect.any(String) };
    expect(status).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject([error, error]);
  });

  test("run does not start a program with errors", async ({ expect }) => {
    const { status, stdout, stderr } = await tsarc(["run", "refused.ts"], { cwd });
    expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
    expect(stderr).toMatch(/^refused\.ts:3:48: error /);
  });

  test("run takes a BOM, CRLF, a hashbang, other scripts and an odd path", async ({ expect }) => {
    expect(await tsarc(["run", "odd näme 名 #1%/main.ts"], { cwd })).toEqual({
      status: 0,
      stdout: used("名"),
      stderr: "",
    });
  });

  test("explain marks each operation under its place", async ({ expect }) => {
    const { status, stdout } = await tsarc(["explain", "main.ts"], { cwd });
    expect(status).toBe(0);
    expect(stdout).toMatch(/^3 \| {3}const thing = new Thing\("a"\);\n {2}\| +\^ (own|move): \S/m);
    expect(stdout).toMatch(/\^ release: \S/);
  });

  test("explain shows the clearing of a field as a release", async ({ expect }) => {
    const { stdout } = await tsarc(["explain", "clears.ts"], { cwd });
    expect(stdout).toMatch(/\^ release: what it held before/);
    expect(stdout).not.toContain("retain");
  });

  test("explain says so when there is nothing to mark", async ({ expect }) => {
    expect((await tsarc(["explain", "project/b.ts"], { cwd })).stdout).toMatch(/^1 \| export const b = 1;\n\nNothing/);
  });
});

test.concurrent.for(["check", "run main.ts", "build", "explain main.ts", "migrate"])(
  "tsarc %s shows warnings",
  async (command, { expect }) => {
    const cwd = makeFolder({
      ...oldPens,
      "main.ts": penProgram,
      "tsconfig.json": { compilerOptions: { outDir: "dist" }, files: ["main.ts"] },
    });
    // The second `run` comes from the cache.
    for (let left = command.startsWith("run") ? 2 : 1; left > 0; left--) {
      const { status, stdout, stderr } = await tsarc(command.split(" "), { cwd });
      expect(status).toBe(0);
      expect((stdout + stderr).match(/^main\.ts:1:21: warning untested-version/gm)).toHaveLength(1);
    }
  },
);

test("check --watch goes on checking the other files while one has a syntax error", async () => {
  const manual = `import { release } from "tsarc";\nimport { Thing } from "./thing.ts";\nrelease(new Thing("a"));`;
  const cwd = makeFolder({ "tsconfig.json": {}, "thing.ts": thing, "a.ts": "const a = (;", "b.ts": manual });
  const child = spawn(nodePath, [cli, "check", "--watch"], { cwd });
  onTestFinished(() => void child.kill());
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (log += data));
  const after = async (files, ...patterns) => {
    log = "";
    write(cwd, files);
    await vi.waitFor(() => patterns.forEach((pattern) => expect(log).toMatch(pattern)), { timeout: 60_000 });
  };

  await after({}, /a\.ts:1:12: syntax error/, /b\.ts:3:1: error/, /Checked 3 files: 2 errors\. Watching/);
  await after({ "a.ts": "export const a = 1;" }, /3 files: 1 error\./);
  await after({ "thing.ts": `${thing}class {` }, /thing\.ts:6:\d+: syntax error/, /b\.ts:3:1: error/, /2 errors/);
  await after({ "b.ts": "export {};" }, /thing\.ts:6/, /1 error\./);
  await after({ "thing.ts": thing }, /no errors/);
  await after({ "c.ts": manual }, /c\.ts:3:1: error/, /4 files: 1 error\./);
});

test("code that is just within each limit on nesting compiles and runs", async () => {
  const cwd = makeFolder({
    "main.ts": `import { Managed } from "tsarc";
      class Link extends Managed { text = ""; next() { return this; } }
      const same = (link: Link) => link;
      function run(n: number) {
        const link = new Link();
        ${"if (n === 1) return same(link); else ".repeat(485)} n++;
        ${"{ const other = link; ".repeat(385)}${"}".repeat(385)}
        console.log(link${".next()".repeat(3000)} === ${"same(".repeat(385)}link${")".repeat(385)});
        console.log(${"link.text + ".repeat(4850)}${"[".repeat(100)}n${"]".repeat(100)});
      }
      run(1 + 1);`,
  });
  // The verifier takes minutes over thousands of values that are alive at once.
  const env = { TSARC_VERIFY: "" };
  expect(await tsarc(["run", "main.ts"], { cwd, env })).toEqual({ status: 0, stdout: "true\n3\n", stderr: "" });
});
