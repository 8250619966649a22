// A leak check says no more than it knows, however the program ends.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { cli } from "../support/index.ts";
import { root, Sandbox } from "../support/sandbox.ts";

const sandbox = new Sandbox({
  "tsconfig.json": JSON.stringify({ extends: "../../test/corpus/tsconfig.json", files: ["foreign.d.ts"] }),
  "foreign.js": "const all = []; export function keep(x) { all.push(x); } export function drop(x) {}",
  "foreign.d.ts": "export function keep(x: unknown): void; export function drop(x: unknown): void;",
});

const TFJS = `import * as tf from "@tensorflow/tfjs"; import "../../test/corpus/probes/tfjs.mjs";`;
const THING = `import { bridgeRetained, Managed } from "tsarc"; class Thing extends Managed {}`;

function run(name: string, lines: string[], ...flags: string[]) {
  sandbox.write(name, lines.join("\n"));
  return sandbox.node(cli, "run", "--leaks", ...flags, name);
}

describe("with nothing compiled", () => {
  test("--leaks fails, and gives the library's own count", () => {
    const { status, stderr } = run("manual.ts", ["// @tsarc manual", TFJS, "tf.scalar(1).square().square();"]);
    expect(status).toBe(1);
    expect(stderr).toContain("nothing was checked");
    expect(stderr).toContain("shows 3 more Tensor objects alive");
  });

  test("a test's check rejects", () => {
    sandbox.write("plain.js", `import { checkLeaks } from "tsarc/testing"; await checkLeaks(() => {});`);
    expect(sandbox.node("plain.js").stderr).toContain("LeakError: tsarc: nothing was checked");
  });
});

test("a compiled test that counts nothing passes", () => {
  const { stderr } = run("pure.ts", [`import { checkLeaks } from "tsarc/testing"; await checkLeaks(() => {});`]);
  expect(stderr).toBe("tsarc: no leaks\n");
});

describe("library objects", () => {
  const OPENCV = `import { cv } from "../../test/corpus/probes/opencv-collectable.mjs"; import { drop, keep } from "./foreign.js";`;

  test("those that foreign code dropped, or that the source freed, are no leaks", () => {
    const { stderr } = run(
      "freed.ts",
      [
        `${OPENCV} import { bridgeRetained } from "tsarc";`,
        "for (let i = 0; i < 3; i++) drop(new cv.Mat(1000, 1000, cv.CV_8U));",
        "{ const mat = new cv.Mat(); mat.create(100, 50, cv.CV_8U); keep(mat); mat.delete(); }",
        "{ bridgeRetained(new cv.Mat()).delete(); }",
        "{ new cv.Mat().create(100, 70, cv.CV_8U); }",
      ],
      "--report",
      "freed.html",
    );
    expect(stderr).toBe("tsarc: no leaks\ntsarc: wrote freed.html\n");
    const page = readFileSync(sandbox.path("freed.html"), "utf8");
    expect(page).toMatch(/Waiting for the collector.*?3 × Mat, 3 MB<\/b><code>freed.ts:2:/s);
    expect(page).toMatch(/id="peak".*class="node resource waiting"/s);
    // These two were made empty, and filled just before they were freed.
    expect(page).toMatch(/freed.ts:3:.*data-value="5000">5 kB/);
    expect(page).toMatch(/freed.ts:5:.*data-value="7000">7 kB/);
  });

  test("one that foreign code still holds is listed with its bytes", () => {
    const { status, stderr } = run("held.ts", [OPENCV, "keep(new cv.Mat(1000, 2000, cv.CV_8U));"]);
    expect(status).toBe(1);
    expect(stderr).toMatch(/held.ts:2:\d+: 1 × Mat, 2 MB\n {2}kept by code that tsarc does not compile, until/);
  });
});

describe("what a module owns is no leak", () => {
  test("once foreign code has seen its holder", () => {
    const { stderr } = run("shown.ts", [
      `${TFJS} import { drop } from "./foreign.js";`,
      "const state = { layers: [new Map([[1, tf.scalar(1)]])] };",
      "drop(state);",
      "export default { bias: tf.scalar(2) };",
    ]);
    expect(stderr).toBe("tsarc: no leaks\n");
  });

  test("in the exports of CommonJS", () => {
    const { stderr } = run("exports.cjs", [
      `const tf = require("@tensorflow/tfjs"); tf.enableProdMode();`,
      "exports.a = tf.scalar(1);",
      "module.exports.b = { bias: tf.scalar(2) };",
    ]);
    expect(stderr).toBe("tsarc: no leaks\n");
  });

  test("nor is a describe's fixture, though what a test gives away is", () => {
    const { stderr } = run("suite.ts", [
      `${TFJS} import { describe, test } from "node:test"; import { keep } from "./foreign.js";`,
      `describe("suite", () => { const fixture = tf.scalar(1);`,
      `  test("one", () => { const lost = fixture.add(1); keep(() => lost); }); });`,
    ]);
    expect(stderr).toMatch(/^tsarc: 1 object leaked.*suite.ts:3:/s);
  });
});

test("a cycle inside a compiled package is not the user's to mend", () => {
  const { stderr } = run("debounced.ts", [
    `${TFJS} import { debounce } from "lodash-es";`,
    "function main() { const bias = tf.scalar(1); const later = debounce(() => bias.size); later(); later.flush(); }",
    "main();",
  ]);
  expect(stderr).toBe("tsarc: no leaks\n");
});

