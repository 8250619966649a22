// How many counting operations the optimiser removes, counted by a copy of the runtime that watches every count.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildProgram, nameOf, output, programsIn } from "./build.ts";
import { atMost, root, type Row, run } from "./row.ts";

/** A count starts at 1 and ends at 0; every other change is a retain or a release. */
const WATCHED = `#count;
  get count() { return this.#count; }
  set count(value) { if (value !== 0 && this.#count !== undefined) globalThis.operations++; this.#count = value; }`;
const REPORT = `globalThis.operations = 0; process.on("exit", () => console.error("operations", globalThis.operations));`;

export function* countingRows(names: string[]): Generator<Row> {
  const programs = programsIn("test/corpus/programs", names);
  if (programs.length === 0) return;
  const dist = join(output, "watched");
  cpSync(join(root, "dist"), dist, { recursive: true });
  const header = join(dist, "runtime/core/header.js");
  const source = readFileSync(header, "utf8");
  const watched = source.replace(/class Header \{/, `$& ${WATCHED}`);
  if (watched === source) throw new Error(`${header} has no class Header to watch.`);
  writeFileSync(header, watched + REPORT);

  const total = { against: "unoptimised", ours: 0, theirs: 0, unit: "operations" };
  for (const program of programs) {
    const [ours, theirs] = [true, false].map((optimise) => {
      return run([buildProgram(program, optimise ? "counted" : "counted-naive", { optimise, dist })]).figures
        .operations;
    });
    yield { ...total, name: `Retains and releases, ${nameOf(program)}`, ours, theirs };
    total.ours += ours;
    total.theirs += theirs;
  }
  if (names.length === 0) yield atMost(0.2, { ...total, name: "Retains and releases, all of the applications" });
}
