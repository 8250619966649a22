// Naming families, tags, manual files and bridges.
import { compiledCases } from "./cases.ts";

const opencv = `import type { Mat } from "@techstark/opencv-js"; import { cv, live } from "../../test/corpus/probes/opencv.mjs";`;
const manual = "// @tsarc manual\n";
const calls = `[m.thing(), m.newThing(), m.tagged(), m.newUntagged(), m.newArrow(), m.Maker.copyOf(), m.maker.newer]`;

/** The same exports, compiled and by hand. */
function makers(notOwned: (value: string) => string): string {
  return `
    export function thing() { return ${notOwned(`new Probe("thing")`)}; }
    export function newThing() { return new Probe("newThing"); }
    /** @returnsRetained */ export function tagged() { return new Probe("tagged"); }
    /** @returnsNotRetained */ export function newUntagged() { return ${notOwned(`new Probe("untagged")`)}; }
    export const newArrow = () => new Probe("arrow");
    export class Maker {
      static copyOf() { return new Probe("static"); }
      get newer() { return ${notOwned(`new Probe("getter")`)}; }
    }
    export const maker = new Maker();`;
}

const allFreedAtOnce = ["getter", "static", "arrow", "untagged", "tagged", "newThing", "thing"]
  .map((name) => `dealloc ${name} | `)
  .join("");

