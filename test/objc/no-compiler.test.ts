// The runtime by itself, in plain JavaScript.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import * as tsarc from "../../dist/index.js";
import { root, Sandbox } from "../support/sandbox.ts";

const { AutoreleasePool, Managed, autorelease, autoreleasepool, copy, mutableCopy } = tsarc;
const { release, retain, retainCount, setStrong, weak } = tsarc;

let log;
beforeEach(() => void (log = []));
const nextTask = () => new Promise((resolve) => setTimeout(resolve));

class Probe extends Managed {
  constructor(name, onDealloc?) {
    super();
    Object.assign(this, { name, onDealloc });
  }
  copy() {
    return new Probe(`${this.name}-copy`);
  }
  mutableCopy() {
    return new Probe(`${this.name}-mutable`);
  }
  dealloc() {
    log.push(this.name);
    this.onDealloc?.(this);
  }
}

describe("manual counting", () => {
  test("the last release deallocates, once", () => {
    const a = retain(new Probe("a"));
    release(a);
    expect([retainCount(a), log]).toEqual([1, []]);
    release(a);
    expect([retainCount(a), log]).toEqual([0, ["a"]]);
  });

  test.for([null, undefined, 3, "text", {}])("%o is not counted", (value) => {
    release(value);
    expect([retain(value), autorelease(value), retainCount(value)]).toEqual([value, value, 0]);
  });

  test("copies are owned", () => {
    const a = new Probe("a");
    for (const each of [copy(a), mutableCopy(a), copy(undefined), a]) release(each);
    expect(log).toEqual(["a-copy", "a-mutable", "a"]);
  });

  test("setStrong survives self-assignment, and a new value that only the old one owns", () => {
    const inner = new Probe("inner");
    const box = { item: new Probe("old", () => release(inner)) };
    setStrong(box, "item", box.item);
    expect(log).toEqual([]);
    setStrong(box, "item", inner);
    expect([log, retainCount(inner)]).toEqual([["old"], 1]);
  });

  test("a weak reference is empty from the start of dealloc", () => {
    const a = new Probe("a", () => log.push(reference.deref()));
    const reference = weak(a);
    expect(reference.deref()).toBe(a);
    release(a);
    expect(log).toEqual(["a", undefined]);
  });

  test("a throwing dealloc does not stop its superclass's", () => {
    class Failing extends Probe {
      dealloc() {
        throw new Error("first");
      }
    }
    expect(() => release(new Failing("a"))).toThrow("first");
    expect(log).toEqual(["a"]);
  });
});

describe("misuse", () => {
  test.for([release, autorelease])("%o of a dead object is an over-release", (verb) => {
    const a = new Probe("a");
    release(a);
    expect(() => verb(a)).toThrow(/Probe was over-released/);
    expect(log).toEqual(["a"]);
  });

  test("so is a release in its own dealloc", () => {
    expect(() => release(new Probe("a", release))).toThrow(/over-released/);
    expect(log).toEqual(["a"]);
  });

  test("so is releasing the pool's reference, and the rest of the pool still drains", () => {
    const body = () => {
      autorelease(new Probe("b"));
      release(autorelease(new Probe("a")));
    };
    expect(() => autoreleasepool(body)).toThrow(/Probe was over-released/);
    expect(log).toEqual(["a", "b"]);
  });

  test("retaining a dead object is resurrection", () => {
    const a = new Probe("a");
    release(a);
    expect(() => retain(a)).toThrow(/resurrected/);
  });

  test("so is a reference that dealloc leaves, but not one that it gives up again", () => {
    expect(() => release(new Probe("a", retain))).toThrow(/resurrected/);
    release(new Probe("b", (self) => release(retain(self))));
    expect(log).toEqual(["a", "b"]);
  });
});

