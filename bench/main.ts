// `npm run bench [GROUP…] [PROGRAM…]` measures each row side by side with its rival, in fresh processes.
// ROUNDS sets how many runs each median is of, and CLOCK=cpu gives processor time, for a busy machine.
import { cpus } from "node:os";
import { nameOf, programsIn } from "./build.ts";
import { compilerRows, growthRows } from "./compiler.ts";
import { countingRows } from "./counting.ts";
import { INTERFACES, interfaceRows } from "./interfaces.ts";
import { operationRows, scaleRows } from "./operations.ts";
import { type Form, largeRows, peakRows, plainRows, timedPrograms, timeRows } from "./programs.ts";
import type { Row } from "./row.ts";
import { sizeRows } from "./size.ts";

type Group = (programs: string[]) => Iterable<Row> | AsyncIterable<Row> | Promise<Row[]>;

const words = process.argv.slice(2);
const allForms: Form[] = ["typed", "untyped", "frees"];
const forms = allForms.filter((form) => words.includes(form));
const interfaces = Object.keys(INTERFACES).filter((name) => words.includes("interfaces") && words.includes(name));

/** These can be narrowed to the programs that are named. */
const ofPrograms: Record<string, Group> = {
  time: (programs) => timeRows(programs, forms.length > 0 ? forms : allForms),
  plain: plainRows,
  large: largeRows,
  peak: peakRows,
  counting: countingRows,
};
const usual: Record<string, Group> = { ...ofPrograms, operations: operationRows, compiler: compilerRows };
/** The rest run only when they are named. */
const groups: Record<string, Group> = {
  ...usual,
  interfaces: () => interfaceRows(interfaces),
  growth: growthRows,
  scale: scaleRows,
  size: sizeRows,
  soak: async () => (await import("./soak.ts")).soakRows(),
};

const others = ["bench/plain", "bench/large", "test/corpus/programs"].flatMap((folder) => programsIn(folder));
const allPrograms = [...timedPrograms(), ...others].map(nameOf);
const unknown = words.find(
  (word) => ![...Object.keys(groups), ...allForms, ...interfaces, ...allPrograms].includes(word),
);
if (unknown !== undefined) {
  console.error(`"${unknown}" is not a group, a form or a program.`);
  console.error(`Groups: ${Object.keys(groups).join(" ")}\nForms of time: ${allForms.join(" ")}`);
  console.error(`Programs: ${allPrograms.join(" ")}`);
  process.exit(2);
}

const programs = words.filter((word) => allPrograms.includes(word));
const named = Object.keys(groups).filter((group) => words.includes(group) || (group === "time" && forms.length > 0));
const chosen = named.length > 0 ? named : Object.keys(programs.length > 0 ? ofPrograms : usual);

const number = (value: number): string => String(Number(value.toPrecision(3)));
console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}\n`);
console.log("| What | tsarc | Against | Ratio | Target | Met |\n|---|---|---|---|---|---|");
for (const group of chosen) {
  for await (const { name, against, ours, theirs, unit, target, met } of await groups[group](programs)) {
    const verdict = target === undefined ? ["", ""] : [target, met ? "yes" : "**no**"];
    const cells = [name, `${number(ours)} ${unit}`, `${against}: ${number(theirs)}`, number(ours / theirs), ...verdict];
    console.log(`| ${cells.join(" | ")} |`);
  }
}
