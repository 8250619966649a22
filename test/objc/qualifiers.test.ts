import { compiledCases } from "./cases.ts";

const opencv = `import type { Mat } from "@techstark/opencv-js"; import { cv, live } from "../../test/corpus/probes/opencv.mjs";`;

compiledCases(
  {
    "a Weak parameter does not keep its argument": [
      `let owner: Probe | undefined = new Probe("a");
      function watch(p: Weak<Probe>) { return () => nameOf(p); }
      const look = watch(owner); mark(look()); owner = undefined; mark(look());`,
      "a | dealloc a | nil",
    ],
    "nor does that of an async function": [
      `async function later(p: Weak<Probe>) { mark(nameOf(p)); await null; mark(nameOf(p)); }
      const done = later(new Probe("a")); mark("called"); await done;`,
      "a | dealloc a | called | nil",
    ],
    "an Unretained parameter is not retained by a closure": [
      `function watch(p: Unretained<Probe>) { return () => p !== undefined; }
      const look = watch(new Probe("a")); mark(String(look()));`,
      "dealloc a | true",
    ],
    "an Autoreleasing parameter's argument, and each store to it, goes to the pool": [
      `function f(p: Autoreleasing<Probe>) { p = new Probe("b"); mark(nameOf(p)); }
      autoreleasepool(() => { f(new Probe("a")); mark("closing"); });`,
      "b | closing | dealloc b | dealloc a",
    ],
    "qualifiers on parameter properties": [
      `class Node extends Probe {
        constructor(public w: Weak<Probe>, public u: Unretained<Probe>, public c: Copy<Probe>, public s: Strong<Probe>) { super("node"); }
      }
      { const n = new Node(new Probe("w"), new Probe("u"), new Probe("c"), new Probe("s")); mark(nameOf(n.w) + " " + nameOf(n.c)); }`,
      "dealloc c | dealloc u | dealloc w | nil c-copy | dealloc node | dealloc s | dealloc c-copy",
    ],
    "qualifiers on field initialisers": [
      `let source: Probe | undefined = new Probe("a");
      class Node extends Probe { w: Weak<Probe> = source; u?: Unretained<Probe> = source; c?: Copy<Probe> = source; }
      { const n = new Node("node"); source = undefined; mark(nameOf(n.w) + " " + nameOf(n.c)); }`,
      "dealloc a | nil a-copy | dealloc node | dealloc a-copy",
    ],
    "a computed key and Object.assign store weakly": [
      `class Node extends Probe { w: Weak<Probe>; s?: Probe; }
      const ways: ((n: Node, p: Probe) => void)[] = [
        (n, p) => { for (const key of ["w"] as ("w" | "s")[]) n[key] = p; },
        (n, p) => { Object.assign(n, { w: p }); },
        (n, p) => { Reflect.set(n, "w", p); },
        (n, p) => { n.w = p; Object.assign(n as Probe, {}); },
      ];
      for (const put of ways) { const n = new Node("n"); { const p = new Probe("a"); put(n, p); mark(nameOf(n.w)); } mark(nameOf(n.w)); }`,
      Array(4).fill("a | dealloc a | nil | dealloc n").join(" | "),
    ],
    "and still store strongly in a record's other fields": [
      `function main(key: "w" | "s") { const r: { w: Weak<Probe>; s?: Probe } = { w: undefined };
        r[key] = new Probe("a"); Object.assign(r, { w: new Probe("b") }); mark(nameOf(r.w) + " " + nameOf(r.s)); } main("s");`,
      "dealloc b | nil a | dealloc a",
    ],
    "private and static weak fields": [
      `class Node extends Probe {
        #peer: Weak<Probe>; static last: Weak<Probe>;
        meet(p: Probe) { this.#peer = p; Node.last = p; }
        show() { mark(nameOf(this.#peer) + " " + nameOf(Node.last)); }
      }
      { const n = new Node("node"); { const a = new Probe("a"); n.meet(a); n.show(); } n.show(); }`,
      "a a | dealloc a | nil nil | dealloc node",
    ],
    "a weak field is zeroed for uncompiled readers too": [
      `class Plain { peer: Weak<Probe>; }
      const plain = new Plain(); { const a = new Probe("a"); plain.peer = a; mark(JSON.stringify(plain)); } mark(JSON.stringify(plain));`,
      '{"peer":{"label":"a"}} | dealloc a | {}',
    ],
    "a weak field by bracket, ??= and destructuring": [
      `class Node { peer: Weak<Probe>; other: Weak<Probe>; third: Weak<Probe>; }
      const n = new Node();
      { const a = new Probe("a"); n["peer"] = a; n.other ??= a; [n.third] = [a]; const { peer } = n; mark(nameOf(peer)); }
      mark([n.peer, n.other, n.third].map(nameOf).join());`,
      "a | dealloc a | nil,nil,nil",
    ],
    "a weak field of a subclass, stored through its own type and an interface": [
      `interface Child { parent: Weak<Probe> }
      class Base implements Child { parent: Weak<Probe>; } class Derived extends Base {}
      const d = new Derived(), child: Child = new Derived();
      { const a = new Probe("a"); d.parent = a; child.parent = a; } mark(nameOf(d.parent) + nameOf(child.parent));`,
      "dealloc a | nilnil",
    ],
    "a qualifier through an alias, a union and a renamed import": [
      `import type { Weak as W } from "tsarc"; import type * as arc from "tsarc";
      type Ref<T> = Weak<T>;
      function main() { let x: W<Probe>, y: Ref<Probe>, z: Weak<Probe> | null, q: arc.Weak<Probe>;
        { const a = new Probe("a"); x = y = z = q = a; } mark([x, y, z, q].map(nameOf).join()); } main();`,
      "dealloc a | nil,nil,nil,nil",
    ],
    "a type of the user's that is named Weak is no qualifier": [
      `function main() { type Weak<T> = T | undefined; const x: Weak<Probe> = new Probe("a"); mark(nameOf(x)); } main();`,
      "a | dealloc a",
    ],
    "a weak variable in a shorthand property, and exported": [
      `import { current, show } from "./watcher.ts";
      { const a = new Probe("a"); show(a); const w: Weak<Probe> = a; mark(nameOf({ w }.w) + nameOf(current)); } mark(nameOf(current));`,
      "aa | dealloc a | nil",
    ],
    "reading a weak field holds the object for the expression": [
      `let owner: Probe | undefined = new Probe("a"); const r: { peer: Weak<Probe> } = { peer: owner };
      function drop(p?: Probe) { owner = undefined; mark("using " + nameOf(p)); }
      drop(r.peer); mark(nameOf(r.peer));`,
      "using a | dealloc a | nil",
    ],
    "a dying object stored in a weak field stores nothing": [
      `const r: { peer: Weak<Probe> } = { peer: undefined };
      class Mortal extends Probe { override dealloc() { r.peer = this; mark(nameOf(r.peer)); } }
      new Mortal("a"); mark(nameOf(r.peer));`,
      "nil | dealloc a | nil",
    ],
    "weak() in compiled code": [
      `function main() { let w; { const a = new Probe("a"); w = weak(a); mark(nameOf(w.deref())); } mark(nameOf(w.deref())); } main();`,
      "a | dealloc a | nil",
    ],
    "weak references to a library object, which then lives to the end of its scope": [
      `${opencv}
      function main() {
        const r: { mat: Weak<Mat> } = { mat: undefined }; let w: Weak<Mat>;
        { const m = new cv.Mat(2, 3, cv.CV_8U); w = m; r.mat = m; mark(w?.rows + " " + r.mat?.cols + " " + live()); }
        mark(w + " " + r.mat + " " + live());
      } main();`,
      "2 3 1 | undefined undefined 0",
    ],
    "an Unretained library object lives to the end of its owner's scope": [
      `${opencv}
      function main() { const m = new cv.Mat(2, 3, cv.CV_8U); const u: Unretained<Mat> = m; mark("first"); mark(u.rows + " " + live()); }
      main(); mark(String(live()));`,
      "first | 2 1 | 0",
    ],
    "a weak reference to a closure": [
      `function main() { let w: Weak<() => string>; { const a = new Probe("a"); const f = () => nameOf(a); w = f; mark(w?.() ?? "nil"); } mark(w?.() ?? "nil"); } main();`,
      "a | dealloc a | nil",
    ],
    "a weak field that a spread fills": [
      `interface R { peer: Weak<Probe> } let r: R;
      { const a = new Probe("a"); const first: R = { peer: a }; r = { ...first }; } mark(nameOf(r.peer));`,
      "dealloc a | nil",
    ],
    "a weak variable in a loop, a pattern, a default and a result": [
      `function get(p: Weak<Probe> = new Probe("default")) { return p; }
      function main() { let w: Weak<Probe>;
        for (w of [new Probe("a")]) mark(nameOf(w));
        mark(nameOf(w));
        { const b = new Probe("b"); [w] = [b]; ({ w } = { w: b }); mark(nameOf(get(w))); }
        mark(nameOf(w)); } main();`,
      "a | dealloc a | nil | b | dealloc b | nil",
    ],
    "a weak read that is awaited, or kept by a variable, holds the object": [
      `let owner: Probe | undefined = new Probe("a"); const w: Weak<Probe> = owner;
      async function main() { const strong = w; owner = undefined; await null; mark(nameOf(strong) + nameOf(w)); }
      await main(); mark(nameOf(w));`,
      "aa | dealloc a | nil",
    ],
    "weak fields in a collected cycle are clear before any dealloc": [
      `class Node extends Probe { next?: Node; peer: Weak<Node>; override dealloc() { mark(nameOf(this.peer)); } }
      { const a = new Node("n"), b = new Node("n"); a.next = a.peer = b; b.next = b.peer = a; } mark("end");`,
      "end | nil | dealloc n | nil | dealloc n",
    ],
    "a weak field of a generic class": [
      `class Ref<T> { value: Weak<T>; constructor(value: T) { this.value = value; } }
      let r: Ref<Probe>; { const a = new Probe("a"); r = new Ref(a); mark(nameOf(r.value)); } mark(nameOf(r.value));`,
      "a | dealloc a | nil",
    ],
    "a weak field that Object.assign filled is zeroed, and can be cleared": [
      `class Node extends Probe { peer: Weak<Probe>; }
      { const n = new Node("node"); { const a = new Probe("a"); Object.assign(n, { peer: a }); } mark(nameOf(n.peer)); n.peer = undefined; mark("cleared"); }`,
      "dealloc a | nil | cleared | dealloc node",
    ],
    "a weak field in a literal that is returned, passed or nested": [
      `interface R { peer: Weak<Probe> } const all: R[] = [];
      const make = (peer: Probe): R => ({ peer }); const add = (r: R) => void all.push(r);
      { const a = new Probe("a"); all.push(make(a), { peer: a }); add({ peer: a }); const outer: { r: R } = { r: { peer: a } }; all.push(outer.r); }
      mark(all.map((r) => nameOf(r.peer)).join());`,
      "dealloc a | nil,nil,nil,nil",
    ],
    "a dying object kept by its dealloc is resurrected": [
      `let kept: Probe | undefined; class Mortal extends Probe { override dealloc() { kept = this; } }
      try { new Mortal("a"); } catch (error) { mark((error as Error).message.split(":")[1]!); } mark("end");`,
      "dealloc a |  Mortal was resurrected | end",
    ],
    "a Copy field of a record, and clearing it": [
      `{ const r: { item?: Copy<Probe> } = { item: new Probe("a") }; mark(nameOf(r.item)); r.item = undefined; mark("end"); }`,
      "dealloc a | a-copy | dealloc a-copy | end",
    ],
    "a store to a Copy field gives the original as its value": [
      `class Node { item?: Copy<Probe>; } { const n = new Node(); mark(nameOf((n.item = new Probe("a")))); mark(nameOf(n.item)); }`,
      "a | dealloc a | a-copy | dealloc a-copy",
    ],
    "out writes back to a weak variable": [
      `function fill(p: Out<Probe>) { p.value = new Probe("a"); }
      function main() { let w: Weak<Probe>; autoreleasepool(() => { fill(out(w)); mark(nameOf(w)); }); mark(nameOf(w)); } main();`,
      "a | dealloc a | nil",
    ],
    "out is passed on, keeps the call's result, and may be left alone": [
      `function fill(p: Out<Probe>, q: Out<Probe>) { p.value = new Probe("a"); return new Probe("result"); }
      function forward(p: Out<Probe>, q: Out<Probe>) { return fill(p, q); }
      function main() { let x: Probe | undefined, y: Probe | undefined = new Probe("y");
        autoreleasepool(() => mark(nameOf(forward(out(x), out(y))) + " " + nameOf(x))); mark(nameOf(x) + nameOf(y)); } main();`,
      "result a | dealloc result | ay | dealloc y | dealloc a",
    ],
    "a call that throws writes nothing back": [
      `function fill(p: Out<Probe>) { p.value = new Probe("a"); throw new Error(); }
      autoreleasepool(() => { let x: Probe | undefined; try { fill(out(x)); } catch { mark(nameOf(x)); } });`,
      "nil | dealloc a",
    ],
    "out with a library object, a number, a method and a constructor": [
      `${opencv}
      class Loader { constructor(n: Out<number>) { n.value = 7; } load(m: Out<Mat>) { m.value = new cv.Mat(4, 4, cv.CV_8U); } }
      function main() { let m: Mat | undefined, n: number | undefined;
        autoreleasepool(() => { new Loader(out(n)).load(out(m)); }); mark(m?.rows + " " + n + " " + live()); } main(); mark(String(live()));`,
      "4 7 1 | 0",
    ],
    "out in a file that counts nothing": [`import { parse } from "./parse.ts"; mark(String(parse()));`, "7"],
  },
  {
    "watcher.ts": `export let current: Weak<Probe>; export function show(p: Probe) { current = p; }`,
    "parse.ts": `function fill(n: Out<number>) { n.value = 7; } export function parse() { let n: number | undefined; fill(out(n)); return n; }`,
  },
);
