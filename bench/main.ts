// `npm run bench [GROUP…]` measures each row side by side with its rival, in fresh processes, and prints the ratios.
import { cpus } from "node:os";
import type { Row } from "./row.ts";

const groups: Record<string, () => Promise<Row[]>> = {
  time: async () => (await import("./programs.ts")).timeRows(),
  peak: async () => (await import("./programs.ts")).peakRows(),
  counting: async () => (await import("./counting.ts")).countingRows(),
  operations: async () => (await import("./operations.ts")).operationRows(),
  scale: async () => (await import("./operations.ts")).scaleRows(),
  soak: async () => (await import("./soak.ts")).soakRows(),
  size: async () => (await import("./size.ts")).sizeRows(),
  compiler: async () => (await import("./compiler.ts")).compilerRows(),
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(groups);
const unknown = chosen.find((name) => !(name in groups));
if (unknown !== undefined)
  throw new Error(`There is no group "${unknown}". Choose from: ${Object.keys(groups).join(", ")}.`);

const number = (value: number): string => String(Number(value.toPrecision(3)));
console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}\n`);
console.log("| What | tsarc | Against | Ratio | Target | Met |\n|---|---|---|---|---|---|");
for (const group of chosen) {
  for (const { name, against, ours, theirs, unit, target, met } of await groups[group]()) {
    const cells = [
      name,
      `${number(ours)} ${unit}`,
      `${against}: ${number(theirs)}`,
      number(ours / theirs),
      target,
      met ? "yes" : "**no**",
    ];
    console.log(`| ${cells.join(" | ")} |`);
  }
}
