// The cost of single operations, and how the cost of large ones grows.
import type { Notes, TypeNote } from "../dist/notes/define.js";
import { buildProgram } from "./build.ts";
import { atMost, median, ROUNDS, type Row, run } from "./row.ts";

/** `using` and `DisposableStack` are native from Node 24 on. */
const newest = process.env.NEWEST_NODE ?? process.execPath;

const Thing: TypeNote = {
  is: (value) => value.isThing === true,
  free: (value) => value.free(),
  freed: (value) => value.freed,
  frees: ["free"],
  plain: true,
  unique: true,
};
const notes: Notes[] = [{ package: "things", types: { Thing } }];

function medians(files: string[], node: string): (name: string) => number {
  const built = files.map((file) => buildProgram(`bench/micro/${file}`, "typed", { notes, keepsManual: true }));
  const runs = Array.from(
    { length: ROUNDS },
    () => Object.assign({}, ...built.map((file) => run([file], {}, node).figures)) as Record<string, number>,
  );
  return (name) => median(runs.map((each) => each[name]));
}

export function operationRows(): Row[] {
  if (run(["-p", "typeof DisposableStack"], {}, newest).stdout.trim() !== "function") {
    console.error("The operations are compared with native `using`. Set NEWEST_NODE to the path of Node 24 or later.");
    return [];
  }
  const ns = medians(["compiled.ts", "manual.ts"], newest);
  const row = (way: string, against: string): Row => ({
    name: `Create and free, ${way}`,
    against,
    ours: ns(way),
    theirs: ns(against),
    unit: "ns",
  });
  return [
    row("never shared", "using"),
    atMost(0.25, row("pushed and popped", "DisposableStack")),
    atMost(0.25, row("assigned to a field", "DisposableStack")),
  ];
}

export function scaleRows(): Row[] {
  const ms = medians(["scale.ts"], process.execPath);
  const names = ["array", "Map", "chain", "small cycles", "live cyclic graph"];
  // Caches and the collector make the larger size a little dearer per object; a quadratic cost would give 100.
  return names.map((name) => ({
    name: `Ten times the size: ${name}`,
    against: "the small size",
    ours: ms(`${name} large`),
    theirs: ms(`${name} small`),
    unit: "ms",
    target: "≤ 20",
    met: ms(`${name} large`) <= 20 * ms(`${name} small`),
  }));
}
