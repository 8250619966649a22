// Which files can see what a file declares.
import type { SourceFile } from "typescript/ast";
import { installedPath } from "../../project-files.ts";
import type { OpenProgram } from "./program.ts";

/** Whether a file's declarations may be visible to files that do not import it. A false match only costs time. */
export function declaresGlobals({ externalModuleIndicator, commonJsModuleIndicator, text }: SourceFile): boolean {
  if (!externalModuleIndicator && !commonJsModuleIndicator) return true;
  return /\bdeclare\s+(global|module)\b|\bexport\s+as\s+namespace\b/.test(text);
}

/** `files`, and the sources that import one of them, however indirectly. */
export function withImporters(program: OpenProgram, files: Iterable<SourceFile>): Set<SourceFile> {
  const reached = new Set(files);
  if (reached.size === 0) return reached;
  const own = new Set<string>(program.sources.map(({ fileName }) => fileName));
  // A declaration file of the project's may pass a source's types on.
  const others = program.fileNames
    .filter((name) => !own.has(name) && !installedPath.test(name))
    .flatMap((name) => program.project.program.getSourceFile(name) ?? []);
  const importers = new Map<string, SourceFile[]>();
  for (const source of [...program.sources, ...others]) {
    for (const file of program.importsOf(source).values())
      if (importers.get(file)?.push(source) === undefined) importers.set(file, [source]);
  }
  for (const source of reached) {
    if (declaresGlobals(source)) return new Set(program.sources);
    for (const importer of importers.get(source.fileName) ?? []) reached.add(importer);
  }
  return new Set(program.sources.filter((source) => reached.has(source)));
}
