// Control flow and binding forms. Each loop ticks, so every program ends.
import { define, statements } from "./rule.ts";

statements(["see($N);"], { weight: 4 });
statements(
  [
    "{ $S }",
    "if ($B) { $S }",
    "if ($B) { $S } else { $S }",
    "try { $S } catch (%e) { caught(%e); $S }",
    "try { $S } finally { $S }",
    "for (const %h of $Items) { tick(); $S{loop %h=H} }",
    "for (let %i = 0; %i < 2; %i++) { tick(); $S{loop} }",
  ],
  { weight: 2.5 },
);
statements([
  "if ($B) see($N); else if ($B) $H; else see($N);",
  "while ($B && flip()) { tick(); $S{loop} }",
  "while (flip()) &H = $H;",
  "do { tick(); $S{loop} } while ($B && flip());",
  "for (;;) { if (flip()) break; $S{loop} }",
  "for (let %h = $H, %i = 0; %i < 2; %i++, %h = $H{%h=H!}) { tick(); $S{loop %h=H!} }",
  "for (let %h of $List) { tick(); $S{loop %h=H!} }",
  "for (&H of $Items) { tick(); $S{loop} }",
  "for (const %k in $Dict) { tick(); see(%k); $S{loop} }",
  "for (const [%k, %h] of $Map) { tick(); $S{loop %h=H} }",
  "for (const [%k, %h] of $Keyed.entries()) { tick(); $S{loop %k=H %h=H} }",
  "for (const [, %h] of $List.entries()) { tick(); $S{loop %h=H} }",
  "for (const [%k, %h] of Object.entries($Dict)) { tick(); $S{loop %h=H} }",
  "for (const { a: %h } of [$Rec, $Rec]) { tick(); $S{loop %h=H} }",
  "for (let %l: Link | undefined = $Link, %i = 0; %l && %i < 3; %l = %l.next, %i++) see(%l.item.id);",
  "for (let %h: Maybe; (%h = $Maybe); ) { tick(); see(%h.id); $S{loop} if (flip()) break; }",
  "%x: for (const %h of $List) { tick(); for (const %g of $Pair) { $S{%h=H %g=H} if ($B) continue %x; if ($B) break %x; } $S{%h=H} }",
  "%x: { const %h = $H; if ($B) break %x; $S{%h=H} }",
  "%x: try { $S if ($B) break %x; } finally { $S }",
  "switch (tick() % 3) { case 0: $S case 1: { $S break; } default: $S }",
  "switch ($H) { case $H: $S break; default: $S case $H: see($N); }",
  "try { $S } catch { $S }",
  "try { $S } catch (%e) { $S throw %e; }",
  "try { $S } catch (%e) { if (%e instanceof Failure) { const %f = %e; $S{%f.evidence=H!} } } finally { $S }",
  "try { $S throw new Failure($H); } catch (%e) { $S caught(%e); }",
  "try { throw $H; } catch (%e) { $S if (%e instanceof H) see(%e.id); }",
  "try { $S throw new Failure($H); } catch (%e) { try { $S } finally { caught(%e); } }",
  "for (let %i = 0; %i < 2; %i++) { try { tick(); $S{loop} } finally { $S{loop} } }",
  "for (const %h of $List) { tick(); switch (%h.id % 2) { case 0: const %g = $H; $S{%g=H} if ($B) continue; default: $S } }",
  "for (const [%a = $H, ...%r] of $Grid) { tick(); $S{loop %a=H %r=List} }",
  "for ($Rec.a of $Pair) { tick(); $S{loop} }",
  "{ using %u = guard($Key); $S }",
  "{ const %h = $H; using %u = { [Symbol.dispose]() { see(%h.id); } }; $S{%h=H} }",
  "const %fs: Fn[] = []; for (let %h = $H, %i = 0; %i < 2; %i++, %h = %h.next()) %fs.push(() => %h); $S for (const %f of %fs) see(%f(0).id);",
]);
statements(["if ($B) throw new Failure($H);", 'if ($B) throw new Error("thrown");', "if ($B) throw $H;"], {
  weight: 0.4,
});
statements(["if ($B) break;", "if ($B) continue;"], { when: "loop", weight: 8 });
// Outside a function, a `var` belongs to the module, which keeps its value.
statements(["for (var %h of $Pair) see(%h.id);", "var { a: %a } = $Rec; $Next{%a=H!}"], { when: "function" });
statements(["if ($B) return;"], { when: "returns:void", weight: 2 });
statements(["{ const %v = $H.bytes; $S see(%v[0]); }"], { when: "library" });

