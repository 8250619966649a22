// The cost of single operations, and how the cost of large ones grows.
import type { Notes, TypeNote } from "../dist/notes/define.js";
import { buildProgram } from "./build.ts";
import { figures, median, type Row } from "./row.ts";

const ROUNDS = Number(process.env.ROUNDS ?? 5);
/** `using` and `DisposableStack` are native from Node 24 on. */
const newest = process.env.NEWEST_NODE ?? process.execPath;

const Thing: TypeNote = {
  is: (value) => value.isThing === true,
  free: (value) => value.free(),
  freed: (value) => value.freed,
  frees: ["free"],
  plain: true,
};
const notes: Notes[] = [{ package: "things", types: { Thing: { ...Thing, unique: true }, Doubtful: Thing } }];

/** libobjc2's nanoseconds per operation, measured on a machine where a native `using` scope took 236. */
const LIBOBJC2 = {
  "retain and release": 58,
  "alloc and release": 70,
  "autorelease and drain": 66,
  "empty pool": 48,
  "weak store": 93,
  "weak load": 68,
  "hand-off": 70,
};
const USING_THERE = 236;

async function medians(files: string[], node: string): Promise<(name: string) => number> {
  const built = await Promise.all(files.map((file) => buildProgram(`bench/micro/${file}`, { notes })));
  const runs = Array.from(
    { length: ROUNDS },
    () => Object.assign({}, ...built.map((file) => figures([file], {}, node))) as Record<string, number>,
  );
  return (name) => median(runs.map((run) => run[name]));
}

export async function operationRows(): Promise<Row[]> {
  if (!figures(["-e", 'console.error("native", +("DisposableStack" in globalThis))'], {}, newest).native) {
    console.error("The operations are compared with native `using`. Set NEWEST_NODE to the path of Node 24 or later.");
    return [];
  }
  const ns = await medians(["compiled.ts", "manual.ts", "floor.ts"], newest);
  const row = (name: string, against: string, theirs: number, factor: number): Row => ({
    name: name[0].toUpperCase() + name.slice(1),
    against,
    ours: ns(name),
    theirs,
    unit: "ns",
    target: `≤ ${1 / factor}`,
    met: ns(name) * factor <= theirs,
  });
  const scaled = (there: number): number => (there * ns("using")) / USING_THERE;
  return [
    row("create and free, never shared", "using", ns("using"), 10),
    row("create and free, never shared, with no `unique` note", "using", ns("using"), 10),
    ...["in an array", "in a field", "pushed and popped", "assigned to a field"].map((way) =>
      row(`create and free, ${way}`, "DisposableStack", ns("DisposableStack"), 4),
    ),
    ...Object.entries(LIBOBJC2).map(([name, there]) => row(name, "libobjc2, scaled", scaled(there), 2)),
    row("a stamp alone, assigned to a field", "DisposableStack", ns("DisposableStack"), 4),
    row("a private count alone, alloc and release", "libobjc2, scaled", scaled(LIBOBJC2["alloc and release"]), 2),
  ];
}

export async function scaleRows(): Promise<Row[]> {
  const ms = await medians(["scale.ts"], process.execPath);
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
