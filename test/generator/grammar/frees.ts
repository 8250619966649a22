// Frees in the source. The library prints each one, and lets a program go on using what it has freed itself.
import { define, statements } from "./rule.ts";

const when = "frees";
statements(["$H.free();", "const %h = $H; try { $S{%h=H} } finally { %h.free(); } $Next{%h=H}"], { when, weight: 10 });
statements(
  [
    "$Maybe?.free();",
    '$H["free"]();',
    "$H[Symbol.dispose]();",
    "$Rec.a.free();",
    "$Link.item.free();",
    "$List.pop()?.free();",
    "see($H.isFreed());",
    "const %h = $H; if (!%h.isFreed()) %h.free(); $Next{%h=H}",
    "const %h = new H(); $S if ($B) %h.free();",
    "const %h = new H(); see(%h.id); %h.free(); $S see(%h.isFreed());",
    "let %h = $H; for (let %i = 0; %i < 2; %i++) { const %g = %h.next(); %h.free(); %h = %g; $S{loop %h=H!} } $Next{%h=H!}",
    "{ using %h = $H; $S{%h=H} }",
    "{ using %h = $Maybe, %g = new H(); $S{%h=Maybe} }",
    "for (using %h of $List) { tick(); $S{loop %h=H} }",
    "$List.forEach((%h) => %h.free());",
    "for (const %h of $Items) { tick(); %h.free(); }",
    "const %m = $Map; for (const %h of %m.values()) %h.free(); %m.clear();",
    "const %h = $H; %h.free.call(%h); $Next{%h=H}",
    "const %h = $H; setTimeout(%h.free.bind(%h), 1); $Next{%h=H}",
    "const %h = $H; void $Promise.finally(() => %h.free()).catch(caught); $Next{%h=H}",
    "class %C { a = $H{fn:none inert}; [Symbol.dispose]() { this.a.free(); } } { using %o = new %C(); $S{%o.a=H!} }",
  ],
  { when, weight: 2 },
);
statements(["{ await using %h = $H; $S{%h=H} }"], { when: "frees async", weight: 2 });
define("B", ["$H.isFreed()"], { when, weight: 3 });
define("Sink", ["((%h: H) => %h.free())"], { when, weight: 3 });
define("Op", ["((%h: H): H => { const %r = %h.next(); %h.free(); return %r; })"], { when, weight: 2 });

// The library frees these on the program's behalf, so only its notes can tell.
statements(["dispose($List);", "dispose($Dict);", "tidy(() => { $Body{arrow:void} });"], {
  when: "frees asks",
  weight: 3,
});
define("H", ["tidy((): H => { $Body{arrow:H} })"], { when: "frees asks", weight: 3 });