statements([
  "const %a = $H, %b = $H{%a=H}; $Next{%a=H %b=H}",
  "let %a: Maybe; $S{%a=Maybe!} see(identity<Maybe>(%a)?.id);",
  "let %a: Maybe = undefined; const %f = () => { %a = $H{arrow:void inert}; }; %f(); const %b: Maybe = %a; %f(); see(ids([%a, %b]));",
  "const %o: { v?: H } = {}; const %f = () => { %o.v = $H{arrow:void inert}; }; if (!%o.v) { %f(); const %a = %o.v; const %b: H = %o.v!; %f(); see(ids([%a, %b])); }",
  "let %a; %a = $H; $S see(%a.id); %a = $H; see(%a.id);",
  "const %l = []; %l.push($H); $S see(ids(%l));",
  "const { 0: %a = $H, length: %n } = $List; $Next{%a=H}",
  "const { part: %p } = $H; $Next{%p=Part}",
  "const [%a, %b] = $Pair; $Next{%a=H %b=H}",
  "let [, %a] = $Pair; $Next{%a=H!}",
  "const [%a = $H, ...%r] = $List; $Next{%a=H %r=List}",
  "const [%a = $H, %b = $H{%a=H}]: Iterable<H> = $Items; $Next{%a=H %b=H}",
  "const [[%a = $H] = $List] = $Grid; $Next{%a=H}",
  "const { a: %a, b: %b } = $Rec; $Next{%a=H %b=Maybe}",
  "let { b: %b = $H } = $Rec; $Next{%b=H!}",
  "const { k: %a = $H, ...%r } = $Dict; $Next{%a=H %r=Dict}",
  "const { [$Key]: %a = $H } = $Dict; $Next{%a=H}",
  "const { rec: { a: %a }, list: [%b = $H] } = $Nest; $Next{%a=H %b=H}",
  "const { value: %a } = $Box; $Next{%a=H}",
  "let %a = $H, %b = $H; [%a, %b] = [%b, %a]; $Next{%a=H! %b=H!}",
  "[&H, &H] = $Pair;",
  "[&H = $H, ...&List] = $List;",
  "[$Rec.a, $List[0]] = $Pair;",
  "({ a: &H, b: &H = $H } = $Rec);",
  "({ a: $Box.value } = $Rec);",
  "({ ...&Dict } = $Dict);",
  "&H = &H = $H;",
  "&H = $B ? $H : $H;",
  "&Maybe = $B ? undefined : $H;",
  "$B && see($N);",
  "$H.next(), $H;",
  "void $H;",
  "const %n = $H.id; $S see(%n * 2);",
  "const { id: %n, part: %p } = $H; see(%n % 2); $Next{%p=Part}",
  "const %v = $View; const %o = { x: %v[0] }; $S see(%o.x - 1);",
]);

statements(
  [
    "$Rec.a = $H;",
    "$Rec.b = $Maybe;",
    "$Dict[$Key] = $H;",
    "$Nest.rec = $Rec;",
    "$Nest.list = $List;",
    "$Box.value = $H;",
    "$Queue.add($H);",
    "$Link.item = $H;",
    "$Link.next = maybe($Link);",
    "$Link.children.push($Link);",
    "$Link.children.pop()?.draw();",
    "$Link.peers.set($Key, $Link);",
    "$Link.handler = $Action;",
    "$Link.handler?.();",
    "const %l = $Link; %l.next = %l; $Next{%l=Link}",
    "const %l = $Link; %l.handler = () => { $Body{arrow:void %l=Link} }; $Next{%l=Link}",
    "interface %Ring { item: H; ring: %Ring[] } const %r: %Ring = { item: $H, ring: [] }; %r.ring.push(%r); $Next{%r.ring[0].item=H!}",
  ],
  { weight: 0.8 },
);

