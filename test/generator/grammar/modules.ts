// Whole programs: declarations for one file, then a marker, then the entry point for another.
import { define } from "./rule.ts";

export const NEXT_FILE = "/* next file */";

// `MAIN`, `RESET` and `SERVE` become the program's own names. Module variables own their values, so `RESET` empties them.
const sync = (scope: string): string =>
  `${NEXT_FILE} export function MAIN(): void { try { $Start{fn:void${scope}} } catch (%e) { caught(%e); } }`;
const async = (scope: string): string =>
  `${NEXT_FILE} export async function MAIN(): Promise<void> { try { $Start{fn:void async${scope}} } catch (%e) { caught(%e); } }`;

for (const main of [sync, async]) {
  define("Program", [main("")], { weight: main === sync ? 14 : 8 });
  define("Program", [
    `export function %f(%h: H): H { $Body{fn:H %h=H!} } ${main(" %f=Op")}`,
    `export const %f = async (%h: H): Promise<H> => { $Body{arrow:H async %h=H} }; ${main(" %f=Task")}`,
    `export function %f(%h: H): H { $Body{fn:H %h=H!} } ${main(" other.%f=Op")}`,
    `let %l: H[] = []; export function %f(%h: H): H { %l.push(%h); $Body{fn:H %l=List! %h=H} }
     export function RESET(): void { %l = []; } ${main(" %f=Op")}`,
    `export const %l: H[] = []; export const %m = new Map<string, H>();
     export function RESET(): void { %l.length = 0; %m.clear(); } ${main(" %l=List %m=Map")}`,
    `export class %C { static held: Maybe; static #all: H[] = []; static run(%h: H): H { $Body{fn:H %C.held=Maybe! %C.#all=List! %h=H} }
       static clear(): void { this.held = undefined; %C.#all = []; } }
     export function RESET(): void { %C.clear(); } ${main(" %C.held=Maybe! %C.run=Op")}`,
    `export namespace %N { export let held: Maybe; export function run(%h: H): H { $Body{fn:H held=Maybe! %h=H} } }
     export function RESET(): void { %N.held = undefined; } ${main(" %N.held=Maybe! %N.run=Op")}`,
    `let %v: Maybe; export function RESET(): void { %v = undefined; }
     export class %A { constructor(public a: H) { $S{fn:void this.a=H! %v=Maybe!} } run(%h: H): H { $Body{fn:H this.a=H! %h=H} } } ${main(" %f=Op")}
     function %f(%h: H): H { return new (class extends %A { b = %h.next(); override run(%g: H): H { return super.run(%g).mix(this.b); } })(%h).run(%h); }`,
    `export interface %I { size(): number } const %all: %I[] = [];
     export function %keep(%v: %I): void { %all.push(%v); } export function %sum(): void { for (const %v of %all) see(%v.size()); }
     export function RESET(): void { %all.length = 0; } ${main(" %f=Op %sum=Action")}
     function %f(%h: H): H { %keep({ size: () => %h.id }); $Body{fn:H %h=H} }`,
  ]);
  // Live bindings and import cycles.
  define("Program", [
    `export let %v: Maybe; export function %f(%h: H): H { %v = %h; $Body{fn:H %v=Maybe! %h=H} }
       export function RESET(): void { %v = undefined; } ${main(" %f=Op %v=Maybe")}`,
    `export function %f(%h: H): H { $Body{fn:H %g=Op %h=H} } ${main(" %f=Op")}
       export function %g(%h: H): H { $Body{fn:H %h=H} }`,
  ], { when: "!commonjs" });
  define("Program", [
    `exports.%f = function (%h) { exports.%v = %h; $Body{fn:H exports.%v=Maybe! %h=H} };
       export function RESET() { exports.%v = undefined; } ${main(" other.%f=Op other.%v=Maybe!")}`,
    `(function (%root, %factory) { %root.%api = %factory(); })(module.exports, function () { var %l = [];
         return { run: function (%h) { $Body{fn:H %l=List! %h=H} }, clear: function () { %l = []; } }; });
       export function RESET() { exports.%api.clear(); } ${main(" other.%api.run=Op")}`,
  ], { when: "commonjs", weight: 2 });
}

// The runner's uncompiled client calls `SERVE`, from a file that nothing in the project imports.
for (const sort of ["H", "List", "Rec", "Map", "Link", "Op", "Gen", "Promise", "Stream", "View", "Part"]) {
  const serve = `export function SERVE(%h: H) { $Body{fn:${sort} %h=H %v=Maybe!} }`;
  const kept = "let %v: Maybe; export function RESET(): void { %v = undefined; }";
  define("Program", [`${sync("")} ${kept} ${serve}`], { when: "foreign", weight: sort === "H" ? 3 : 0.8 });
}

/** A program that is a module's top level. It waits for each run, so it needs a file to itself. */
export const TOP_LEVEL = "for (;;) { await cue();";
define("Program", [`${NEXT_FILE} ${TOP_LEVEL} try { $Start{async} } catch (%e) { caught(%e); } }`], {
  // The engine keeps dead values in the frame of a module that never ends, so the collector would not take them.
  when: "!commonjs !foreign",
});
