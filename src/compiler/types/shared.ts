// One process of TypeScript for projects that are opened one after another.
import { type FileSystemCallbacks, serverFS } from "typescript/fs";
import type { Snapshot } from "typescript/sync";
import type { PathUse, ProjectOptions } from "../api.ts";
import { TypeScript } from "./process.ts";

type Disk = Pick<ProjectOptions, "onRead" | "overlay">;

export interface Loan {
  typescript: TypeScript;
  /** Takes the snapshots that the project still has. */
  end(snapshots: Snapshot[]): void;
}

/**
 * Each project reads the disk afresh, but TypeScript does not parse a text that the last one had. Parsing declarations
 * is most of the work of opening a small project.
 */
export class SharedTypeScript {
  #running: { typescript: TypeScript; cwd: string } | undefined;
  #borrower: Disk | undefined;
  /** The last project's snapshots, which keep its trees. */
  #kept: Snapshot[] = [];

  /** Only this folder uses it. Gives nothing while another project has the process. */
  lend(disk: Disk, cwd: string): Loan | undefined {
    if (this.#borrower) return undefined;
    if (this.#running?.cwd !== cwd) this.close();
    this.#running ??= { typescript: new TypeScript({ cwd, fs: fileSystem(() => this.#borrower ?? {}) }), cwd };
    this.#borrower = disk;
    const end = (snapshots: Snapshot[]): void => {
      if (this.#borrower !== disk) return;
      this.#borrower = undefined;
      // A project that failed to open may have lost the process.
      if (snapshots.length === 0) return this.close();
      for (const snapshot of this.#kept) snapshot.dispose();
      this.#kept = snapshots;
    };
    return { typescript: this.#running.typescript, end };
  }

  close(): void {
    this.#running?.typescript.close();
    this.#running = this.#borrower = undefined;
    this.#kept = [];
  }
}

/** A process for a project: the shared one if that is free, and otherwise one of its own. */
export function borrowTypeScript({ shared, onRead, overlay }: ProjectOptions, cwd: string): Loan {
  const disk = { onRead, overlay };
  const loan = shared?.lend(disk, cwd);
  if (loan) return loan;
  const typescript = new TypeScript({ cwd, fs: onRead || overlay ? fileSystem(() => disk) : undefined });
  return { typescript, end: () => typescript.close() };
}

/** The real file system under the overlay, with each use reported. */
function fileSystem(disk: () => Disk): FileSystemCallbacks {
  const observe =
    <Answer = never>(use: PathUse, answer?: (path: string) => Answer | undefined) =>
    (path: string): Answer | typeof serverFS.useOS => {
      disk().onRead?.(path, use);
      return answer?.(path) ?? serverFS.useOS;
    };
  return {
    readFile: observe("content", (path) =>
      disk()
        .overlay?.get(path)
        ?.replace(/^\uFEFF/, ""),
    ),
    getAccessibleEntries: observe("listing"),
    fileExists: observe("presence", (path) => disk().overlay?.has(path) || undefined),
    directoryExists: observe("presence"),
    stat: observe("presence"),
    realpath: observe("target"),
    writeFile: serverFS.useOS,
    removeFile: serverFS.useOS,
  };
}
