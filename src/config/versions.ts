// Warns when a library is not a version that its notes were tested with.
import { join } from "node:path";
import satisfies from "semver/functions/satisfies.js";
import type { Diagnostic } from "../compiler/api.ts";
import type { OpenProgram } from "../compiler/types/program.ts";
import type { Notes } from "../notes/define.ts";
import { type OnRead, packageFolders, readManifest } from "./packages.ts";

/** One warning for each package in use. Of several notes for a package, the last that gives a range decides. */
export function versionWarnings(program: OpenProgram, notes: readonly Notes[], onRead?: OnRead): Diagnostic[] {
  const warnings = new Map<string, Diagnostic>();
  for (const folder of packageFolders(program.project.program.getSourceFileNames())) {
    const { name, version } = readManifest(folder, onRead) ?? {};
    if (name === undefined || version === undefined) continue;
    const covering = notes.find((note) => note.package === name || note.also?.includes(name))?.package;
    const range = notes.findLast((note) => note.package === covering && note.versions !== undefined)?.versions;
    if (covering === undefined || range === undefined) continue;
    // A companion package may be numbered apart from the one that the range is about.
    if (name !== covering && isInUse(program, covering)) continue;
    if (warnings.has(covering) || satisfies(version, range, { includePrerelease: true })) continue;
    warnings.set(covering, {
      severity: "warning",
      code: "untested-version",
      ...placeOfImport(program, name, folder),
      message: `${name} ${version} is installed, and its notes were tested with ${range}.`,
      fix: `Install a version in that range. Or, once you have checked this one, add defineNotes({ package: "${covering}", versions: "${version}" }) to tsarc.config.ts.`,
    });
  }
  return [...warnings.values()];
}

function isInUse(program: OpenProgram, name: string): boolean {
  return program.project.program.getSourceFileNames().some((file) => file.includes(`/node_modules/${name}/`));
}

type Place = Pick<Diagnostic, "file" | "start" | "end" | "line" | "column">;

function placeOfImport(program: OpenProgram, name: string, folder: string): Place {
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
