// Debug mode with no compiler.
import { beforeEach, describe, expect, test } from "vitest";
import { liveObjects } from "../../dist/debug/index.js";
import { checkLeaks, LeakError, watchLeaks } from "../../dist/debug/testing.js";
import { Timeline } from "../../dist/debug/timeline.js";
import { autorelease, Managed, release, retain } from "../../dist/index.js";
import { Sandbox } from "../support/sandbox.ts";

class Base extends Managed {
  size = 1;
  grow() {}
}
class Texture extends Base {}

/** `file:line:` of the line below the call. */
function nextLine(): string {
  return `test/debug/manual.test.ts:${Number(/:(\d+):\d+/.exec(new Error().stack.split("\n")[2])[1]) + 1}:`;
}

describe("the table of live objects", () => {
  test("groups by the new expression, not by the constructors below it", () => {
    const site = nextLine();
    const textures = [1, 2, 3].map(() => new Texture());
    release(textures.pop());
    expect(liveObjects()).toEqual([{ type: "Texture", site: `${site}42`, count: 2, bytes: 0 }]);
    textures.forEach(release);
    expect(liveObjects()).toEqual([]);
  });

  test("an object made in a constructor of its own class has that site", () => {
    const site = nextLine();
    class Tree extends Managed { constructor(depth) { super(); this.child = depth && new Tree(depth - 1); } } // oxfmt-ignore
    const tree = new Tree(2);
    expect(liveObjects()[0]).toEqual({ type: "Tree", site: expect.stringContaining(site), count: 2, bytes: 0 });
    [tree.child.child, tree.child, tree].forEach(release);
  });

  test("leaves the program's own stack traces alone", () => {
    const before = [Error.stackTraceLimit, Reflect.get(Error, "prepareStackTrace")];
    release(new Texture());
    expect([Error.stackTraceLimit, Reflect.get(Error, "prepareStackTrace")]).toEqual(before);
  });
});

describe("zombies", () => {
  beforeEach(watchLeaks);

  test.for([
    [".size was read", (zombie) => zombie.size],
    [".size was written", (zombie) => (zombie.size = 2)],
    [".grow was read", (zombie) => zombie.grow()],
    ["over-released", release],
    ["resurrected", retain],
  ])("%s", ([words, touch]) => {
    const made = nextLine();
    const texture = new Texture();
    const released = nextLine();
    release(texture);
    expect(() => touch(texture)).toThrow(
      new RegExp(`Texture .*${String(words)}.*\n  made at ${made}\\d+\n  last released at ${released}`),
    );
  });

  test("one that the run loop released says so, and can still be printed and recognised", async () => {
    const texture = autorelease(new Texture());
    await new Promise((resolve) => setTimeout(resolve));
    expect(() => texture.size).toThrow("last released by the run loop");
    expect([texture instanceof Texture, (await import("node:util")).inspect(texture)]).toEqual([true, "Texture {}"]);
  });
});

describe("tsarc/testing", () => {
  test("passes what is released or autoreleased, and ignores what was made before", async () => {
    const earlier = new Texture();
    const body = async () => {
      release(new Texture());
      await Promise.resolve();
      autorelease(new Texture());
    };
    await expect(checkLeaks(body)).resolves.toBeUndefined();
    release(earlier);
  });

  test("names what is left", async () => {
    const check = watchLeaks();
    const site = nextLine();
    const texture = new Texture();
    await expect(check()).rejects.toThrow(LeakError);
    await expect(check()).rejects.toThrow(`tsarc: 1 object leaked\n\n${site}21: 1 × Texture`);
    release(texture);
    await expect(check()).resolves.toBeUndefined();
  });
});

test("the timeline stays bounded and loses no peak", () => {
  const timeline = new Timeline();
  for (let round = 1; round <= 300; round++) {
    const height = round === 100 ? 1000 : 500;
    for (let step = 0; step < 2 * height; step++) timeline.change("Mat", step < height ? 1 : -1, 0);
  }
  // This type peaks while the total is far below its own peak.
  timeline.change("Size", 6, 0);
  timeline.change("Size", -6, 0);
  expect(timeline.total.samples.length).toBeLessThanOrEqual(512);
  const peaks = [...timeline.types.values()].map(({ samples }) => Math.max(...samples.map(({ count }) => count)));
  expect(peaks).toEqual([1000, 6]);
});

describe("a debug run", () => {
  const sandbox = new Sandbox({ taken: "" });
  const run = (options, source) => {
    sandbox.write(
      "start.js",
      `import { startDebugRun } from "../../dist/debug/run.js"; startDebugRun(${JSON.stringify(options)});`,
    );
    sandbox.write("main.js", `import { Managed } from "tsarc";\n${source}`);
    return sandbox.node("--import", "./start.js", "main.js");
  };

  test("a leak fails the run even through process.exit(0), but keeps another failure's code", () => {
    expect(run({ leaks: true }, "new Managed(); process.exit(0);").status).toBe(1);
    expect(run({ leaks: true }, "new Managed(); process.exit(7);").status).toBe(7);
  });

  test("a report alone does not fail the run", () => {
    const result = run({ leaks: false, report: "new/out.html" }, "new Managed();");
    expect(result).toEqual({ status: 0, stdout: "", stderr: "tsarc: wrote new/out.html\n" });
  });

  test("a report that cannot be written is a plain error", () => {
    const { status, stderr } = run({ leaks: false, report: "taken/out.html" }, "");
    expect(status).toBe(1);
    expect(stderr).toMatch(/^tsarc: cannot write the report to .*taken.out\.html.*\n$/);
  });
});
