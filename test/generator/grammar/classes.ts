// Classes and object literals with behaviour.
import { define, statements } from "./rule.ts";

define("Shape", [
  "new Square()",
  "({ area: () => $N{arrow:none inert} })",
  "({ area() { tick(); $S{fn:none} return $N{fn:none}; } })",
  "identity<Shape & { item: H }>({ item: $H, area() { return this.item.id; } })",
  "new (class { #h = $H{fn:none inert}; area() { return this.#h.id; } })()",
  "new (class extends Sprite { area() { return super.area() + $N{fn:none inert this.image=H!}; } })($H)",
]);
define("Items", [
  "new (class { i = 0; [Symbol.iterator]() { return this; } next(): IteratorResult<H> { return this.i++ < 2 ? { value: $H{fn:none inert} } : { done: true, value: undefined }; } })()",
  "({ *[Symbol.iterator](): Gen { $Body{fn:Maybe gen} } })",
  `({ [Symbol.iterator](): Iterator<H> { let %i = 0; return {
     next: () => (%i++ < 2 ? { done: false, value: $H{fn:none inert} } : { done: true, value: undefined }) }; } })`,
]);

statements([
  `class %C { a = $H{fn:none inert}; b?: H; run(%h: H): H { $Body{fn:H this.a=H! this.b=Maybe! %h=H} } }
   const %o = new %C(); see(%o.run($H).id); $Next{%o.a=H! %o.b=Maybe!}`,
  `class %C { #a: H; constructor(%h: H) { this.#a = %h; $S{fn:void this.#a=H! %h=H} }
     get a(): H { $Body{fn:H this.#a=H!} } set a(%h: H) { tick(); $S{fn:void this.#a=H! %h=H} this.#a = %h; } }
   const %o = new %C($H); $Next{%o.a=H!}`,
  `class %C { constructor(public a: H, private readonly list: H[] = $List{fn:none inert}) { $S{fn:void this.a=H! this.list=List} }
     area(): number { return see(ids(this.list), this.a.id); } }
   const %o = new %C($H); $Next{%o=Shape %o.a=H!}`,
  `class %A { constructor(protected a: H) { $S{fn:void this.a=H!} } run(%h: H): H { $Body{fn:H this.a=H! %h=H} } }
   class %B extends %A { b = $H{fn:none inert this.a=H}; constructor(%h: H) { const %g = %h.next(); super(%g.mix(%h)); $S{fn:void this.b=H! %g=H} }
     override run(%h: H): H { const %r = super.run(%h); $Body{fn:H this.a=H! this.b=H! %r=H} } }
   const %o: %A = new %B($H); const %f: Op = (%h) => %o.run(%h); $Next{%f=Op}`,
  `abstract class %A { abstract build(): H; area(): number { return this.build().id; } }
   class %B extends %A { build(): H { $Body{fn:H} } } const %o: %A = new %B(); $Next{%o=Shape}`,
  `class %A { name = "base"; constructor() { tick(); } } class %B extends %A { a = make(); b = $H{fn:none inert}; }
   const %o: %A = new %B(); $S see(%o instanceof %B && %o.a.mix(%o.b).id);`,
  `class %C { a = make(); run = (%h: H): H => { $Body{fn:H this.a=H! %h=H} }; }
   const %f = new %C().run; $Next{%f=Op}`,
  `class %C { #a = make(); #step(): H { $Body{fn:H this.#a=H!} } static of(): %C { return new %C(); }
     static read(%o: %C): H { return #a in %o ? %o.#step() : make(); } } see(%C.read(%C.of()).id);`,
  `class %C { list = [make()]; *items(): Gen { $Body{fn:Maybe gen this.list=List!} } } const %g = new %C().items(); $Next{%g=Gen}`,
  `class %C { a = make(); async run(%h: H): Promise<H> { $Body{fn:H async this.a=H! %h=H} } } const %p = new %C().run($H); $Next{%p=Promise}`,
  `class %C<V> { items: V[] = []; put(%v: V): void { this.items = [%v, ...this.items.slice(0, 1)]; } }
   const %o = new %C<H>(); %o.put($H); $S %o.put($H); $Next{%o.items=List!}`,
  `interface %I { size(): number } class %C implements %I { constructor(private h: H) {} size() { return this.h.id; } }
   const %all: %I[] = [new %C($H), { size: () => 0 }]; $S see(%all[0].size());`,
  `class %C { accessor a: H = make(); @traced run(%h: H): H { $Body{fn:H this.a=H! %h=H} } }
   const %o = new %C(); see(%o.run($H).id); $Next{%o.a=H!}`,
  `const %C = class { ["a"]: H = $H{fn:none inert}; static { $S{fn:none} } }; see(%C.name); const %o = new %C(); $Next{%o.a=H!}`,
  `const %o = { held: $H, get a(): H { $Body{fn:H this.held=H!} }, set a(%h: H) { this.held = %h; } }; $Next{%o.a=H!}`,
  `const %o = { a: $H, run(%h: H): H { $Body{fn:H this.a=H! %h=H} } }; see(%o.run($H).id, %o.run.name); $Next{%o.a=H!}`,
  `class %E extends Error { constructor(public held: H[]) { super("thrown"); } }
   try { $S throw new %E($List); } catch (%e) { if (%e instanceof %E) see(ids(%e.held)); }`,
  `class %M extends Map<string, H> { extra = make(); override set(%k: string, %h: H): this { tick(); return super.set(%k, %h.next()); } }
   const %m: Map<string, H> = new %M().set($Key, $H); $Next{%m=Map}`,
  `class %E extends EventEmitter { item = make(); start(): void { this.on("e", () => see(this.item.id)); } }
   const %o = new %E(); %o.start(); $S{%o.item=H!} %o.emit("e");`,
  `class %A { held = make(); get a(): H { return flip() ? this.held : make(); } set a(%h: H) { this.held = %h; } }
   class %B extends %A { override get a(): H { $Body{fn:H this.held=H!} } override set a(%h: H) { super.a = %h.mix(super.a); } }
   interface %I { a: H } const %r: %I = new %B(); see(%r.a.id, ids(Object.values(%r)), ids(Object.values({ ...%r }))); %r.a = $H; $Next{%r.a=H!}`,
  `class %C { run(%h: H): H { $Body{fn:H %h=H} } }
   const %o = new %C(), %f = %o.run.bind(%o); $Next{%f=Op}`,
  `class %L extends Array<H> {} const %l = new %L(); %l.push($H); const %a: H[] = %l; $Next{%a=List}`,
]);