statements([
  "function %f(%h: H): H { $Body{fn:H %h=H!} } $Next{%f=Op}",
  "$S{%f=Fn} function %f(%n: number): H { $Body{fn:H} } $Next{%f=Fn}",
  "const %f = (%h: H): H => { $Body{arrow:H %h=H} }; see(%f.name, %f.length); $Next{%f=Op}",
  "function %f(%n: number, %h: H = $H{fn:none inert}): H { $Body{fn:H %h=H!} } see(%f.length); $Next{%f=Fn}",
  "function %f(...%r: H[]): H { $Body{fn:H %r=List} } see(%f($H, $H).id); $Next{%f=Op}",
  "function %f({ a: %a, b: %b = $H{fn:none inert} }: Rec, [%c]: Pair): H { $Body{fn:H %a=H! %b=H %c=H} } see(%f($Rec, $Pair).id);",
  "function %f(%h: H): H; function %f(%h: H, %g: H): H; function %f(%h: H, %g?: H): H { see(arguments.length); $Body{fn:H %h=H %g=Maybe} } see(%f($H, $H).id);",
  "function %f(this: Rec): H { $Body{fn:H this.a=H!} } see(%f.call($Rec).id);",
  "const %h = $H; function %f(%n: number): number { return %n > 0 ? %g(%n - 1) : %h.id; } function %g(%n: number): number { return %f(%n); } const %a: Action = () => see(%f(2)); $Next{%a=Action}",
  "const %f = ([%a = make()]: Iterable<H>, { value: %b }: Box<H>): H => { $Body{arrow:H %a=H! %b=H} }; see(%f($Items, $Box).id);",
  "function %f(%h: H, %g: Fn = () => %h): H { $Body{fn:H %h=H %g=Fn} } $Next{%f=Op}",
  "function* %g(%h: H = make(), ...%r: H[]): Gen { $Body{fn:Maybe gen %h=H! %r=List} } const %a = flip() ? %g() : %g($H, $H); $Next{%a=Gen}",
  "const %f = async ({ a: %a }: Rec, %b: H = make()): Promise<H> => { $Body{arrow:H async %a=H %b=H!} }; const %p = %f($Rec); $Next{%p=Promise}",
  "const %f = () => see(%h.id); const %h = $H; $Next{%f=Action %h=H}",
  "enum %Mode { On, Off } const %t = { [%Mode.On]: $H, [%Mode.Off]: $H }; $Next{%t[%Mode.Off]=H!}",
]);

define("Gen", ["(function* (): Gen { $Body{fn:Maybe gen} })()"], { weight: 3 });
define("Gen", ["(function* (%h: H): Gen { yield %h; $Body{fn:Maybe gen %h=H!} })($H)"], { weight: 3 });
define("Maybe", [
  "$Gen.next().value",
  "$Gen.next($H).value",
  "$Gen.return($Maybe).value",
  "$Gen.throw(new Failure($H)).value",
]);
define("Maybe", ["(yield $H)", "(yield* $Gen)"], { when: "gen", weight: 6 });
statements(["yield $H;"], { when: "gen", weight: 30 });
statements(["yield* $List;", "yield* $Gen;", "see($H.mix((yield $H) ?? $H).id);"], { when: "gen", weight: 5 });
statements([
  "function* %g(%h: H): Gen { $Body{fn:Maybe gen %h=H} } const %a = %g($H); $Next{%a=Gen}",
  "const %r = $Gen.next(); $Next{%r.value=Maybe}",
]);