test("a Managed object that foreign code was given is listed, even if a variable has it too", () => {
  const { status, stderr } = run("pinned.ts", [
    `${THING} import { drop } from "./foreign.js";`,
    `export const thing: any = [new Thing()].at(0); drop(thing);`,
  ]);
  expect(status).toBe(1);
  expect(stderr).toMatch(/pinned.ts:2:\d+: 1 × Thing\n {2}kept by code that tsarc does not compile, for good/);
});

test("what may be a live model's weights is told, and fails nothing", () => {
  const { status, stderr } = run("model.ts", [
    TFJS,
    "export const model = tf.sequential({ layers: [tf.layers.dense({ units: 1, inputShape: [1] })] });",
  ]);
  expect(status).toBe(0);
  expect(stderr).toMatch(/^tsarc: the library's own count shows 2 more Tensor objects .* parts of a live /);
});

test("a library's tree is not listed as a cycle, and its links are named in a leak's path", () => {
  const { stderr } = run("trees.ts", [
    `import { bridgeRetained } from "tsarc"; import Yoga from "yoga-layout";`,
    "function tree() { const top = Yoga.Node.create(); top.insertChild(Yoga.Node.create(), 0); return top; }",
    "class View { top = tree(); self: View = this; }",
    "tree(); new View(); bridgeRetained(tree());",
  ]);
  expect(stderr).toMatch(/^tsarc: 1 cycle collected\n\n1 × View .*\n {2}to free it at once, make View.self Weak\n/);
  expect(stderr).toMatch(/owned by list of children\n {2}owned by Node \(trees.ts:2:\d+\) .children\n/);
});

test("after process.exit, a GC-owned object is waiting, and is not called a leak", () => {
  const { status, stderr } = run("exit.ts", [
    `${THING} import { drop } from "./foreign.js";`,
    "function lend() { const thing = new Thing(); drop(() => void thing); }",
    "lend(); process.exit();",
  ]);
  expect(status).toBe(0);
  expect(stderr).toMatch(/^tsarc: 1 object waiting for the collector.*\n\nexit.ts:2:\d+: 1 × Thing\n/);
});

test("in Vitest, a describe's fixture is no leak, though a test's own leak is", () => {
  sandbox.write("vitest.config.js", `import tsarc from "tsarc/vite"; export default { plugins: [tsarc()] };`);
  sandbox.write(
    "fixture.test.ts",
    `${THING}
    import { beforeEach, describe, it } from "vitest";
    import { watchLeaks } from "tsarc/testing";
    beforeEach(watchLeaks);
    describe("things", () => {
      let fixture: Thing;
      const seen: Thing[] = [];
      beforeEach(() => { fixture = new Thing(); });
      it("uses it", () => { seen.push(fixture, new Thing()); });
      it("leaks", () => { bridgeRetained(new Thing()); });
    });`,
  );
  const { stdout, stderr } = sandbox.node(join(root, "node_modules/vitest/vitest.mjs"), "run", "--reporter=tap-flat");
  expect(stdout.match(/^(not )?ok .*> \w+/gm), stderr).toEqual([
    "ok 1 - fixture.test.ts > things > uses",
    "not ok 2 - fixture.test.ts > things > leaks",
  ]);
  expect(stdout).toContain("1 object leaked");
});

describe("a signal", () => {
  /** `toGroup` sends it as a terminal does. The group is the program's own. */
  async function stop(name: string, rest: string, signal: NodeJS.Signals, toGroup = false) {
    sandbox.write(`${name}.ts`, `${THING}\n{ bridgeRetained(new Thing()); }\n${rest}`);
    const args = [cli, "run", "--leaks", "--report", `${name}.html`, `${name}.ts`];
    const child = spawn(process.execPath, args, {
      cwd: sandbox.folder,
      detached: true,
      timeout: 100_000,
      killSignal: 9,
    });
    const stderr = text(child.stderr);
    await once(child.stdout, "data");
    process.kill(Number(child.pid) * (toGroup ? -1 : 1), signal);
    const [code, by] = await once(child, "exit");
    return { ended: by ?? code, stderr: await stderr, page: readFileSync(sandbox.path(`${name}.html`), "utf8") };
  }
  const idle = `setInterval(() => {}, 1000); console.log("ready");`;

  test.for(["SIGINT", "SIGTERM"] as const)("%s gives the result and the page, and ends the process", async (signal) => {
    const { ended, stderr, page } = await stop(signal, idle, signal);
    expect(ended).toBe(signal);
    expect(stderr).toContain("1 object leaked");
    expect(page).toContain(`stopped by ${signal}`);
  });

  test("Ctrl-C does so in a loop that never yields", async () => {
    // The wait lets the lookout start.
    const loop = `await new Promise((resolve) => setTimeout(resolve, 2000)); console.log("ready"); for (;;) new Thing();`;
    const { ended, stderr } = await stop("busy", loop, "SIGINT", true);
    expect(ended).toBe("SIGINT");
    expect(stderr).toContain("busy.ts:2:");
  });

  test("the program's own listener still decides", async () => {
    const listener = `process.on("SIGINT", () => setTimeout(() => process.exit(7)));`;
    const { ended, page } = await stop("own", listener + idle, "SIGINT");
    expect(ended).toBe(7);
    expect(page).toContain("exit code 7");
  });
});
