// The types that programs use, and the rules that hold for every one of them.
import { define, statements as defineStatements } from "./rule.ts";

interface Sort {
  type: string;
  /** The simplest expression. */
  base: string;
  /** A statement that touches every handle in `@`. */
  observe: string;
  /** Using one can run generated code. */
  active?: boolean;
  /** It can be awaited. Closures do not see reassignable ones, so no promise waits for itself. */
  waits?: boolean;
  weight?: number;
  /** The trait that a program needs for statements about one. */
  when?: string;
}

const settled = ".then((%h) => see(%h.id), caught);";

export const sorts: Record<string, Sort> = {
  H: { type: "H", base: "make()", observe: "see(@.id);", weight: 6 },
  Maybe: { type: "Maybe", base: "none()", observe: "see(@?.id);", weight: 2 },
  Point: { type: "Point", base: "({ x: $N })", observe: "see(@.x);" },
  Points: { type: "Point[]", base: "[$Point]", observe: "see(@.map((%p) => %p.x).join());", weight: 0.5 },
  Part: { type: "Part", base: "$H.part", observe: "see(@.id);", weight: 0.4 },
  View: { type: "Uint8Array", base: "$H.bytes", observe: "see(@[0]);" },
  List: { type: "H[]", base: "[$H]", observe: "see(ids(@));", weight: 3 },
  Pair: { type: "Pair", base: "$H.split()", observe: "see(ids(@));", weight: 0.5 },
  Grid: { type: "H[][]", base: "[$List]", observe: "see(@.map(ids).join());", weight: 0.5 },
  Rec: { type: "Rec", base: "identity<Rec>({ a: $H })", observe: "see(ids(Object.values(@)));", weight: 2 },
  Dict: { type: "Dict", base: "({ k: $H } as Dict)", observe: "see(ids(Object.values(@)));" },
  Nest: { type: "Nest", base: "({ rec: $Rec, list: $List })", observe: "see(@.rec.a.id);", weight: 0.5 },
  Either: {
    type: "Either",
    base: 'identity<Either>({ kind: "some", value: $H })',
    observe: '{ const %e = @; see(%e.kind === "some" ? %e.value.id : %e.reason); }',
    weight: 0.3,
  },
  Map: { type: "Map<string, H>", base: "new Map<string, H>()", observe: "see(ids(@.values()));" },
  Keyed: { type: "Map<H, H>", base: "new Map<H, H>()", observe: "see(ids([...@].flat()));", weight: 0.5 },
  Set: { type: "Set<H>", base: "new Set<H>()", observe: "see(ids(@));" },
  Box: { type: "Box<H>", base: "new Box<H>($H)", observe: "see(@.value.id);" },
  Queue: { type: "Queue<H>", base: "new Queue<H>()", observe: "see(ids(@));", weight: 0.5 },
  Items: { type: "Iterable<H>", base: "$List", observe: "see(ids(@));", active: true, weight: 0.7 },
  Shape: { type: "Shape", base: "new Sprite($H)", observe: "see(@.area());", active: true },
  Link: { type: "Link", base: "new Link($H)", observe: "@.draw();", active: true, weight: 2 },
  Fn: { type: "Fn", base: "((%n: number) => $H{arrow:H inert})", observe: "see(@(0).id);", active: true, weight: 2 },
  Op: { type: "Op", base: "((%h: H) => $H{arrow:H inert %h=H})", observe: "see(@($H).id);", active: true },
  Sink: {
    type: "Sink",
    base: "((%h: H) => void see(%h.id))",
    observe: "@($H);",
    active: true,
    weight: 0.5,
  },
  Action: {
    type: "Action",
    base: "(() => void see($N{arrow:void inert}))",
    observe: "@();",
    active: true,
    weight: 1.5,
  },
  Gen: { type: "Gen", base: "count(2)", observe: "see(@.next().value?.id);", active: true, weight: 1.5 },
  Promise: { type: "Promise<H>", base: "load(1)", observe: `void @${settled}`, active: true, waits: true, weight: 2 },
  Thenable: {
    type: "PromiseLike<H>",
    base: "(new Ready($H) as unknown as PromiseLike<H>)",
    observe: `void Promise.resolve(@)${settled}`,
    active: true,
    waits: true,
    weight: 0.6,
    when: "foreign",
  },
  Task: {
    type: "Task",
    base: "(async (%h: H) => $H{arrow:H async inert %h=H})",
    observe: `void @($H)${settled}`,
    active: true,
    waits: true,
  },
  Stream: {
    type: "Stream",
    base: "stream(2)",
    observe: "void @.next().then((%r) => see(%r.value?.id), caught);",
    active: true,
    waits: true,
  },
};

