// The one way in for the command line, the loader and the bundler plugins: a project with all of its notes.
import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Diagnostic, ProjectOptions } from "../compiler/api.ts";
import { unnotedWarnings } from "../compiler/check/unnoted.ts";
import { Project } from "../compiler/index.ts";
import { builtinNotes } from "../notes/builtin.ts";
import type { Notes } from "../notes/define.ts";
import { loadNotes, shippedNotes } from "./notes.ts";
import { dependencyFolders, packageFolders } from "./packages.ts";
import { versionWarnings } from "./versions.ts";

/** Its `diagnostics()` include the warnings about packages. Throws `UsageError`. */
export function openProject(options: ProjectOptions = {}): Project {
  const { onRead } = options;
  const directory = homeOf(options);
  const notes = [...loadNotes(directory, onRead), ...(options.notes ?? [])];
  const project = open(options, notes);

  // A package that the project reaches only through another may ship notes too. That shows once the program is open.
  const nameOf = (folder: string): string => folder.replace(/^.*node_modules[/\\]/, "").replace("\\", "/");
  const direct = new Set(dependencyFolders(directory).map(nameOf));
  let indirect: Notes[];
  try {
    indirect = packageFolders(project.program.project.program.getSourceFileNames())
      .filter((folder) => !direct.has(nameOf(folder)))
      .flatMap((folder) => shippedNotes(folder, onRead));
  } catch (error) {
    project.close();
    throw error;
  }
  if (indirect.length === 0) return project;
  project.close();
  return open(options, [...indirect, ...notes]);
}

function open(options: ProjectOptions, notes: Notes[]): Project {
  return new (class extends Project {
    override diagnostics(): Diagnostic[] {
      return [
        ...super.diagnostics(),
        ...unnotedWarnings(this.program, this.analysis),
        ...versionWarnings(this.program, [...builtinNotes, ...notes], options.onRead),
      ];
    }
  })({ ...options, notes });
}

/** Where the search for `tsarc.config.ts` and `package.json` starts. */
function homeOf({ cwd = ".", tsconfig, files }: ProjectOptions): string {
  const path = resolve(cwd, tsconfig ?? files?.[0] ?? ".");
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ? path : dirname(path);
}