describe("pools", () => {
  test("Symbol.dispose drains, and does nothing after drain", () => {
    const pool = new AutoreleasePool();
    autorelease(new Probe("a"));
    pool[Symbol.dispose]();
    pool[Symbol.dispose]();
    expect(log).toEqual(["a"]);
  });

  test("a pool is stale after its own drain, an outer one's, or the end of its task", async () => {
    const [outer, inner] = [new AutoreleasePool(), new AutoreleasePool()];
    outer.drain();
    const late = new AutoreleasePool();
    autorelease(new Probe("a"));
    for (const pool of [outer, inner]) expect(() => pool.drain()).toThrow(/stale/);
    expect(log).toEqual([]);
    await nextTask();
    expect(() => late.drain()).toThrow(/stale/);
    expect(log).toEqual(["a"]);
  });

  test("an async callback is refused, and its pool is drained", () => {
    expect(() => autoreleasepool(async () => void autorelease(new Probe("a")))).toThrow(/cannot span an await/);
    expect(log).toEqual(["a"]);
  });

  test("a throwing dealloc does not stop the drain, and the first error is rethrown", () => {
    const fail = ({ name }) => {
      throw new Error(name);
    };
    const body = () => ["a", "b"].forEach((name) => autorelease(new Probe(name, fail)));
    expect(() => autoreleasepool(body)).toThrow("b");
    expect(log).toEqual(["b", "a"]);
  });

  test("the callback's result outlives the pool, in the next one out", () => {
    autoreleasepool(() => {
      const result = autoreleasepool(() => autorelease(new Probe("a")));
      expect([retainCount(result), log]).toEqual([1, []]);
    });
    expect(log).toEqual(["a"]);
  });
});

describe("in a process of its own", () => {
  const sandbox = new Sandbox({
    "probe.js": `
      import { writeSync } from "node:fs";
      import { Managed, autorelease } from "tsarc";
      export const mark = (line) => writeSync(1, line + "\\n");
      class Probe extends Managed { dealloc() { mark("dealloc " + this.name); } }
      export const pooled = (name) => autorelease(Object.assign(new Probe(), { name }));`,
  });
  const run = (source, ...flags) => {
    sandbox.write("main.js", `import { mark, pooled } from "./probe.js";\n${source}`);
    const { status, stdout, stderr } = sandbox.node(...flags, "main.js");
    expect([status, stderr]).toEqual([0, ""]);
    return stdout.trimEnd().split("\n");
  };

  test("the run loop's pool drains after the task's promise jobs and before the next timer", () => {
    const lines = run(`
      setTimeout(async () => { pooled("a"); await 0; await 0; await 0; mark("last job"); });
      setTimeout(() => { mark("next timer"); pooled("b"); });`);
    expect(lines).toEqual(["last job", "dealloc a", "next timer", "dealloc b"]);
  });

  test("process.exit drains it", () => {
    expect(run(`pooled("a"); process.exit();`)).toEqual(["dealloc a"]);
  });

  test("each Worker has its own pools, drained when it exits", () => {
    const lines = run(`
      import { once } from "node:events";
      import { Worker, isMainThread } from "node:worker_threads";
      import { AutoreleasePool } from "tsarc";
      if (isMainThread) {
        await once(new Worker(new URL(import.meta.url)), "exit");
        mark("joined");
      } else {
        pooled("outer"); new AutoreleasePool(); pooled("inner");
        process.exit();
      }`);
    expect(lines).toEqual(["dealloc inner", "dealloc outer", "joined"]);
  });

  test("a drained pool gives its memory back", () => {
    const source = `
      import { Managed, autorelease, autoreleasepool, retain } from "tsarc";
      const heap = () => (gc(), process.memoryUsage().heapUsed);
      const object = new Managed(), before = heap();
      autoreleasepool(() => { for (let i = 0; i < 2e6; i++) autorelease(retain(object)); mark(heap() - before); });
      mark(heap() - before);`;
    const [full, drained] = run(source, "--expose-gc").map(Number);
    expect(drained).toBeLessThan(full / 20);
  });

  test("two installed copies share counts, pools, weak references and debug mode", () => {
    cpSync(join(root, "dist"), sandbox.path("node_modules/tsarc/dist"), { recursive: true });
    sandbox.write("node_modules/tsarc/package.json", `{ "type": "module" }`);
    const lines = run(`
      import "tsarc/debug";
      import * as one from "tsarc";
      import * as two from "./node_modules/tsarc/dist/index.js";
      mark(one.Managed === two.Managed);
      let reference;
      two.autoreleasepool(() => {
        reference = two.weak(two.retain(pooled("a")));
        one.release(reference.deref());
        mark(two.retainCount(reference.deref()));
      });
      mark(reference.deref());
      const b = new two.Managed();
      one.release(b);
      try { two.release(b); } catch (error) { mark(error.message.split("\\n")[1]); }`);
    expect(lines).toEqual(["false", "1", "dealloc a", "undefined", "  made at main.js:14:17"]);
  });

  test("the package's root loads nothing of debug mode", () => {
    const lines = run(`mark(globalThis[Symbol.for("tsarc.5.debug")].observer);`);
    expect(lines).toEqual(["undefined"]);
  });
});
