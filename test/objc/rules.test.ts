// ARC's rules. A line that ends in `// CODE` must get exactly that message, and no other line gets any.
import { beforeAll, expect, test } from "vitest";
import { compileSandbox } from "../support/compile.ts";
import { Sandbox } from "../support/sandbox.ts";
import { prelude, probe } from "./cases.ts";

const cases = {
  "manual counting": `
    import * as arc from "tsarc";
    const p = new Probe();
    retain(p); // refused-call
    release(p); // refused-call
    autorelease(p); // refused-call
    retainCount(p); // refused-call
    setStrong({ p }, "p", p); // refused-call
    arc.release(p); // refused-call
    [p].forEach(release); // refused-call
    [p].map(copy); // must-be-called
    new AutoreleasePool(); // refused-call
    ({ release() {} }).release();`,
  dealloc: `
    class A extends Probe {
      override dealloc() {
        super.dealloc(); // dealloc-called
      }
    }
    new A().dealloc(); // dealloc-called
    function maybe(a?: A) { a?.["dealloc"](); } // dealloc-called
    class B extends Managed { dealloc = () => {}; } // dealloc-form
    class C extends Managed { async dealloc() {} } // dealloc-form
    class Plain { async dealloc() {} }
    new Plain().dealloc();`,
  "manual files": `// @tsarc manual
    class A extends Probe {
      item?: Weak<Copy<Probe>>; // conflicting-qualifiers
      override dealloc() {
        release(this.item);
        super.dealloc(); // dealloc-called
      }
    }
    const anything: any = new A();`,
  "objects without a constructor": `
    Object.create(Probe.prototype); // no-constructor
    function clone(p: Probe) { Object.create(Object.getPrototypeOf(p)); } // no-constructor
    Object.setPrototypeOf({}, Probe.prototype); // no-constructor
    Object.create(null);
    Object.create(Date.prototype);`,
  "init methods": `
    class Other extends Managed { other = 1; }
    class Plain { initOther() { return new Other(); } }
    class A extends Probe {
      initOther() { return new Other(); } // init-unrelated
      _init(): Plain | undefined { return undefined; } // init-unrelated
      initialize() { return new Other(); }
      initSelf() { return this; }
      initBase(): Probe { return this; }
      initSub() { return new B(); }
      initCount() { return 1; }
      async init() {}
      static initThing() { return new Other(); }
    }
    class B extends A {}`,
  getters: `
    class A {
      get newThing() { return new Probe(); } // owning-getter
      get copy(): Probe | undefined { return undefined; } // owning-getter
      /** @returnsNotRetained */
      get newOptedOut() { return new Probe(); }
      get newCount() { return 1; }
      get newest() { return new Probe(); }
    }`,
  "places of qualifiers": `
    let global: Autoreleasing<Probe>; // misplaced-qualifier
    class A {
      field?: Autoreleasing<Probe>; // misplaced-qualifier
      list: Weak<Probe>[] = []; // misplaced-qualifier
      map = new Map<string, Weak<Probe>>(); // misplaced-qualifier
      records: { item: Weak<Probe> }[] = [];
      both: Weak<Strong<Probe>>; // conflicting-qualifiers
      either?: Unretained<Probe> | Weak<Probe>; // conflicting-qualifiers
      constructor(public p: Autoreleasing<Probe>) {} // misplaced-qualifier
      get peer(): Weak<Probe> { return undefined; }
    }
    function f(p: Copy<Probe>) {} // misplaced-qualifier`,
  "Autoreleasing variables": `
    function captured(p: Autoreleasing<Probe>) {
      return () => nameOf(p); // autoreleasing-captured
    }
    async function waits() {
      { const fine: Autoreleasing<Probe> = new Probe(); }
      const p: Autoreleasing<Probe> = new Probe(); // autoreleasing-suspends
      await null;
    }`,
  "out-parameters": `
    function fill(p: Out<Probe>) {
      [1].forEach(() => { p.value = new Probe(); }); // out-captured
      autoreleasepool(() => { p.value = new Probe(); }); // out-in-pool
      autoreleasepool(() => fill(p)); // out-in-pool
      fill(p);
    }
    async function later(p?: Out<Probe>) {} // out-suspends
    function main(record: { p?: Probe }, fine?: Probe, loose?: Unretained<Probe>) {
      const constant = new Probe();
      fill(out(constant)); // out-operand
      fill(out(record.p)); // out-operand
      fill(out(loose)); // out-operand
      const kept = out(fine); // out-operand
      fill(out(fine));
      fill(out());
    }`,
  "@consumes where a caller cannot see it": `
    /** @consumes p */
    function eat(p: Probe) {}
    [new Probe()].forEach(eat); // consumes-hidden
    [new Probe()].forEach((p) => eat(p));
    /** @consumes p */
    const arrow = (p: Probe) => {};
    const alias = arrow; // consumes-hidden
    interface Sink { put(p: Probe): void }
    class A implements Sink {
      /** @consumes p */
      put(p: Probe) {} // consumes-hidden
    }
    class B extends A { override put(p: Probe) {} } // consumes-hidden
    class C extends A {
      /** @consumes q */
      override put(q: Probe) {}
    }`,
  "@consumes behind a type that does not carry the tag": `
    interface Sink { put(p: Probe): void }
    class Eater {
      /** @consumes p */
      put(p: Probe) {}
    }
    function feed(to: Sink) { to.put(new Probe()); } // consumes-hidden
    feed(new Eater());
    feed({ put(p) {} });`,
  "a store that cannot see a Copy field": `
    function set(to: { c?: Copy<Probe>; s?: Probe }, key: "c" | "s", p: Probe) {
      to[key] = p; // unnamed-copy
      Object.assign(to, { c: p }); // unnamed-copy
      Object.assign(to, { s: p });
    }`,
  "a Managed object for code that is not compiled": `
    declare function keep(value: unknown): void;
    function f(p: Probe, raw: any) {
      keep(p); // managed-to-foreign
      keep(bridge(p));
      const a: any = p;
      const back: Probe = raw;
    }`,
  "fresh objects in places that do not own": `
    class A { peer: Weak<Probe> = new Probe(); } // fresh-unowned
    function f(a: A, p: Probe) {
      let w: Weak<Probe> = new Probe(); // fresh-unowned
      const u: Unretained<Probe> = p.copy(); // fresh-unowned
      w = copy(p); // fresh-unowned
      a.peer = new Probe(); // fresh-unowned
      const r: { peer: Weak<Probe> } = { peer: new Probe() }; // fresh-unowned
      w = p;
      w = Probe.named("pooled");
      w = p = new Probe();
    }`,
  "a Managed object that stores a closure over itself": `
    class A extends Probe {
      action?: () => void;
      early = () => this.label; // closure-cycle
      handlers: { click?: () => void } = {};
      go() {
        this.action = () => this.go(); // closure-cycle
        this.action = this.go.bind(this); // closure-cycle
        this.handlers.click = () => this.go(); // closure-cycle
        const self: Weak<A> = this;
        this.action = () => self?.go();
      }
    }
    function f(a: A, b: A) {
      a.action = () => a.go(); // closure-cycle
      a.action = () => b.go();
    }
    class Plain { p = new Probe(); action = () => this.p; }`,
};

const WARNINGS = ["out-captured", "fresh-unowned", "closure-cycle"];
const names = Object.keys(cases);
const sources = names.map((name) => cases[name].replace(/^(\/\/ @tsarc manual)?/, `$1${prelude}`));
const sandbox = new Sandbox({
  "probe.ts": probe,
  ...Object.fromEntries(sources.map((text, at) => [`${at}.ts`, text])),
});
let diagnostics;
beforeAll(() => {
  diagnostics = compileSandbox(sandbox);
}, 60_000);

test.for(names)("%s", (name) => {
  const index = names.indexOf(name);
  const lines = sources[index].split("\n");
  const expected = lines.flatMap((line) => {
    const code = / \/\/ ([a-z-]+)$/.exec(line)?.[1];
    return code === undefined ? [] : [`${WARNINGS.includes(code) ? "warning" : "error"} ${code}: ${line.trim()}`];
  });
  const reported = diagnostics.get(`${index}.ts`);
  expect(reported.map(({ severity, code, line }) => `${severity} ${code}: ${lines[line - 1].trim()}`)).toEqual(
    expected,
  );
  for (const { message, fix } of reported) expect(message + fix).not.toMatch(/\{\w+\}/);
});
