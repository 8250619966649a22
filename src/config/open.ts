// The one way in for the command line, the loader and the bundler plugins: a project with all of its notes.
import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Diagnostic, ProjectOptions } from "../compiler/api.ts";
import { Project } from "../compiler/index.ts";
import type { OpenProgram } from "../compiler/types/program.ts";
import { builtinNotes } from "../notes/builtin.ts";
import type { Notes } from "../notes/define.ts";
import { deriveAll } from "./derive.ts";
import { packagesInUse, type UsedPackage } from "./in-use.ts";
import { loadNotes, shippedNotes } from "./notes.ts";
import { dependencyFolders, packageFolders } from "./packages.ts";
import { UnnotedPackages } from "./unnoted.ts";
import { unfitPackages } from "./versions.ts";

/**
 * Opens a project whose `diagnostics()` include the warnings about packages and their versions. Throws `UsageError`.
 */
export function openProject(options: ProjectOptions = {}): Project {
  const notes = [...loadNotes(homeOf(options), options.onRead), ...(options.notes ?? [])];
  const project = open(options, notes);
  // Which other packages the program uses shows only once it is open.
  let found: Notes[];
  let unfit: string[];
  try {
    const indirect = indirectNotes(project.program, options);
    found = [
      ...indirect,
      ...deriveAll(project.program.typescript, unnoted(project.program, options, [...indirect, ...notes])),
    ];
    unfit = [...misfits(project.program, options, [...indirect, ...notes]).keys()];
  } catch (error) {
    project.close();
    throw error;
  }
  if (found.length + unfit.length === 0) return project;
  project.close();
  return open({ ...options, unfit }, [...found, ...notes]);
}

function open(options: ProjectOptions, notes: Notes[]): Project {
  const suspects = new UnnotedPackages();
  return new (class extends Project {
    override diagnostics(): Diagnostic[] {
      return [
        ...super.diagnostics(),
        ...suspects.warnings(unnoted(this.program, options, notes)),
        ...misfits(this.program, options, notes).values(),
      ];
    }
  })({ ...options, notes });
}

function misfits(program: OpenProgram, options: ProjectOptions, notes: readonly Notes[]): Map<string, Diagnostic> {
  return unfitPackages(program, [...builtinNotes, ...notes], homeOf(options), options.onRead);
}

/** The notes that are shipped by packages which the project reaches only through others. */
function indirectNotes(program: OpenProgram, options: ProjectOptions): Notes[] {
  const nameOf = (folder: string): string => folder.replace(/^.*node_modules[/\\]/, "").replace("\\", "/");
  const direct = new Set(dependencyFolders(homeOf(options)).map(nameOf));
  return packageFolders(program.fileNames)
    .filter((folder) => !direct.has(nameOf(folder)))
    .flatMap((folder) => shippedNotes(folder, options.onRead));
}

/** The packages in use that neither `notes` nor the built-in ones describe. */
function unnoted(program: OpenProgram, options: ProjectOptions, notes: readonly Notes[]): UsedPackage[] {
  const noted = new Set([...builtinNotes, ...notes].flatMap((each) => [each.package, ...(each.also ?? [])]));
  return packagesInUse(program, homeOf(options), options.onRead).filter(
    ({ name }) => name !== "tsarc" && !noted.has(name),
  );
}

/** Where the search for `tsarc.config.ts` and `package.json` starts. */
function homeOf({ cwd = ".", tsconfig, files }: ProjectOptions): string {
  const path = resolve(cwd, tsconfig ?? files?.[0] ?? ".");
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ? path : dirname(path);
}
