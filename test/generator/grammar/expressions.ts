// Operators, literals and calls.
import { define } from "./rule.ts";

define("N", ["1", "tick()", "$List.length", "$Shape.area()", "$Part.id", "($Maybe?.id ?? 0)"]);
define("N", ["$H.id"], { weight: 8 });
define("N", [
  "($N + $N)",
  "(-$H.id)",
  "`${$H.id}:${$N}`.length",
  "$Fn.length",
  "$Op.name.length",
  "Object.keys($Rec).length",
  "Reflect.ownKeys($List).length",
  "JSON.stringify($Nest).length",
  "(typeof $H).length",
]);
define("N", ["$H.bytes[0]"], { when: "library" });

define("B", ["flip()"], { weight: 10 });
define("B", [
  "($H === $H)",
  "($Maybe !== $Maybe)",
  // TypeScript could read a `<` as the start of type arguments.
  "($N <= $N)",
  "($B && $B)",
  "($B || $B)",
  "(!$B)",
  "(!maybe($H))",
  "(maybe($H) instanceof H)",
  '("k" in $Dict)',
  "(delete $Rec.b)",
  "(delete $Dict[$Key])",
]);

define("Key", ['"k"', '"j"', '(flip() ? "k" : "j")', "`k${$H.id % 2}`"]);
define("Index", ["0", "1", "($N & 1)"]);

define("H", ["new H()", "$H.next()", "$H.mix($H)"], { weight: 4 });
define("H", ["$Fn($N)", "$Op($H)", "$Rec.a", "($Maybe ?? $H)"], { weight: 3 });
define("H", [
  "$H.self()",
  "$H.absorb($H)",
  "$H.visit($Fn)",
  '$H["next"]()',
  "$H!",
  "(<H>$H)",
  "($Maybe || $H)",
  "(&Maybe ??= $H)",
  "(&Maybe ||= $H)",
  "(&H &&= $H)",
  "($Rec.a = $H)",
  "($Rec.b ??= $H)",
  "($Dict[$Key] ??= $H)",
  "($List[0] = $H)",
  '$Rec["a"]',
  "$Pair[0]",
  "$Nest.rec.a",
  "$Link.item",
  "$Box.value",
  "$Box.swap($H)",
  "($Box.value = $H)",
  "last($H, $H)",
  "last(...$List)",
  "last($H, ...$Items, $H)",
  "tag`a${$H}b${$H}`",
  "apply($Op, $H)",
  "$Op.call(undefined, $H)",
  "$Op.apply(undefined, [$H])",
  "create(H)",
]);

define("Maybe", ["maybe($H)"], { weight: 4 });
define("Maybe", [
  "($B ? $H : undefined)",
  "$Maybe?.next()",
  "$Maybe?.mix($H).next()",
  "maybe($Rec)?.a",
  "maybe($List)?.[$Index]",
  "maybe($Op)?.($H)",
  "maybe($Box)?.swap($H)",
  "maybe($List)?.pop()",
  "(maybe($H) && $H)",
  "$Rec.b",
  "$Link.next?.item",
  "$Queue.take()",
]);

define("Pair", ["identity<Pair>([$H, $H])"], { weight: 2 });
define("List", ["[$H, $H, $H]", "([] as H[])", "[...$Items]", "[$H, ...$List, ...$Pair]", "$Nest.list"], { weight: 2 });
define("Grid", ["[$List, $List]", "[...$Grid, $List]"]);
define("Rec", [
  "({ a: $H, b: $H } as Rec)",
  "({ ...$Rec })",
  "({ ...$Rec, a: $H } as Rec)",
  "({ b: $H, ...$Rec } as Rec)",
  "({ ...maybe($Rec), a: $H } as Rec)",
  '({ ["a"]: $H } as Rec)',
  "((a: H): Rec => ({ a }))($H)",
  "$Nest.rec",
]);
define("Dict", ["({} as Dict)", "({ [String($Key)]: $H, [$Key]: $H } as Dict)", "({ ...$Dict, ...$Dict })"]);
define("Either", ['identity<Either>({ kind: "none", reason: $Key })']);
define("Box", ["$Box.map($Op)"]);
define("Queue", ["$Queue.add($H)"], { weight: 3 });
define("Items", ["$Set", "$Gen", "$Queue", "$Pair", "$Map.values()", "$Keyed.keys()", "$List.values()", "$Set.keys()"]);
define("Link", ["$Link.adopt($Link)", "$Link.listen()", "($Link.next ?? $Link)", "($Link.next = $Link)"]);

define("Fn", ["((%n: number): H => { $Body{arrow:H} })", "(function (%n: number): H { $Body{fn:H} })"], { weight: 2 });
define("Fn", [
  "identity<Fn>(make)",
  "identity<Fn>($Op.bind(undefined, $H))",
  "((%h: H) => (%n: number) => %h)($H)",
  "(function %f(%n: number): H { const %h = make(); return %n > 0 && %n < 3 ? %f(%n - 1).mix(%h) : %h; })",
]);
define("Op", ["((%h: H): H => { $Body{arrow:H %h=H!} })", "(function (%h: H): H { $Body{fn:H %h=H!} })"], {
  weight: 2,
});
define("Op", ["identity<Op>(identity)", "((%b: Box<H>) => %b.swap.bind(%b))($Box)"]);
define("Action", ["(() => { $Body{arrow:void} })"], { weight: 4 });
define("Action", [
  "(function () { $Body{fn:void} })",
  "identity<Action>(() => $H{arrow:H inert})",
  "identity<Action>(async () => { $Body{arrow:void async} })",
  "((%l: Link) => %l.draw.bind(%l))($Link)",
  "($Link.handler ?? $Action)",
]);
