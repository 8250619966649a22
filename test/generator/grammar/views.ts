// Typed arrays on a handle's memory, and other values that are valid only while their owner lives.
import { define, statements } from "./rule.ts";

define("View", [
  '$H["bytes"]',
  "$View.subarray(0)",
  "$View.slice()",
  "$View.reverse()",
  "Uint8Array.from($View)",
  "((%v: Uint8Array) => new Uint8Array(%v.buffer, %v.byteOffset, 2))($View)",
  "((%v: Uint8Array) => Buffer.from(%v.buffer, %v.byteOffset, 2))($View)",
  "($Maybe?.bytes ?? $View)",
  "($List.map((%h) => %h.bytes)[0] ?? $View)",
  "(({ bytes }: H) => bytes)($H)",
]);
define("Part", ['$H["part"]', "($Maybe?.part ?? $Part)"]);
define("N", ["$View[0]", "$View.reduce((%a, %b) => %a + %b, 0)"], { weight: 0.5 });

statements(
  [
    "const { bytes: %v } = $H; $Next{%v=View}",
    'const %k = flip() ? "bytes" : "part", %v = $H[%k]; $S see(%v instanceof Uint8Array ? %v[0] : %v.id);',
    "const %v = $View, %d = new DataView(%v.buffer, %v.byteOffset, 2); $S see(%d.getUint8(0));",
    "const { buffer: %b, byteOffset: %n } = $View; $S see(new Uint8Array(%b, %n, 1)[0]);",
    "for (const %b of $View) { tick(); see(%b); $S{loop} }",
    "const %i = $View.values(); $S see(%i.next().value);",
    "const %c = new Uint8Array(2); %c.set($View); see(%c[0]);",
    "const %h = $H, %f = %h.next.bind(%h); $S see(%f().id);",
    "const %h = $H, { mix: %f } = %h; $S see(%f.call(%h, $H).id);",
  ],
  { weight: 0.5 },
);

define("Twig", ["$H.twigs()[0]", "$H.twigs($H)[1]", "$Twig.next()", "$Twig.self()", "$Twig.children[1]"], {
  when: "library !loose",
});
statements(
  [
    "const %t = $Twig; $S see(%t.id, %t.self().next().id);",
    "for (const %t of $H.twigs($H)) { $S{loop} see(%t.id); }",
    "const %f = (%t: Twig, %n: number): number => { for (const %c of %t.children) if (%n > 0) %f(%c, %n - 1); return %t.id; }; $S see(%f($Twig, 1));",
    "let %k: Twig | undefined; const %f = (%t: Twig, %u: Twig) => { %k = %u; see(%t.id); }; { const %w = $Twig; %f(%w, flip() ? %w : %w.next()); } $S see(%k?.id);",
  ],
  { when: "library !loose", weight: 0.7 },
);
statements([
  "const %f = (%g: H, %a: Action) => { %a(); see(%g.id); }; { const %h = new H(); %f(%h, $Action); see(%h.id); }",
]);