compiledCases(
  {
    "compiled to compiled: no pool is touched": [
      `import * as m from "./compiled.ts"; autoreleasepool(() => { ${calls}; mark("closing"); });`,
      `${allFreedAtOnce}closing`,
    ],
    "manual to compiled: owned results are taken, and the others taken back from the pool": [
      `import * as m from "./manual.ts"; autoreleasepool(() => { ${calls}; mark("closing"); });`,
      `${allFreedAtOnce}closing`,
    ],
    "compiled to manual: the name or tag says who owns the result": [
      `${manual}import * as m from "./compiled.ts";
      let results: Probe[] = [];
      autoreleasepool(() => { results = ${calls}.map((each) => retain(each)); });
      mark(results.map((each) => nameOf(each) + retainCount(each)).join());`,
      "thing1,newThing2,tagged2,untagged1,arrow2,static2,getter1",
    ],
    "a manual getter's shared result is retained, not taken": [
      `import { shared } from "./manual.ts"; autoreleasepool(() => { shared(); shared(); }); mark(nameOf(shared()));`,
      "shared",
    ],
    "an owning name on an optional call, an interface and a compiled override": [
      `class Sub extends Probe { override copy() { return new Probe("sub"); } }
      function use(p?: { copy(): Probe }) { p?.copy(); mark("used"); }
      use(new Probe("a")); use(new Sub("b"));`,
      "dealloc a-copy | used | dealloc a | dealloc sub | used | dealloc b",
    ],
    "copy() and mutableCopy() in compiled code": [
      `class Sub extends Probe { override copy() { return new Probe("sub"); } }
      { const a = new Sub("a"); copy(a); mutableCopy(a); mark("end"); }`,
      "dealloc sub | dealloc a-mutableCopy | end | dealloc a",
    ],
    "@consumes from compiled to compiled": [
      `import { eat } from "./compiled.ts"; { const a = new Probe("a"); eat(a); eat(new Probe("b")); mark(nameOf(a)); }`,
      "eating a | eating b | dealloc b | a | dealloc a",
    ],
    "@consumes from compiled to manual": [
      `import { eat } from "./manual.ts"; { const a = new Probe("a"); eat(a); eat(new Probe("b")); mark(nameOf(a)); }`,
      "eating a | eating b | dealloc b | a | dealloc a",
    ],
    "@consumes from manual to compiled": [
      `${manual}import { eat } from "./compiled.ts"; eat(new Probe("a")); mark("end");`,
      "eating a | dealloc a | end",
    ],
    "a constructor that returns itself, a shared object, or one without calling super": [
      `import { Cached, Early } from "./compiled.ts";
      { const a = new Cached("a"), b = new Cached("b"); mark(String(a === b)); mark(nameOf(new Early())); } Cached.only = undefined;`,
      "dealloc b | true | early | dealloc early | dealloc a",
    ],
    "the same from manual code": [
      `${manual}import { Cached, Early, reset } from "./compiled.ts";
      const a = new Cached("a"), b = new Cached("b"); mark(String(retainCount(b))); release(new Early()); release(a); release(b); reset();`,
      "dealloc b | 3 | dealloc early | dealloc a",
    ],
    "a manual class gets setters for Strong, Copy and Weak, and none for a plain field": [
      `${manual}class Box extends Probe { s?: Strong<Probe>; c?: Copy<Probe>; w: Weak<Probe>; plain?: Probe; }
      const box = new Box("box"), a = new Probe("a"), b = new Probe("b");
      box.s = a; box.c = a; box.w = b; box.plain = a; box.s = box.s;
      mark(retainCount(a) + " " + nameOf(box.c) + " " + retainCount(box.c) + " " + retainCount(b));
      release(b); release(a); mark(nameOf(box.w)); release(box);`,
      "2 a-copy 1 1 | dealloc b | nil | dealloc box | dealloc a-copy | dealloc a",
    ],
    "its fields go last declared first, whatever the order of the stores": [
      `${manual}class Box extends Probe { first?: Strong<Probe>; second?: Strong<Probe>; }
      const box = new Box("box");
      autoreleasepool(() => { box.second = Probe.named("second"); box.first = Probe.named("first"); }); release(box);`,
      "dealloc box | dealloc second | dealloc first",
    ],
    "initialisers, parameter properties, private and static fields go through the setter": [
      `${manual}class Box extends Probe {
        item: Strong<Probe> = Probe.named("item"); #secret?: Strong<Probe>; static current?: Strong<Probe>;
        constructor(public given: Strong<Probe>) { super("box"); this.#secret = Probe.named("secret"); }
      }
      let box!: Box;
      autoreleasepool(() => { box = new Box(Probe.named("given")); Box.current = Probe.named("current"); });
      mark("drained"); Box.current = undefined; release(box);`,
      "drained | dealloc current | dealloc box | dealloc secret | dealloc item | dealloc given",
    ],
    "compiled code stores through a manual class's setters": [
      `import { Box } from "./manual.ts";
      { const box = new Box("box"); const a = new Probe("a"); box.s = new Probe("s"); box.c = a; box.w = a; box.s = undefined; mark(nameOf(box.c)); }`,
      "dealloc s | a-copy | dealloc a | dealloc box | dealloc a-copy",
    ],
    "releasing a Strong field by hand as well is an over-release": [
      `${manual}import { Box } from "./manual.ts";
      const box = new Box("box"), a = new Probe("a"); box.s = a; release(a); release(a);
      try { release(box); } catch (error) { mark((error as Error).message.split(":")[1]!); }`,
      "dealloc a | dealloc box |  Probe was over-released",
    ],
    "manual code makes and releases a compiled class": [
      `${manual}import { Owner } from "./compiled.ts"; const o = new Owner("owner"); mark(String(retainCount(o))); release(o);`,
      "1 | dealloc owner | dealloc part",
    ],
    "a pool in a using declaration": [
      `${manual}{ using pool = new AutoreleasePool(); Probe.named("a"); mark("closing"); } mark("end");`,
      "closing | dealloc a | end",
    ],
    "a manual callee fills an out-parameter": [
      `import { fill } from "./manual.ts"; function main() { let x: Probe | undefined; autoreleasepool(() => { fill(out(x)); }); mark(nameOf(x)); } main();`,
      "filled | dealloc filled",
    ],
    "bridging a Managed object through foreign code": [
      `import { put, take } from "./foreign.js";
      put(bridgeRetained(new Probe("a"))); mark("put"); mark(nameOf(bridgeTransfer<Probe>(take()))); mark("end");`,
      "put | a | dealloc a | end",
    ],
    "bridging a library object": [
      `${opencv} import { put, take } from "./foreign.js";
      function give() { put(bridgeRetained(new cv.Mat(2, 2, cv.CV_8U))); }
      function back() { const m = bridgeTransfer(take()) as Mat; return m.rows; }
      function lend() { const m = new cv.Mat(3, 3, cv.CV_8U); put(bridge(m)); return (bridge(take()) as Mat).rows; }
      give(); mark(String(live())); mark(back() + " " + live()); mark(lend() + " " + live());`,
      "1 | 2 0 | 3 0",
    ],
  },
  {
    "compiled.ts": `${makers((value) => value)}
      /** @consumes p */ export function eat(p: Probe) { mark("eating " + nameOf(p)); }
      export class Cached extends Probe { static only?: Cached; constructor(name: string) { super(name); return (Cached.only ??= this); } }
      export class Early extends Probe { constructor() { return new Probe("early"); super(); } }
      export function reset() { Cached.only = undefined; }
      export class Owner extends Probe { part = new Probe("part"); }`,
    "manual.ts": `${manual}${makers((value) => `autorelease(${value})`)}
      const one = new Probe("shared"); export function shared() { return one; }
      /** @consumes p */ export function eat(p: Probe) { mark("eating " + nameOf(p)); release(p); }
      export function fill(p: Out<Probe>) { p.value = Probe.named("filled"); }
      export class Box extends Probe { s?: Strong<Probe>; c?: Copy<Probe>; w: Weak<Probe>; }`,
    "foreign.js": `let slot; export function put(value) { slot = value; } export function take() { return slot; }`,
    "foreign.d.ts": `export function put(value: unknown): void; export function take(): any;`,
  },
);
