// Writes random programs that free by hand, and that share their objects in every way that migrate follows.
type Sort = "cell" | "list" | "box" | "map" | "reader" | "owner";
type Scope = { name: string; sort: Sort; isMutable: boolean }[];

/** `$sort` is an expression, `#sort` a variable, `=sort` one that can be assigned, and `{}` a block. */
const EXPRESSIONS: Record<Sort, string[]> = {
  cell: [
    ...Array(6).fill("new Cell()"),
    ...Array(3).fill("#cell.next()"),
    "#cell",
    "#box.cell",
    "#owner.cell",
    "#reader()",
    "(#list[0] ?? new Cell())",
    "(#list.pop() ?? new Cell())",
    "(#map.get(1) ?? new Cell())",
    "(coin() ? $cell : $cell)",
    "same($cell)",
    "step($cell)",
    "power($cell, 2)",
    "dig($cell, 2)",
    "new Wrapper($cell).open()",
    "stepMaybe($cell)",
    "(#list.shift() ?? new Cell())",
    "tidy(() => $cell.next())",
    "keep($cell)",
    "keep(coin() ? #cell : new Cell())",
    "tidy(() => { {} return $cell; })",
    "#list.reduce((sum, each) => (coin() ? each : sum.next()), $cell)",
  ],
  list: [
    "[$cell, $cell]",
    "[1, 2].map(() => $cell)",
    "Array.from({ length: 2 }, () => $cell)",
    "#list.map((each) => (coin() ? each : $cell))",
    "some().map(() => $cell)",
    "some().map(() => new Cell())",
    "#list.flatMap((each) => [each.next(), $cell])",
    "[...stream($cell)]",
    "[...#list, $cell]",
    "#list.filter(() => coin())",
    "[...#map.values()]",
    "Object.values(#box)",
  ],
  box: ["{ cell: $cell }", "{ ...#box }", "#box", "tidy(() => ({ cell: $cell }))"],
  map: ["new Map()", "new Map()", "new Map([[1, $cell]])", "new Map(#list.entries())"],
  reader: ["() => $cell"],
  owner: ["new Owner($cell)", "new Wrapper($cell)"],
};
const STATEMENTS = [
  ...Array(4).fill("#cell.read();"),
  "$cell.read();",
  "=cell = $cell;",
  "#box.cell = $cell;",
  "#list.push($cell);",
  "#map.set(1, $cell);",
  "#owner.replace($cell);",
  "({ cell: =cell } = #box);",
  "#list.reverse();",
  "{ const key = coin() ? 1 : 2, old = #map.get(key); old?.free(); {} #map.delete(coin() ? key : 1); }",
  "{ const key = coin() ? 1 : 2; #map.get(key)?.free(); #map.set(key, $cell); }",
  "{ const key = coin() ? 1 : 2, old = #map.get(key); #map.delete(key); if (old) #map.set(3, old); #map.delete(key); old?.free(); }",
  "{ const map = new Map(); for (const i of some().keys()) { map.set(i % 3, $cell); for (const [key, each] of map) if (coin()) { each.free(); {} map.delete(key); } } }",
  "{ #map.forEach((each) => each.free()); #map.clear(); }",
  "{ dispose(#list); #list.length = 0; }",
  "for (const _ of some()) { #list.push($cell); if (coin()) #list.shift()?.free(); }",
  "{ const [best] = #list.filter(() => coin()); for (const each of #list.slice()) if (each !== best) each.free(); best?.read(); {} }",
  "{ const all = some().map(() => ({ cell: $cell })), best = all[1]; for (const each of all) if (each !== best) { each.cell.read(); each.cell.free(); } best?.cell.read(); {} }",
  "{ const next = coin() ? $cell : undefined; if (next) #box.cell.free(); #box.cell = next ?? #box.cell; }",
  "{ const next = $cell; if (coin()) { #box.cell.free(); #box.cell = next; } else next.free(); }",
  "{ const [first] = stream($cell); first.read(); first.free(); }",
  "{ const root = new Tree($cell, [new Tree($cell, [])]); root.read(); {} root.close(); }",
  "#list.forEach((each) => { each.read(); {} });",
  "{ const [first, second] = #list.map((each) => (coin() ? each.next() : #cell)); first?.free(); $cell.read(); second?.read(); }",
  "shared = $cell;",
  "if (#cell.isFreed) count();",
  "count();",
  "mayThrow();",
  "if (coin()) { {} }",
  "if (coin()) { {} } else { {} }",
  "for (let i = 0; i < 2; i++) { {} if (coin()) break; {} }",
  "for (const each of #list.slice()) { each.read(); {} }",
  "try { {} mayThrow(); {} } catch { {} }",
  "try { {} mayThrow(); } finally { {} }",
  "tidy(() => { {} });",
  "for (const each of stream($cell)) { each.read(); {} if (coin()) each.free(); if (coin()) break; }",
  "for (const each of lend()) { #list.push(coin() ? each : each.next()); if (coin()) continue; {} }",
  "for (const [i, each] of #list.entries()) if (i < 2) each.read();",
];
/** These can only stand in the function itself, and not in a callback. */
const WAITS = [
  "await forward($cell);",
  "await pause();",
  "await pause();",
  "await failing($cell).catch(() => { {} });",
  "await Promise.allSettled([later($cell), swap(#box), failing($cell), swap(#box)]);",
  "await Promise.allSettled(#list.map(async (each) => { const own = each.next(); await pause(); {} own.free(); }));",
  "void forward($cell).catch(() => 0);",
  "for await (const each of feed()) { each.read(); {} if (coin()) break; }",
];
const FREES: Record<Sort, string[]> = {
  cell: ["@.free();", "@.free();", "dispose(@);", "if (coin()) @.free();", "if (@ !== #cell) @.free();", "finish(@);"],
  list: [
    "dispose(@);",
    "@.forEach((each) => each.free());",
    "for (const each of @) each.free();",
    "@[1]?.free();",
    "for (const each of @) { each.read(); each.free(); }",
    "@.forEach((each) => { each.next(); each.free(); });",
  ],
  box: ["dispose(@);", "@.cell.free();"],
  map: ["@.forEach((each) => each.free());", "for (const [, each] of @) each.free();"],
  reader: ["@().free();"],
  owner: ["@.close();"],
};
const PRELUDE = `import { Cell, coin, count, dispose, keep, mayThrow, pause, some, tidy } from "cells";
let shared: Cell | undefined;
const same = (cell: Cell) => cell;
function step(cell: Cell) { const next = cell.next(); cell.free(); return next; }
function stepMaybe(cell: Cell) { if (coin()) return cell; const next = cell.next(); cell.free(); return next; }
async function failing(cell: Cell) { const own = cell.next(); await pause(); mayThrow(); own.free(); }
async function swap(box: { cell: Cell }) { const old = box.cell, own = new Cell(); box.cell = own; await pause(); box.cell = old; own.free(); }
class Tree {
  constructor(public cell: Cell, public children: Tree[]) {}
  read() { this.cell.read(); for (const child of this.children) child.read(); }
  close() { this.cell.free(); for (const child of this.children) child.close(); }
}
function finish(cell: Cell) { cell.read(); cell.free(); }
function* stream(first: Cell) {
  const second = first.next();
  try { yield first; yield second; } finally { second.free(); }
}
function* lend() { for (let i = 0; i < 2; i++) { const cell = new Cell(); yield cell; cell.free(); } }
async function* feed() { for (let i = 0; i < 2; i++) { const cell = new Cell(); yield cell; cell.free(); } }
async function later(cell: Cell) { await null; cell.read(); }
const forward = (cell: Cell) => later(cell);
class Owner {
  constructor(public cell: Cell) {}
  replace(cell: Cell) { this.cell.free(); this.cell = cell; }
  close() { this.cell.free(); }
}
class Wrapper extends Owner {
  extra = new Cell();
  constructor(cell: Cell) { super(coin() ? cell : cell.next()); }
  open() { return coin() ? this.extra : this.cell; }
  close() { this.extra.free(); super.close(); }
}
function power(cell: Cell, n: number): Cell { if (n === 0) return cell.next(); const rest = power(cell, n - 1), next = rest.next(); rest.free(); return next; }
function dig(cell: Cell, n: number): Cell { if (n === 0) return cell; const rest = dig(cell, n - 1), next = rest.next(); if (coin()) rest.free(); return next; }
`;

