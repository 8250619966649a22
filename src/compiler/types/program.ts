// Opens a TypeScript program and says which of its files are the project's own.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { SourceFile } from "typescript/ast";
import { createFileSystemLayer, type FileSystemCallbacks, serverFS } from "typescript/fs";
import { API, type Program, type Project, type Snapshot, type SyntheticProjectId } from "typescript/sync";
import { type PathUse, type ProjectOptions, UsageError } from "../api.ts";
import { resolvedImports } from "./imports.ts";
import { pipeline } from "./overlap.ts";
import { declarationName, findRoots, type Roots } from "./roots.ts";
import { decodeTree } from "./trees.ts";
import { describeError, ownerOf, type Tsconfig } from "./tsconfig.ts";

export interface OpenProgram {
  readonly api: API;
  /** Replaced by each update. */
  readonly project: Project;
  /** The files to compile. */
  readonly sources: readonly SourceFile[];
  /** The user's tsconfig for a file, as written: the program's own options are adjusted for analysis. */
  tsconfigOf(file: string): Tsconfig | undefined;
  /** Takes in files that were changed, added or deleted. If it throws a `UsageError`, the program stays as it was. */
  update(paths: string[]): void;
  close(): void;
}

interface State {
  roots: Roots;
  snapshot: Snapshot;
  project: Project<SyntheticProjectId>;
  sources: SourceFile[];
}

export function openProgram(options: ProjectOptions): OpenProgram {
  const cwd = resolve(options.cwd ?? ".");
  const api = new API({ cwd, fs: options.onRead && observedFileSystem(options.onRead) });
  /** Changes that no update has taken in yet. */
  const pending = new Set<string>();
  let state: State;

  function load(previous?: State): State {
    const roots = findRoots(api, options, cwd);
    const snapshot = previous
      ? previous.snapshot.update({
          fileNotifications: notifications([...pending], previous.project.program),
          reconfigurePrograms: [{ id: previous.project.id, ...roots.request }],
          ensurePrograms: true,
        })
      : api.createSnapshot({
          createPrograms: [roots.request],
          fileSystem: options.overlay && createFileSystemLayer([...options.overlay]),
        });
    const project = snapshot.getProject(previous?.project.id ?? snapshot.operation.createdPrograms![0].id)!;
    const sources = ownSources(api, project.program, roots, options);
    const errors = sources.length > 0 ? project.program.getSyntacticDiagnostics(sources.map((s) => s.fileName)) : [];
    if (errors.length === 0) return { roots, snapshot, project, sources };
    snapshot.dispose();
    // Later errors in a file are mostly echoes of its first.
    const firsts = errors.filter((error, i) => error.fileName !== errors[i - 1]?.fileName);
    throw new UsageError(firsts.map((error) => describeError(error, "syntax error", cwd, cwd)).join("\n"));
  }

  try {
    state = load();
  } catch (error) {
    api.close();
    throw error;
  }
  return {
    api,
    get project() {
      return state.project;
    },
    get sources() {
      return state.sources;
    },
    tsconfigOf: (file) => ownerOf(file, state.roots.configs),
    update(paths) {
      for (const path of paths) pending.add(resolve(cwd, path));
      const previous = state;
      state = load(previous);
      pending.clear();
      previous.snapshot.dispose();
    },
    close: () => api.close(),
  };
}

function notifications(paths: string[], program: Program): Record<"changed" | "created" | "deleted", string[]> {
  const known = new Set<string>(program.getSourceFileNames());
  const present = paths.filter((path) => existsSync(path));
  return {
    changed: present,
    created: present.filter((path) => !known.has(path)),
    deleted: paths.filter((path) => !present.includes(path)),
  };
}

function ownSources(api: API, program: Program, roots: Roots, options: ProjectOptions): SourceFile[] {
  const named = new Set(options.files && roots.entries);
  const isOwn = (name: string): boolean => {
    if (declarationName.test(name) || name.endsWith(".json")) return false;
    if (name.includes("/node_modules/") && !named.has(name)) return false;
    // JavaScript with declarations beside it is someone's finished output.
    const declarations = name.replace(/\.([cm]?)jsx?$/, ".d.$1ts");
    if (declarations === name) return true;
    options.onRead?.(declarations, "presence");
    return !existsSync(declarations);
  };
  const names = program.getSourceFileNames().filter(isOwn);
  // One at a time, trees arrive as bytes. In a batch they would be base64 inside JSON.
  const sources: SourceFile[] = [];
  pipeline(
    api,
    names,
    (name) => program.getSourceFile(name),
    (source) => source && sources.push(decodeTree(source)),
  );
  if (!roots.hasBystanders) return sources;

  const byName = new Map<string, SourceFile>(sources.map((source) => [source.fileName, source]));
  const reached = new Set(roots.entries.flatMap((entry) => byName.get(entry) ?? []));
  for (const source of reached) {
    for (const file of resolvedImports(api, program, source).values()) {
      if (byName.has(file)) reached.add(byName.get(file)!);
    }
  }
  return sources.filter((source) => reached.has(source));
}

/** The real file system, with each use reported. */
function observedFileSystem(onRead: NonNullable<ProjectOptions["onRead"]>): FileSystemCallbacks {
  const observe =
    (use: PathUse) =>
    (path: string): typeof serverFS.useOS => {
      onRead(path, use);
      return serverFS.useOS;
    };
  return {
    readFile: observe("content"),
    getAccessibleEntries: observe("listing"),
    fileExists: observe("presence"),
    directoryExists: observe("presence"),
    stat: observe("presence"),
    realpath: observe("target"),
    writeFile: serverFS.useOS,
    removeFile: serverFS.useOS,
  };
}
