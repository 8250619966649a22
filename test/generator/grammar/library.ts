// The standard library's collections.
import { define, statements } from "./rule.ts";

const test = "(%h) => $B{arrow:none inert %h=H}";
const change = "(%h): H => { $Body{arrow:H %h=H} }";
const order = "(%a, %b) => %b.id - %a.id + 0 * $N{arrow:none inert %a=H}";

define("List", [
  "$List.map($Op)",
  "$List.map((%h) => $H{arrow:H inert %h=H})",
  `$List.filter(${test})`,
  "$List.slice($Index)",
  "$List.concat($Pair, $H)",
  "$List.splice($Index, 1)",
  "$List.splice(0, $Index, $H, $H)",
  "$List.reverse()",
  `$List.sort(${order})`,
  "$List.fill($H, $Index)",
  "$List.copyWithin(0, 1)",
  "$List.toReversed()",
  `$List.toSorted(${order})`,
  "$List.toSpliced(0, 1, $H)",
  "$List.with(0, $H)",
  "$List.slice(0, 2).flatMap((%h) => [%h, $H{arrow:H inert %h=H}])",
  "$List.reduce<H[]>((%r, %h) => [...%r, %h.next()], [])",
  "$Grid.slice(0, 2).flat().slice(0, 5)",
  "($Grid[0] ?? $List)",
  "Array.from($Items)",
  `Array.from($Items, ${change})`,
  "Array.from({ length: 2 }, () => $H{arrow:H inert})",
  "Array.of($H, $H)",
  "new Array<H>(2).fill($H)",
  "new Array<H>($H, $H)",
  "Object.values($Dict)",
  "Object.entries($Dict).map(([, %h]) => %h)",
  "[$Maybe, $Maybe].filter((%h) => %h !== undefined)",
]);
define("Grid", ["$List.map((%h) => [%h, $H{arrow:H inert}])", "[...$Keyed]", "Array.from($Set.entries())"]);
define("H", [
  "($List[$Index] ?? $H)",
  "$List.reduce((%a, %h) => %a.mix(%h), $H)",
  "$List.reduceRight((%a, %h): H => { $Body{arrow:H %a=H %h=H} }, $H)",
  "[$H, ...$List].reduce((%a, %h) => $H{arrow:H inert %a=H %h=H})",
  "Reflect.apply($Op, undefined, [$H])",
]);
define("Maybe", [
  "$List.pop()",
  "$List.shift()",
  "$List.at(-1)",
  `$List.find(${test})`,
  `$List.findLast(${test})`,
  "$Map.get($Key)",
  "$Keyed.get($H)",
  "$Set.values().next().value",
  "$Map.entries().next().value?.[1]",
  'Reflect.get($Rec, "b")',
]);
define("N", ["$List.indexOf($H)", `$List.findIndex(${test})`, "$List.push($H)", "$Set.size"], { weight: 0.5 });
define("B", [
  `$List.some(${test})`,
  `$List.every(${test})`,
  "$List.includes($H)",
  "$Set.has($H)",
  "$Set.delete($H)",
  "$Map.delete($Key)",
  "Array.isArray($Items)",
], { weight: 0.5 });
define("Map", [
  "$Map.set($Key, $H)",
  "new Map<string, H>([[$Key, $H], [$Key, $H]])",
  "new Map($Map)",
  "new Map(Object.entries($Dict))",
  "new Map($List.map((%h): [string, H] => [`k${%h.id % 2}`, %h.next()]))",
]);
define("Keyed", ["$Keyed.set($H, $H)", "new Map<H, H>([$Pair, $Pair])", "new Map($Keyed)"]);
define("Set", ["$Set.add($H)", "new Set($Items)", "new Set([$H, $H])"], { weight: 2 });
define("Dict", [
  "Object.fromEntries($Map)",
  "Object.assign($Dict, $Dict)",
  "Object.assign({} as Dict, $Dict, { j: $H })",
]);
define("Rec", [
  "identity<Rec>(Object.freeze({ a: $H }))",
  "identity<Rec>(Object.assign($Rec, { a: $H }))",
  "Object.seal($Rec)",
], { weight: 0.4 });

statements(
  [
    "$List.push($H);",
    "$List.push($H, ...$List.slice(0, 2));",
    "$List.unshift($H, $H);",
    "$List.pop();",
    "$List.shift();",
    "$List.splice($Index, 1, $H);",
    "$List[0] = $H;",
    "$List.length = 0;",
    "{ const %l = $List; %l[%l.length] = $H; if (%l.length > 1) %l.length--; }",
    "{ const %l = $List.slice(); delete %l[0]; %l[3] = $H; see(ids(%l)); }",
    "$List.forEach((%h) => { $Body{arrow:void %h=H} });",
    "$List.forEach($Op);",
    "$Grid.push($List);",
    "$Grid[0]?.push($H);",
    "$Map.set($Key, $H);",
    "$Map.delete($Key);",
    "$Map.clear();",
    "$Map.forEach((%h) => { $Body{arrow:void %h=H} });",
    "$Keyed.set($H, $H);",
    "$Keyed.delete($H);",
    "$Set.add($H);",
    "$Set.clear();",
    "$Set.forEach((%h) => { $Body{arrow:void %h=H} });",
    "delete $Dict[$Key];",
    'Reflect.set($Rec, "a", $H);',
    'Reflect.deleteProperty($Rec, "b");',
    'Object.defineProperty($Rec, "a", { value: $H });',
    "const %w = new WeakMap<Rec, H>(), %k = $Rec; %w.set(%k, $H); $S see(%w.get(%k)?.id); if ($B) %w.delete(%k);",
    "const %w = new WeakMap<H, number>(), %k = $H; %w.set(%k, 1); $S see(%w.get(%k));",
    "const %w = new WeakSet<H>(); %w.add($H); see(%w.has($H));",
    "const %i = $List[Symbol.iterator](); $S see(%i.next().value?.id);",
  ],
  { weight: 0.6 },
);

// Newer engines only.
if ("Iterator" in globalThis) {
  define("Items", [
    "$Gen.map($Op)",
    `$List.values().filter(${test}).take(2)`,
    "$Gen.drop(1)",
    "Iterator.from($Items)",
    "$Gen.flatMap((%h) => %h.split())",
  ]);
  define("List", [`$Set.values().map(${change}).toArray()`]);
  define("Maybe", [`$Gen.find(${test})`, "$Gen.reduce((%a, %h) => %a.mix(%h), $H)"]);
  statements(["$Gen.forEach($Op);", `see($Gen.some(${test}));`]);
}
if ("groupBy" in Map) {
  define("Grid", ["[...Map.groupBy($List, (%h) => %h.id % 2).values()]"]);
  define("List", ['(Object.groupBy($List, (%h) => (%h.id % 2 ? "odd" : "even")).odd ?? $List)']);
}
if ("union" in Set.prototype) {
  define("Set", [
    "$Set.union($Set)",
    "$Set.intersection($Set)",
    "$Set.difference($Set)",
    "$Set.symmetricDifference($Set)",
  ]);
}
