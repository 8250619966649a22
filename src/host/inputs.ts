// Everything on disk that a compilation looked at, with fingerprints to tell whether it would see the same again.
import { hash } from "node:crypto";
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import type { PathUse } from "../compiler/api.ts";
import { sourceName } from "../file-names.ts";

export interface Input {
  path: string;
  use: PathUse;
  /** Empty if nothing is there. */
  fingerprint: string;
  /** The file was so new that a second write could leave its times unchanged, so its bytes are compared instead. */
  isRecent?: true;
}

/** The coarsest clock of a common file system, FAT's, ticks every two seconds. */
const clockTickMs = 2500;

export class Inputs {
  readonly #seen = new Map<string, Input>();
  #files: string[] | undefined;

  /** The files that were read and found. */
  get files(): string[] {
    return (this.#files ??= this.list().flatMap((input) =>
      input.use === "content" && input.fingerprint ? [input.path] : [],
    ));
  }

  /** Call it before the read, so that a write in between makes the build stale rather than wrong. */
  record(path: string, use: PathUse): void {
    if (!this.#seen.has(`${use} ${path}`)) this.renew(path, use);
  }

  /** Takes what is on disk now as the state to compare with. */
  renew(path: string, use: PathUse): void {
    const input: Input = { path, use, fingerprint: "" };
    if (use === "content" && isRecent(path)) input.isRecent = true;
    this.#files = undefined;
    this.#seen.set(`${use} ${path}`, { ...input, fingerprint: fingerprintOf(input) });
  }

  list(): Input[] {
    return [...this.#seen.values()].filter(({ path, use }) => use !== "presence" || !this.#seen.has(`content ${path}`));
  }
}

export function hasChanged(input: Input): boolean {
  return fingerprintOf(input) !== input.fingerprint;
}

function isRecent(path: string): boolean {
  try {
    const { mtimeMs, ctimeMs } = statSync(path);
    return Date.now() - Math.max(mtimeMs, ctimeMs) < clockTickMs;
  } catch {
    return false;
  }
}

function fingerprintOf({ path, use, isRecent }: Input): string {
  try {
    if (isRecent) return hash("sha1", readFileSync(path));
    if (use === "target") return realpathSync.native(path);
    if (use === "listing") return hash("sha1", sourceNames(path).join("/"));
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return "";
    if (use === "presence") return stats.isDirectory() ? "folder" : "file";
    return `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
  } catch {
    return "";
  }
}

/** An editor's temporary files, and results that a program writes beside its source, change no project. */
function sourceNames(directory: string): string[] {
  return readdirSync(directory, { withFileTypes: true })
    .filter((entry) => !entry.isFile() || sourceName.test(entry.name))
    .map((entry) => entry.name)
    .sort();
}
