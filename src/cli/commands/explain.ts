// `tsarc explain`
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import picocolors from "picocolors";
import { type Remark, UsageError } from "../../compiler/api.ts";
import { openProject } from "../../config/open.ts";
import { explainPackages } from "../explain-packages.ts";
import { exitCodes, hasColour, printDiagnostics } from "../output.ts";

export function explain(file: string, options: { project?: string }): void {
  const path = resolve(file);
  const project = openProject(options.project === undefined ? { files: [path] } : { tsconfig: options.project });
  try {
    const source = project.program.sources.find((candidate) => resolve(candidate.fileName) === path);
    if (!source) throw new UsageError(`${file} is not one of the files that this project compiles.`);
    const { remarks } = project.compile(source.fileName);
    const shown = project.diagnostics().filter((found) => found.severity === "warning" || resolve(found.file) === path);
    printDiagnostics(shown, process.stderr);
    if (shown.some(({ severity }) => severity === "error")) process.exitCode = exitCodes.errors;
    else {
      const foreign = explainPackages(project, source);
      const annotated = annotate(source.text, [...remarks, ...foreign.remarks], hasColour(process.stdout));
      console.log([annotated, ...foreign.lines].join("\n"));
    }
  } finally {
    project.close();
  }
}

/** The numbered source, with each remark on a line of its own under its place. */
function annotate(text: string, remarks: readonly Remark[], colour: boolean): string {
  const { dim, green, yellow, red, cyan, magenta } = picocolors.createColors(colour);
  const paint = { own: green, retain: yellow, release: red, move: cyan, "GC-owned": magenta };
  const lines = text.split(/(?<=\n)/);
  const width = String(lines.length).length;
  const waiting = remarks.toSorted((a, b) => a.offset - b.offset);
  const output: string[] = [];
  let start = 0;
  let next = 0;
  lines.forEach((line, index) => {
    output.push(`${dim(`${String(index + 1).padStart(width)} |`)} ${line}`.trimEnd());
    const end = index === lines.length - 1 ? Infinity : start + line.length;
    for (; next < waiting.length && waiting[next].offset < end; next++) {
      const { offset, operation, reason } = waiting[next];
      let times = 1;
      for (; isDeepStrictEqual(waiting[next + 1], waiting[next]); next++) times++;
      const note = times > 1 ? `${reason} (×${times})` : reason;
      const indent = line.slice(0, offset - start).replace(/[^\t]/g, " ");
      output.push(`${dim(`${" ".repeat(width)} |`)} ${indent}${paint[operation](`^ ${operation}`)}: ${note}`);
    }
    start = end;
  });
  if (remarks.length === 0) output.push("", "Nothing in this file is retained, released or moved.");
  return output.join("\n");
}
