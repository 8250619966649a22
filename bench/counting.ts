// How many counting operations the optimiser removes, counted by a copy of the runtime that watches every count.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildProgram, output } from "./build.ts";
import { programsIn } from "./programs.ts";
import { figures, root, type Row } from "./row.ts";

/** A count starts at 1 and ends at 0; every other change is a retain or a release. */
const WATCHED = `#count;
  get count() { return this.#count; }
  set count(value) { if (value !== 0 && this.#count !== undefined) globalThis.operations++; this.#count = value; }`;
const REPORT = `globalThis.operations = 0; process.on("exit", () => console.error("operations", globalThis.operations));`;

export async function countingRows(): Promise<Row[]> {
  const dist = join(output, "watched");
  cpSync(join(root, "dist"), dist, { recursive: true });
  const header = join(dist, "runtime/header.js");
  writeFileSync(header, readFileSync(header, "utf8").replace(/class Header \{/, `$& ${WATCHED}`) + REPORT);

  const rows: Row[] = [];
  const row = (name: string, ours: number, theirs: number): Row => ({
    name: `Retains and releases, ${name}`,
    against: "unoptimised",
    ours,
    theirs,
    unit: "operations",
    target: "≤ 0.1",
    met: ours <= 0.1 * theirs,
  });
  for (const folder of ["programs", "language", "speed"]) {
    const totals = [0, 0];
    for (const file of programsIn(`test/corpus/${folder}`)) {
      const counts = [];
      for (const optimise of [true, false])
        counts.push(
          figures([await buildProgram(file, { optimise, dist })], { PROBE: folder === "speed" ? "0" : "1" }).operations,
        );
      if (process.env.ONLY !== undefined) console.error(file, ...counts);
      counts.forEach((count, index) => (totals[index] += count));
    }
    rows.push(row(`corpus ${folder}`, totals[0], totals[1]));
  }
  const sum = (key: "ours" | "theirs"): number => rows.reduce((total, each) => total + each[key], 0);
  return [row("whole corpus", sum("ours"), sum("theirs")), ...rows];
}