// The project's own types, through which countedness has to spread.
statements([
  'type %F = (n: string) => number; const %h = $H; const %all: %F[] = []; { const %g = %h.next(); %all.push(() => %g.id); } $S see(%all[0](""));',
  "class %A { name = 1; } class %B extends %A { constructor(public h: H) { super(); } } const %m = new Map<number, %A>([[1, new %B($H)]]); $S { const %o = %m.get(1); %m.clear(); see(%o instanceof %B && %o.h.id); }",
  "interface %I<V> { get(): V } function %f<V>(%v: V): %I<V> { return { get: () => %v }; } const %o = %f($H); $S see(%o.get().id);",
  "function %f<V extends { id: number }>(%v: V): () => number { return () => %v.id; } const %g = %f($H); $S see(%g());",
  "function* %g<V>(%all: Iterable<V>, %f: (v: V) => V): Generator<V> { for (const %v of %all) yield %f(%v); } see(ids(%g($List.slice(), $Op)));",
  "async function %f<V>(%make: () => V): Promise<V[]> { const %v = %make(); await undefined; return [%v, %make()]; } void %f(make).then((%l) => see(ids(%l)), caught);",
  'function %f<V, K extends keyof V>(%o: V, %k: K, %v: V[K]): V[K] { const %old = %o[%k]; %o[%k] = %v; return %old; } see(%f($Rec, "a", $H).id);',
  "type %R = Readonly<Partial<{ x: H; y: H[] }>>; const %o: %R = { x: $H, y: $List }; const %p: %R = { ...%o, x: undefined }; $S see(%o.x?.id, ids(%p.y ?? []));",
  'type %T = H | number | %T[]; const %t: %T = [1, [$H, [$H]]]; const %f = (%v: %T): number => (Array.isArray(%v) ? %v.map(%f).length : typeof %v === "number" ? 0 : see(%v.id)); $S %f(%t);',
  'const %o: object = { h: $H }; $S see("h" in %o && %o.h instanceof H && %o.h.id);',
  "const %Mixin = <B extends new (...args: any[]) => object>(%Base: B) => class extends %Base { extra = make(); }; const %o = new (%Mixin(Square))(); $Next{%o.extra=H!}",
  "class %C { a?: H; declare b: H; c!: H; constructor(%h: H) { this.b = %h; Object.assign(this, { c: %h.next() }); } } const %o = new %C($H); $Next{%o.a=Maybe! %o.b=H! %o.c=H!}",
  "const %k = Symbol(); const %o = { [%k]: $H, 1: $H }; $Next{%o[%k]=H! %o[1]=H!}",
  "const %o = { h: $H, toString() { return String(this.h.id); } }; see(`${%o}`);",
]);
