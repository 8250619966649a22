// Runs in a fresh process: times the compiler on the project in a folder, and prints the milliseconds as JSON.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export interface Timings {
  /** From opening the project to having every file's output. */
  cold: number;
  /** From telling it of an edit to having every changed file's output, for each edit. */
  edits: number[];
}

const [directory, ...edited] = process.argv.slice(2);
const built = new URL("../../dist/config/open.js", import.meta.url).href;
const { openProject } = (await import(built)) as typeof import("../../src/config/open.ts");

let start = performance.now();
const project = openProject({ cwd: directory });
function build(files: string[]): number {
  for (const file of files) project.compile(file);
  const [problem] = project.diagnostics();
  if (problem !== undefined) throw new Error(`${problem.file}:${problem.line}: ${problem.message}`);
  return performance.now() - start;
}

const cold = build(project.files);
const edits = edited.map((name) => {
  const path = join(directory, name);
  const text = readFileSync(path, "utf8");
  writeFileSync(path, text.replace("this.last = hidden;", "const damped = hidden.mul(0.5);\n    this.last = damped;"));
  start = performance.now();
  const changed = project.update([path]);
  if (!changed.includes(path)) throw new Error(`The edit of ${name} changed nothing.`);
  return build(changed);
});
project.close();
console.log(JSON.stringify({ cold, edits } satisfies Timings));