// Values that are overwritten while an expression is still using them.
statements([
  "let %a = $H; see(%a.mix((%a = $H)).id, %a.id); $Next{%a=H!}",
  "let %l = $List; %l[0] = ((%l = $List), $H); for (const %h of %l) { %l = []; see(%h.id); }",
  "let %f: Op = $Op; see(%f(((%f = $Op), $H)).id);",
  "let %r: Rec = { a: $H }; const { a: %a, b: %b = ((%r = $Rec), (%r.a = $H)) } = %r; $Next{%a=H %b=H}",
  "const %l = [$H, $H]; for (const %h of %l) { %l.length = 0; $S see(%h.id); }",
  "const %r: Rec = { a: $H }; see(last(%r.a, (%r.a = $H), %r.a.mix((%r.a = $H))).id);",
  "const %m = new Map([[$Key, $H]]); for (const [, %h] of %m) { %m.clear(); see(%h.id); }",
  "const %r: Rec = { a: $H }; const %f = (): H => { try { return %r.a; } finally { %r.a = make(); $S{arrow:H} } }; see(%f().id);",
  "let %f: Action = () => {}; { const %h = $H; %f = () => { %f = () => {}; see(%h.id); }; } %f();",
  "const %b = { box: new Box($H) }; see(%b.box.map((%h) => { %b.box = new Box(make()); return %h; }).value.id);",
  "function %f(%h: H): H { const %all: H[] = [%h, %h]; $Body{fn:H %all=List} } $Next{%f=Op}",
]);

// Values that nothing looks up, and so have no stamp or no header, around code that throws, jumps and suspends.
statements([
  "const %h = new H(); $S see(%h.id); $Next",
  "{ const %h = new H(), %g = new H(); $S see(%h.id); if ($B) { $S see(%g.id); } }",
  "for (let %i = 0; %i < 2; %i++) { const %h = new H(); try { $S{loop} see(%h.id); } catch (%e) { caught(%e); } }",
  "const %h = new H(); try { $S } finally { see(%h.id); }",
  "see(new H().id + $N + new H().id);",
  "const %h = new H(); const %a = %h.self(); $S see(%h.id); $Next{%a=H}",
  "const %a = $H.next().self().self().mix($H).self(); $Next{%a=H}",
  "const %a = new H().next().split()[0].next().self(); $Next{%a=H}",
  "const %l = $List; for (const %h of %l) see(%h.id); const %a = %l[0]; see(%a?.id, %l.length);",
  "const %g = $Gen; for (const %h of %g) { tick(); const %r = %g.next(); $S{loop %h=H %r.value=Maybe} }",
  "const %g = (function* (): Gen { try { return make(); } finally { yield make(); } })(); see(%g.next().value?.id, %g.next().value?.id);",
  "const %m = $Map, [%a = $H] = %m.values(), [%b] = %m.values(); %m.clear(); $Next{%a=H %b=Maybe}",
  "for (const [%k, ...%r] of $Keyed) { tick(); $S{loop %k=H %r=List} }",
  "const %s = $Set; $List.forEach(%s.add, %s); $Next{%s=Set}",
  "const %l = $List, %r = Array.from(%l, (%h) => { %l.length = 0; return %h.next().mix(%h); }); $Next{%r=List}",
]);

// Literals that are only read, and so have no header.
statements([
  "const %l = [$H, $H]; $S see(%l[0].id, %l.length); $Next see(%l[1].id);",
  "const %r = { a: new H(), b: $H }; $S if ($B) see(%r.a.id); else { const %h = %r.b; $S{%h=H} }",
  "let %a = $H; const %l = [%a, $B ? $H : %a, new H()]; %a = $H; $S{%a=H!} for (const %h of %l) { tick(); $S{loop %h=H} }",
  "const %l = [$H, $H], [%a, %b = $H] = %l; $Next{%a=H %b=H}",
  "const %r = { list: [$H], a: $H }; $S const { list: %l } = %r; $Next{%l=List}",
  "for (let %i = 0; %i < 2; %i++) { const %l = [new H(), $H]; $S{loop} &H = %l[%i]; }",
  "const { a: %a, b: %b = [$H] } = { a: $H, b: maybe($List) }; $Next{%b=List}",
]);
statements(["const %l = [new H(), $H]; $S see($H.weigh(%l)); const %a = $H.pick(%l); $Next{%a=H}"], {
  when: "library",
});
define("N", ["$H.weigh([$H, new H()])", "$H.weigh($List)"], { when: "library" });
define("H", ["$H.pick([$H, new H()])", "$H.pick([$H.next()]).next()"], { when: "library" });
