// Finds the libraries whose notes do not fit what is installed. Such notes could free early, so they are not used.
import { join } from "node:path";
import satisfies from "semver/functions/satisfies.js";
import type { Diagnostic } from "../compiler/api.ts";
import { isShipped, lackingNames } from "../compiler/check/notes.ts";
import { type Wording, wordingOf } from "../compiler/check/report.ts";
import type { OpenProgram } from "../compiler/types/program.ts";
import type { Notes } from "../notes/define.ts";
import { packagesInUse } from "./in-use.ts";
import type { OnRead } from "./packages.ts";

/** A warning for each such library, by its notes' `package`. Of several notes, the last that gives a range decides. */
export function unfitPackages(
  program: OpenProgram,
  notes: readonly Notes[],
  home: string,
  onRead?: OnRead,
): Map<string, Diagnostic> {
  const warnings = new Map<string, Diagnostic>();
  const used = packagesInUse(program, home, onRead);
  for (const { name, version, folder } of used) {
    const covering = notes.find((note) => note.package === name || note.also?.includes(name));
    if (covering === undefined || warnings.has(covering.package)) continue;
    // A companion package may be numbered apart from the one that the range is about.
    const isCompanion = name !== covering.package;
    if (isCompanion && (covering.versions === undefined || used.some((each) => each.name === covering.package)))
      continue;
    const own = notes.filter((note) => note.package === covering.package);
    const problem = outOfRange(own, name, version) ?? lacking(program, own, notes);
    if (problem === undefined) continue;
    warnings.set(covering.package, { ...problem, ...placeOfImport(program, name, folder) });
  }
  return warnings;
}

function outOfRange(own: readonly Notes[], name: string, version: string | undefined): Wording | undefined {
  const range = own.findLast((note) => note.versions !== undefined)?.versions;
  if (range === undefined || version === undefined || satisfies(version, range, { includePrerelease: true }))
    return undefined;
  return wordingOf("untested-version", { package: name, version, range, notes: own[0].package });
}

/** Warns if shipped notes name something that is not installed. In a project's own notes, that mistake is an error. */
function lacking(program: OpenProgram, own: readonly Notes[], all: readonly Notes[]): Wording | undefined {
  const first = own
    .filter(isShipped)
    .flatMap((notes) => lackingNames(program, notes, all))
    .at(0);
  return first && wordingOf("unfit-notes", { package: own[0].package, kind: first.kind, name: first.name });
}

type Position = Pick<Diagnostic, "file" | "start" | "end" | "line" | "column">;

function placeOfImport(program: OpenProgram, name: string, folder: string): Position {
  for (const source of program.sources) {
    const node = source.imports.find(
      (specifier) => specifier.pos >= 0 && `${specifier.getText().slice(1, -1)}/`.startsWith(`${name}/`),
    );
    if (!node) continue;
    const start = node.getStart();
    const { line, character } = source.getLineAndCharacterOfPosition(start);
    return { file: source.fileName, start, end: node.end, line: line + 1, column: character + 1 };
  }
  return { file: join(folder, "package.json"), start: 0, end: 1, line: 1, column: 1 };
}
