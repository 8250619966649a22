// A small project whose output shows each deallocation, for the tests of builds and bundlers.
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { type Files, makeFolder, root } from "./index.ts";

/** A folder in which `tsarc` resolves to the checkout. */
export function makeApp(files: Files, packages: string[] = []): string {
  const folder = makeFolder({ "package.json": { type: "module" }, ...files }, packages);
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  symlinkSync(root, join(folder, "node_modules/tsarc"), "junction");
  return folder;
}

export const thing = `import { Managed } from "tsarc";
export class Thing extends Managed {
  constructor(readonly name: string) { super(); }
  dealloc() { console.log("freed", this.name); }
}
`;

/** It names nothing counted, so what it compiles to depends on its users. */
export const queue = `export class Queue<T> {
  private items: T[] = [];
  push(item: T) { this.items.push(item); }
  drop() { this.items.pop(); }
}
`;

export const queueOfStrings = `import { Queue } from "./queue.ts";
const queue = new Queue<string>();
queue.push("a");
console.log("pushed");
`;

export const queueOfThings = `import { Queue } from "./queue.ts";
import { Thing } from "./thing.ts";
const queue = new Queue<Thing>();
queue.push(new Thing("a"));
console.log("pushed");
queue.drop();
console.log("dropped");
`;
export const queueOfThingsOutput = "pushed\nfreed a\ndropped\n";

/** For a `queue.ts` that was compiled without it. What it gives that queue cannot be freed, and the rest is counted. */
export const lateUser = `import { Queue } from "./queue.ts";
import { Thing } from "./thing.ts";
const queue = new Queue<{ thing: Thing }>();
function fill() { queue.push({ thing: new Thing("queued") }); console.log(new Thing("local").name); }
fill();
console.log("filled");
`;
export const lateUserOutput = "local\nfreed local\nfilled\n";

/** The compiled forms that a type stripper can get wrong, and a throw at line 22, column 9. */
export const tricky = `import { Thing } from "./thing.ts";

class Base {
  constructor(label: string) { console.log("base", label); }
}
class Pair extends Base {
  note = "field";
  constructor(private first: Thing, public size: number) {
    super(new Thing("label").name);
    console.log(this.first.name, this.size, this.note);
  }
}
function* names(thing: Thing, suffix = "!") { yield thing.name + suffix; }
async function* later(thing: Thing) { yield thing.name; }
async function slowly(thing: Thing) { await null; return thing; }
async function main() {
  new Pair(new Thing("first"), 2);
  for (const name of names(new Thing("générateur"))) console.log(name, names.length);
  for await (const name of later(new Thing("async"))) console.log(name);
  console.log((await slowly(new Thing("slow"))).name);
  const last = new Thing("last");
  throw new Error(last.name);
}
main().catch((error) => console.log(/main\\.ts:\\d+:\\d+/.exec(error.stack)?.[0]));
`;
export const trickyOutput = `base label
freed label
first 2 field
freed first
générateur! 1
freed générateur
async
freed async
slow
freed slow
freed last
main.ts:22:9
`;

/** Both errors are manual counting, at 3:1 and 4:1. */
export const refused = `import { release } from "tsarc";
import { Thing } from "./thing.ts";
release(new Thing("a"));
release(new Thing("b"));
`;
