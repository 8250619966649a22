// In a large project the flow graph merges shapes, so one function takes on what is true of others.
import { expect, test } from "vitest";
import { makeApp } from "../support/app.ts";
import { tsarc } from "../support/index.ts";
import { penNotes, penPackage } from "../support/samples.ts";

/** Each function reaches each caller, which uses up the work that the graph may spend on telling them apart. */
const crowd = Array.from(
  { length: 1500 },
  (_, i) => `export const f${i} = pass(function (this: any) { (globalThis as any).last = this; });`,
);

test("a call through a namespace does not give its variables to the collector", async () => {
  const cwd = makeApp({
    ...penPackage(),
    "tsarc.config.ts": `export default ${penNotes()};`,
    "crowd.ts": `export function pass(value: any): any { return value; }\n${crowd.join("\n")}`,
    "store.ts": `import { Pen } from "pens";
export namespace Store {
  export let held: Pen | undefined;
  export function fill() { held = new Pen(); }
}`,
    "main.ts": `import { pass } from "./crowd.ts";
import { Store } from "./store.ts";
pass(Store.fill);
Store.fill();
Store.held = undefined;
console.log("cleared");`,
  });
  expect((await tsarc(["run", "main.ts"], { cwd })).stdout).toBe("capped\ncleared\n");
});
