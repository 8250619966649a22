// Promises, async functions and generators, timers and listeners.
import { define, statements } from "./rule.ts";

define("Promise", ["(async (): Promise<H> => { $Body{arrow:H async} })()", "$Task($H)"], { weight: 3 });
define("Promise", [
  "load(0)",
  "load(3)",
  "Promise.resolve($H)",
  "Promise.resolve($Promise)",
  "Promise.reject<H>(new Failure($H))",
  "$Promise.then($Op)",
  "$Promise.then($Task)",
  "$Promise.then()",
  "$Promise.then((%h) => $Promise{arrow:Promise inert %h=H})",
  "$Promise.then($Op, (%e: unknown): H => { caught(%e); $Body{arrow:H} })",
  "$Promise.catch((%e: unknown) => (caught(%e), $H{arrow:H inert}))",
  "$Promise.finally($Action)",
  "sleep($Index).then(() => $H{arrow:H inert})",
  "(async () => $Promise{arrow:Promise async inert})()",
  "Promise.race([$Promise, $Promise])",
  "Promise.race([$Promise, $H])",
  "Promise.any([$Promise, $Promise])",
  "Promise.all([$Promise, $H, $Promise]).then(([%a, %b, %c]) => $H{arrow:H inert %a=H %b=H %c=H})",
  "Promise.all($List.map($Task)).then((%l) => last(...%l))",
  'Promise.allSettled([$Promise, $Promise]).then(([%a, %b]) => (%b.status === "rejected" && caught(%b.reason), %a.status === "fulfilled" ? %a.value : make()))',
  "new Promise<H>((%ok) => %ok($H{arrow:none inert}))",
  "new Promise<H>((%ok) => { %ok($Promise{arrow:none inert}); %ok($H{arrow:none inert}); })",
  "new Promise<H>((%ok, %no) => { const %h = $H{arrow:none inert}; setTimeout(() => (%h.id % 2 ? %ok(%h) : %no(new Failure(%h))), 1); })",
  "new Promise<H>((%ok, %no) => { $Promise{arrow:none inert}.then(%ok, %no); })",
]);
define("Task", [
  "(async (%h: H): Promise<H> => { $Body{arrow:H async %h=H!} })",
  "(async function (%h: H): Promise<H> { await undefined; $Body{fn:H async %h=H} })",
], { weight: 2 });
define("Task", ["((%h: H): Promise<H> => { $Body{arrow:Promise %h=H} })"]);
define("Stream", [
  "(async function* (): Stream { $Body{fn:Maybe async gen} })()",
  "(async function* (%h: H): Stream { yield %h; $Body{fn:Maybe async gen %h=H!} })($H)",
], { weight: 3 });

const when = "async";
define("H", ["(await $Promise)"], { when, weight: 15 });
define("H", ["(await $H.later())", "$H.mix(await $Promise)", "(await Promise.all([$Promise, $Promise]))[1]"], {
  when,
  weight: 3,
});
define("List", ["(await Promise.all($List.map($Task)))"], { when, weight: 2 });
define("Maybe", [
  "(await $Stream.next()).value",
  "(await $Stream.next($H)).value",
  "(await $Stream.return($Maybe)).value",
  "(await $Stream.throw(new Failure($H))).value",
], { when });
statements(["await undefined;", "await sleep($Index);", "await $Promise;"], { when, weight: 5 });
statements(
  [
    "for await (const %h of $Stream) { tick(); $S{loop %h=H} }",
    "for await (const %h of [$Promise, $H]) { tick(); $S{loop %h=H} }",
    "for await (const %h of $Gen) { tick(); $S{loop %h=H} }",
    "const [%a, %b] = await Promise.all([$Promise, $Promise]); $Next{%a=H %b=H}",
    "{ await using %u = guard($Key); $S }",
  ],
  { when, weight: 2 },
);
statements(["yield $Promise;", "yield* $Stream;"], { when: "async gen", weight: 6 });
statements(["if ($B) return $Promise;"], { when: "async returns:H", weight: 3 });

statements(
  [
    "async function %f(%h: H): Promise<H> { $Body{fn:H async %h=H} } $Next{%f=Task}",
    "void (async () => { $Body{arrow:void async} })().catch(caught);",
    "void $Stream.return($Maybe).catch(caught);",
    "let %ok!: (%h: H) => void; const %p = new Promise<H>((%r) => { %ok = %r; }); void %p.then((%h) => see(%h.id), caught); $S %ok($H);",
    "setTimeout($Action, $Index);",
    "setTimeout((%h: H) => { $Body{arrow:void %h=H} }, 1, $H);",
    "const %t = setTimeout($Action, 2); $S if ($B) clearTimeout(%t);",
    "const %t = setTimeout($Action, 2); setTimeout(() => clearTimeout(%t), $Index);",
    "let %n = 0; const %t = setInterval(() => { if (++%n === 2) clearInterval(%t); $Body{arrow:void} }, 1);",
    "const %t = setImmediate($Action); if ($B) clearImmediate(%t);",
    "queueMicrotask($Action);",
    "process.nextTick($Action);",
    'const %t = new EventTarget(), %f = $Action; %t.addEventListener("e", %f); $S %t.dispatchEvent(new Event("e")); if ($B) %t.removeEventListener("e", %f);',
    'const %t = new EventTarget(); %t.addEventListener("e", $Action, { once: true }); if ($B) %t.dispatchEvent(new Event("e"));',
    'const %t = new EventEmitter(), %f = $Action; %t.on("e", %f); $S %t.emit("e"); if ($B) %t.off("e", %f); %t.emit("e");',
    'const %t = new EventEmitter(); %t.once("e", $Action); $S if ($B) %t.emit("e"); else %t.removeAllListeners();',
    'const %t = new EventEmitter<{ e: [H] }>(); %t.on("e", (%h) => { $Body{arrow:void %h=H} }); %t.emit("e", $H);',
  ],
  { weight: 0.7 },
);

// Newer engines only.
if ("withResolvers" in Promise) {
  statements([
    "const %d = Promise.withResolvers<H>(); void %d.promise.then((%h) => see(%h.id), caught); $S %d.resolve($H);",
  ]);
}
if ("fromAsync" in Array) define("List", ["(await Array.fromAsync($Stream))"], { when });
if ("try" in Promise) define("Promise", ["Promise.try($Op, $H)"]);

// Promises and async iterators that the program makes by hand.
statements([
  "void (async () => { let %i = 0; for await (const %h of { [Symbol.asyncIterator]: () => ({ next: async (): Promise<IteratorResult<H>> => (%i++ < 2 ? { value: make() } : { done: true, value: undefined }) }) }) { $S{arrow:void async %h=H} } })().catch(caught);",
  "const %m = new Map<string, Promise<H>>(); %m.set($Key, $Promise); $S for (const %p of %m.values()) void %p.then((%h) => see(%h.id), caught); %m.clear();",
  "void Promise.any([Promise.reject(new Failure($H))]).catch((%e: unknown) => caught(%e));",
  'const %c = new AbortController(), %t = new EventTarget(); %t.addEventListener("e", $Action, { signal: %c.signal }); if ($B) %c.abort(); %t.dispatchEvent(new Event("e"));',
  'const %h = $H, %t = new EventTarget(); %t.addEventListener("e", { handleEvent() { see(%h.id); } }); %t.dispatchEvent(new Event("e"));',
  "let %chain = $Promise; for (let %i = 0; %i < 2; %i++) %chain = %chain.then($Op); void %chain.then((%h) => see(%h.id), caught);",
]);
