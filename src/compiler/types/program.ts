// Opens a TypeScript program and says which of its files are the project's own.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { SourceFile } from "typescript/ast";
import type { Program, Project, Snapshot, SyntheticProjectId } from "typescript/sync";
import { isProjectFile } from "../../project-files.ts";
import type { ProjectOptions } from "../api.ts";
import { keepTexts } from "./client.ts";
import { Imports } from "./imports.ts";
import type { TypeScript } from "./process.ts";
import { checkReadable } from "./readable.ts";
import { findRoots, type Roots } from "./roots.ts";
import { borrowTypeScript } from "./shared.ts";
import { ownerOf, type Tsconfig } from "./tsconfig.ts";

/** Maps each source whose text changed to its previous version. */
export type Edits = ReadonlyMap<SourceFile, SourceFile>;

export interface OpenProgram {
  readonly typescript: TypeScript;
  /** Replaced by each update. Only this folder uses it. */
  readonly project: Project;
  /** The files to compile. */
  readonly sources: readonly SourceFile[];
  /** Every file of the program, declarations included. It is another array after each update. */
  readonly fileNames: readonly string[];
  /** Maps each specifier in `source` that resolves to its file, which for a package is a declaration file. */
  importsOf(source: SourceFile): ReadonlyMap<string, string>;
  /** The one of `sources` at this absolute path. */
  sourceAt(path: string): SourceFile | undefined;
  /** The user's tsconfig for a file, as written: the program's own options are adjusted for analysis. */
  tsconfigOf(file: string): Tsconfig | undefined;
  /**
   * Takes in files that were changed, added or deleted. If it throws a `UsageError`, the program stays as it was.
   * Gives nothing if more than the texts of sources changed. Of the earlier projects, only those `inUse` stay open.
   */
  update(paths: string[], inUse?: ReadonlySet<Project>): Edits | undefined;
  close(): void;
}

interface State {
  roots: Roots;
  snapshot: Snapshot;
  project: Project<SyntheticProjectId>;
  fileNames: readonly string[];
  sources: SourceFile[];
  byPath: Map<string, SourceFile>;
  imports: Imports;
}

export function openProgram(options: ProjectOptions): OpenProgram {
  const cwd = resolve(options.cwd ?? ".");
  const loan = borrowTypeScript(options, cwd);
  const { typescript } = loan;
  const { api } = typescript;
  /** Changes that no update has taken in yet. */
  const pending = new Set<string>();
  const earlier = new Map<Project, Snapshot>();
  let state: State;

  function load(previous?: State): State {
    const roots = findRoots(api, options, cwd);
    const snapshot = previous
      ? previous.snapshot.update({
          fileNotifications: notifications([...pending], previous.fileNames, options),
          reconfigurePrograms: [{ id: previous.project.id, ...roots.request }],
          ensurePrograms: true,
        })
      : api.createSnapshot({ createPrograms: [roots.request] });
    const project = snapshot.getProject(previous?.project.id ?? snapshot.operation.createdPrograms![0].id)!;
    const fileNames = project.program.getSourceFileNames();
    const candidates = ownSources(project.program, fileNames, roots, options);
    candidates.forEach(keepTexts);
    const imports = new Imports(api, project.program, candidates);
    const sources = roots.hasBystanders ? reachedFrom(roots.entries, candidates, imports) : candidates;
    try {
      const known = new Set(previous?.sources);
      checkReadable(
        project.program,
        sources.filter((source) => !known.has(source)),
        cwd,
      );
    } catch (error) {
      snapshot.dispose();
      throw error;
    }
    const byPath = new Map(sources.map((source) => [resolve(source.fileName), source]));
    return { roots, snapshot, project, fileNames, sources, byPath, imports };
  }

  try {
    state = load();
  } catch (error) {
    loan.end([]);
    throw error;
  }
  return {
    typescript,
    get project() {
      return state.project;
    },
    get sources() {
      return state.sources;
    },
    get fileNames() {
      return state.fileNames;
    },
    importsOf: (source) => state.imports.of(source),
    sourceAt: (path) => state.byPath.get(path),
    tsconfigOf: (file) => ownerOf(file, state.roots.configs),
    update(paths, inUse) {
      for (const path of paths) pending.add(resolve(cwd, path));
      const previous = state;
      state = load(previous);
      const edits = [...pending].every((path) => previous.byPath.has(path)) ? editsBetween(previous, state) : undefined;
      if (edits !== undefined) state.imports.inherit(previous.imports);
      pending.clear();
      for (const [project, snapshot] of earlier.set(previous.project, previous.snapshot)) {
        if (edits !== undefined && inUse?.has(project)) continue;
        snapshot.dispose();
        earlier.delete(project);
      }
      return edits;
    },
    close: () => loan.end([state.snapshot, ...earlier.values()]),
  };
}

/** Returns nothing unless both states have the same files in the same order, which decides how declarations merge. */
function editsBetween(before: State, after: State): Edits | undefined {
  const namesIn = ({ fileNames, sources }: State): string =>
    [...fileNames, ...sources.map(({ fileName }) => fileName)].join("\n");
  if (namesIn(before) !== namesIn(after)) return undefined;
  const pairs = after.sources.map((source, index) => [source, before.sources[index]] as const);
  return new Map(pairs.filter(([now, old]) => now !== old));
}

function notifications(
  paths: string[],
  fileNames: readonly string[],
  { overlay }: ProjectOptions,
): Record<"changed" | "created" | "deleted", string[]> {
  const known = new Set(fileNames);
  const present = paths.filter((path) => overlay?.has(path) || existsSync(path));
  return {
    changed: present,
    created: present.filter((path) => !known.has(path)),
    deleted: paths.filter((path) => !present.includes(path)),
  };
}

function ownSources(program: Program, all: readonly string[], roots: Roots, options: ProjectOptions): SourceFile[] {
  const named = new Set(options.files && roots.entries);
  const names = all.filter(
    (name) =>
      isProjectFile(name, { isNamed: named.has(name), onRead: options.onRead }) && !options.isFinished?.(resolve(name)),
  );
  // One at a time, trees arrive as bytes. In a batch they would be base64 inside JSON.
  return names.flatMap((name) => program.getSourceFile(name) ?? []);
}

function reachedFrom(entries: string[], sources: SourceFile[], imports: Imports): SourceFile[] {
  const byName = new Map<string, SourceFile>(sources.map((source) => [source.fileName, source]));
  const reached = new Set(entries.flatMap((entry) => byName.get(entry) ?? []));
  for (const source of reached) {
    for (const file of imports.of(source).values()) if (byName.has(file)) reached.add(byName.get(file)!);
  }
  return sources.filter((source) => reached.has(source));
}