export function program(seed: number): string {
  let [state, names] = [seed * 104729, 0];
  const isTyped = seed % 2 === 0;
  const below = (limit: number) => (state = (state * 48271) % 2147483647) % limit;
  const pick = <T>(options: T[]) => options[below(options.length)];

  /** Fills in one of the templates whose variables are in scope. */
  function expand(templates: string[], scope: Scope, depth: number): string {
    const variables = (mark: string, sort: string) =>
      scope.filter((each) => each.sort === sort && (mark === "#" || each.isMutable));
    const fitting = templates.filter((template) =>
      [...template.matchAll(/([#=])(\w+)/g)].every(([, mark, sort]) => variables(mark, sort).length > 0),
    );
    const shallow = fitting.filter((template) => !/\$|\{\}/.test(template));
    return pick(depth > 2 && shallow.length > 0 ? shallow : fitting).replaceAll(
      /([$#=])(\w+)|\{\}/g,
      (_, mark, sort: Sort) => {
        if (!mark) return block(scope, depth + 1);
        return mark === "$" ? expand(EXPRESSIONS[sort], scope, depth + 1) : pick(variables(mark, sort)).name;
      },
    );
  }

  function block(outer: Scope, depth: number): string {
    const scope = [...outer];
    const unfreed: Scope = [];
    const lines: string[] = [];
    const free = () => {
      const [variable] = unfreed.splice(below(unfreed.length), 1);
      lines.push(expand(FREES[variable.sort], scope, depth).replaceAll("@", variable.name));
      if (below(8) > 0) scope.splice(scope.indexOf(variable), 1);
    };
    for (let left = below(depth === 0 ? 6 : 3) + (depth === 0 ? 4 : 0); left > 0; left--) {
      if (below(2) === 0) {
        const sort = pick<Sort>(["cell", "cell", "cell", "cell", "list", "box", "map", "reader", "owner"]);
        const variable = { name: `v${names++}`, sort, isMutable: below(3) === 0 };
        lines.push(
          `${variable.isMutable ? "let" : "const"} ${variable.name}${isTyped ? "" : ": any"} = ${expand(EXPRESSIONS[sort], scope, depth + 1)};`,
        );
        scope.push(variable);
        unfreed.push(variable);
      } else lines.push(expand(depth === 0 ? [...STATEMENTS, ...WAITS] : STATEMENTS, scope, depth));
      if (unfreed.length > 0 && below(3) === 0) free();
    }
    while (unfreed.length > 0) free();
    return lines.join("\n");
  }

  return `${isTyped ? PRELUDE : PRELUDE.replaceAll(": Cell", ": any")}export async function main() {\n${block([], 0)}\nnew Cell().read();\nawait null;\n}\n`;
}
