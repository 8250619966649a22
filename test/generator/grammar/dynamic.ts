// What types say little about: function values, constructor functions, `arguments`, thenables and proxies.
import { define, statements } from "./rule.ts";

define("Sink", [
  "((%h: H): void => { $Body{arrow:void %h=H} })",
  "($Op as Sink)",
  "((%l: H[]) => (%h: H) => void %l.push(%h))($List)",
]);
statements(["$Sink($H);", "$List.slice(0, 2).forEach($Sink);", "$Sink.call(undefined, $H);"], { weight: 0.6 });

// JavaScript from before classes.
statements(
  [
    `function %C(this: any, %h: H) { this.a = %h; $S{fn:void this.a=H! %h=H} }
     %C.prototype.run = function (%h: H): H { $Body{fn:H closed this.a=H! %h=H} };
     const %o = new (%C as any)($H); see(%o.run($H).id); $Next{%o.a=H!}`,
    `function %A(this: any, %h: H) { this.a = %h; } %A.prototype.area = function () { return this.a.id; };
     function %B(this: any, %h: H) { %A.call(this, %h.next()); this.list = [%h]; $S{fn:void this.a=H! this.list=List!} }
     %B.prototype = Object.create(%A.prototype); const %o = new (%B as any)($H); $Next{%o=Shape %o.list=List!}`,
    `function %C(this: any, %h: H): any { if (!(this instanceof %C)) return new (%C as any)(%h); (this as any).a = %h; }
     const %o = (%C as any)($H); $Next{%o.a=H!}`,
    "function %C(%h: H) { return { a: %h.next() }; } const %o = new (%C as any)($H); $Next{%o=Rec}",
    `function %C(this: any) { const %self = this; %self.a = make(); %self.draw = function () { $Body{fn:void %self.a=H!} }; }
     const %f = new (%C as any)().draw; $Next{%f=Action}`,
    "const %o = Object.create($Rec); $S see(%o.a.id); %o.b = $H; $Next{%o.b=H!}",
    "const %o = Object.create(null); %o[$Key] = $H; $Next{%o=Dict}",
    "function %f(): H { return (%f as any).held; } (%f as any).held = $H; $S see(%f().id);",
  ],
  { weight: 0.6 },
);
define("Op", [
  "(function (): H { tick(); $S{fn:H} return arguments[0]; } as Op)",
  "((%f: Op): Op => function (this: any) { return %f.apply(this, arguments as any); })($Op)",
  "(function (%h: H): H { arguments[0] = make(); tick(); $S{fn:H} return %h; })",
  "(function (%h: H): H { %h = %h.next(); tick(); $S{fn:H %h=H!} return arguments[0]; })",
], { weight: 0.4 });
define("List", [
  "(function (..._: H[]): H[] { return Array.prototype.slice.call(arguments); })($H, $H)",
  "(function (..._: H[]): H[] { return [...arguments]; })($H, $H)",
  "([] as H[]).concat.apply([], $Grid).slice(0, 4)",
  "(Array.prototype.map.call($List, $Op) as H[])",
], { weight: 0.4 });
define("Fn", ["((function () { return () => arguments[0]; }) as (h: H) => Fn)($H)"], { weight: 0.5 });
statements(
  [
    "Array.prototype.push.apply($List, $Pair);",
    "const %r = (function (..._: H[]) { return arguments; })($H, $H); $S see(%r[1].id);",
    "const %g = (function* (): Gen { yield arguments[0]; return arguments[0]; } as (h: H) => Gen)($H); $Next{%g=Gen}",
    "const %p = (async function () { await undefined; return arguments[0]; } as Task)($H); $Next{%p=Promise}",
    "const %x: H | H[] = $B ? $H : $List; $S see(Array.isArray(%x) ? ids(%x) : %x.next().id);",
  ],
  { weight: 0.4 },
);

// The engine calls a `then`, a subclass's constructor or a trap itself, so what passes through one is GC-owned.
const when = "foreign";

// Nothing counts a prototype, so what its methods capture is GC-owned as well.
statements(
  [
    `function %C(this: any, %h: H) { this.a = %h; } %C.prototype.run = function (): H { $Body{fn:H this.a=H!} };
     const %o = new (%C as any)($H); review(); setTimeout(() => see(%o.run().id), 2); $Next{%o.a=H!}`,
  ],
  { when },
);

// So is what `arguments` gives to a parameter that a closure shares.
define("Op", ["(function (%h: H): H { arguments[0] = pass(make()); $Body{fn:H %h=H!} })"], { when, weight: 0.4 });

// Thenables, and subclasses of Promise.
const thenable = (body: string): string => `(identity(${body}) as unknown as PromiseLike<H>)`;
define("Thenable", [
  "($Promise as PromiseLike<H>)",
  thenable("{ then(%ok: Sink) { tick(); $S{fn:none} %ok($H{fn:none inert}); } }"),
  thenable("{ held: $H, then(%ok: Sink) { setTimeout(() => %ok(this.held), 1); } }"),
  thenable("{ then(%ok: Sink, %no: (e: unknown) => void) { %no(new Failure(make())); %ok(make()); } }"),
  thenable("{ inner: $Promise, then(%ok: Sink, %no: () => void) { return this.inner.then(%ok, %no); } }"),
]);
define("Promise", [
  "Promise.resolve($Thenable)",
  "(async (%t: PromiseLike<H>) => %t)($Thenable)",
  "new Promise<H>((%ok) => %ok($Thenable{arrow:none inert}))",
  "$Promise.then(() => $Thenable{arrow:none inert})",
  "Promise.all([$Thenable, $H]).then(([%a, %b]) => %a.mix(%b))",
  "(Pledge.resolve($H) as Promise<H>)",
  "Pledge.race([$Promise, $Promise])",
  "(new Pledge<H>((%ok) => %ok($H{arrow:none inert})) as Promise<H>)",
  '(new (class extends Promise<H> { override then(%ok?: any, %no?: any): any { see("then"); return super.then(%ok, %no); } })((%r) => %r(make())) as Promise<H>)',
], { when, weight: 0.8 });
define("H", ["(await $Thenable)"], { when: "foreign async", weight: 3 });

// Proxies.
define("Rec", [
  "new Proxy<Rec>($Rec, {})",
  "new Proxy<Rec>($Rec, { get: (%t, %k, %r) => Reflect.get(%t, %k, %r), set: (%t, %k, %v) => Reflect.set(%t, %k, %v) })",
  '((%h: H) => new Proxy({} as Rec, { get: (%t: any, %k) => (%k === "a" ? (%t.a ?? %h) : %t[%k]) }) as Rec)($H)',
], { when, weight: 0.6 });
define("List", ["new Proxy<H[]>($List, {})"], { when, weight: 0.8 });
define("Op", ["new Proxy<Op>($Op, {})", "new Proxy<Op>($Op, { apply: (%f, _, [%h]) => %f(%h).next() })"], {
  when,
  weight: 0.6,
});
define("H", ["new Proxy<H>($H, {})"], { when, weight: 0.6 });