define("End", [""], { when: "tail:void" });
for (const [name, { type, base, observe, waits, weight = 1, when }] of Object.entries(sorts)) {
  const statements: typeof defineStatements = (templates, options) =>
    defineStatements(templates, { ...options, when: [when, options?.when].filter(Boolean).join(" ") });
  const fill = (templates: string[]): string[] =>
    templates.map((text) => text.replaceAll("$T", () => `$${name}`).replaceAll(/(?<=[&=:])T\b/g, name));
  const seen = (value: string): string => observe.replace("@", () => value);

  define(name, [base], { weight: 2 });
  define(
    name,
    fill([
      "($B ? $T : $T)",
      "(see($N), $T)",
      "(&T = $T)",
      "identity($T)",
      "second($H, $T)",
      `($T as ${type})`,
      `($T satisfies ${type})`,
      "(maybe($T) ?? $T)",
      "[$T, $T][1]",
      "({ v: $T }).v",
      "new Box($T).value",
      `((): ${type} => { $Body{arrow:T} })()`,
      `(function (%p: ${type}): ${type} { $Body{fn:T %p=T!} })($T)`,
    ]),
    { weight: name === "H" ? 0.8 : 0.15 },
  );
  if (name !== "Promise" && name !== "Thenable") define(name, fill(["(await $T)"]), { when: "async", weight: 0.3 });
  define(name, fill(["($T as any)", `(opaque($T) as ${type})`]), { when: "loose", weight: name === "H" ? 3 : 0.6 });
  define(name, fill(["pass($T)", "hold($T)()", "new Shelf($T).value", "callNow(() => $T{arrow:T inert})"]), {
    when: "foreign",
    weight: name === "H" ? 1 : 0.2,
  });

  // Helpers that plain data and handles share. A plain value's holders get headers from them that nothing counts.
  const sharing = /^(H|Point)$/.test(name) ? 0.5 : 0.03;
  define(
    name,
    fill(["times(2, () => $T{arrow:T inert})[1]", "cell($T).get()", "lend($T, (%l) => %l)[0]", "[...repeat($T)][1]"]),
    { weight: sharing },
  );
  define(name, fill(["(await later($T))[0]"]), { when: "async", weight: sharing });
  if (!waits)
    statements(
      fill([
        `const %c = cell<${type}>($T); $S %c.set($T); $S ${seen("%c.get()")}`,
        `const %s = new Stack<${type}>(); %s.put($T); const %l = %s.all(); $S %s.put($T); %s.each(() => $H{arrow:H inert}); $Next{%l[0]=T}`,
        `const %s = new Stack<${type}>(); %s.put($T); $S const %a = %s.top(); $Next{%a=T}`,
        `let %o: { image: H; list?: (${type})[] } = { image: $H }; fill(%o, $T); const %l = %o.list!; %o = { image: $H }; $S %l.push($T); $Next{%l[1]=T}`,
        `let %l: (${type})[] = []; lend<${type}, void>($T, (%k, %h) => { %l = %k; see(%h.id); }); %l.push($T); $Next{%l[1]=T}`,
        `const %g = lend<${type}, Generator<${type}>>($T, (%k) => repeat(%k[0])); $S for (const %a of %g) { ${seen("%a")} }`,
        "twice(() => $T{arrow:T inert});",
      ]),
      { weight: sharing },
    );

  define("End", fill(["return $T;"]), { when: `tail:${name}` });
  statements(fill(["if ($B) return $T;"]), { when: `returns:${name}`, weight: 5 });
  // Looking at a variable after the statements that follow it is what shows an early free.
  const declarations = fill([
    `const %a = $T; $Next{%a=T}`,
    `let %a: ${type} = $T; $Next{%a=T!}`,
    `const %a: ${type} = $T; $S{%a=T} ${seen("%a")} $Next{%a=T}`,
    `let %a: ${type} = $T; $S{%a=T!} ${seen("%a")} $Next{%a=T!}`,
  ]);
  statements(declarations, { weight: weight * 0.25 });
  define("Start", declarations, { weight, when });
  statements(fill(["&T = $T;"]), { weight: 2 });
  statements(fill([seen("$T")]), { weight: weight * 0.5 });
  statements(
    fill([
      "$T;",
      `let %a: ${type}; if ($B) %a = $T; else { $S %a = $T; } $Next{%a=T!}`,
      `const %o: { v: ${type} } = { v: $T }; $Next{%o.v=T!}`,
      `const %l: (${type})[] = [$T]; $Next{%l[0]=T!}`,
      `function %f<V>(%v: V, %w: V): V { const %k = [%v]; $S{fn:none} return flip() ? %k[0] : %w; }
       const %a = %f<${type}>($T, $T); $Next{%a=T}`,
    ]),
    { weight: weight * 0.05 },
  );
  statements(fill([`var %a: ${type} = $T; $Next{%a=T!}`]), { when: "function", weight: weight * 0.05 });
  statements(
    fill([
      `const %u: unknown = $T; $S const %a = %u as ${type}; $Next{%a=T}`,
      `const %u: object = { v: $T }; $S const %a = (%u as { v: ${type} }).v; $Next{%a=T}`,
      "const %o: any = {}; %o.v = $T; $Next{%o.v=T!}",
      "let %a: any = 0; %a = $T; $Next{%a=T!}",
    ]),
    { when: "loose", weight: weight * 0.15 },
  );
  statements(
    fill([
      "keep($T);",
      "const %a = $T; keep(%a); $S{%a=T} review(); $Next{%a=T}",
      `const %g = hold($T); $S ${seen("%g()")}`,
      `const %g = hold($T); setTimeout(() => { const %a = %g(); $S{arrow:void %a=T} ${seen("%a").replaceAll(/\$\w+/g, "$&{arrow:void}")} }, 2);`,
      "const %s = new Shelf($T); %s.value = $T; keep(%s); $Next{%s.value=T!}",
      "callLater(() => $T{arrow:T inert});",
    ]),
    { when: "foreign", weight: weight * 0.15 },
  );
  if (!waits) statements(fill([`const %b = new Box<${type}>($T); $Next{%b.value=T!}`]), { weight: weight * 0.05 });
}
