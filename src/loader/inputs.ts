// Everything on disk that a build looked at, with fingerprints to tell whether it would see the same again.
import { hash } from "node:crypto";
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import type { PathUse } from "../compiler/api.ts";

/** `bytes` is `content` for a file so new that a second write could leave its times unchanged. */
type Measure = PathUse | "bytes";

export type Input = [path: string, measure: Measure, fingerprint: string];

/** The coarsest clock of a common file system, FAT's, ticks every two seconds. */
const clockTickMs = 2500;

export class Inputs {
  readonly #seen = new Map<string, Input>();

  /** Call it before the read, so that a write in between makes the build stale rather than wrong. */
  readonly record = (path: string, use: PathUse): void => {
    const key = `${use} ${path}`;
    if (this.#seen.has(key)) return;
    const measure = use === "content" && isRecent(path) ? "bytes" : use;
    this.#seen.set(key, [path, measure, fingerprint(path, measure)]);
  };

  list(): Input[] {
    return [...this.#seen.values()].filter(
      ([path, measure]) => measure !== "presence" || !this.#seen.has(`content ${path}`),
    );
  }
}

export function areUnchanged(inputs: readonly Input[]): boolean {
  return inputs.every(([path, measure, expected]) => fingerprint(path, measure) === expected);
}

function isRecent(path: string): boolean {
  try {
    const { mtimeMs, ctimeMs } = statSync(path);
    return Date.now() - Math.max(mtimeMs, ctimeMs) < clockTickMs;
  } catch {
    return false;
  }
}

function fingerprint(path: string, measure: Measure): string {
  try {
    if (measure === "bytes") return hash("sha1", readFileSync(path));
    if (measure === "target") return realpathSync.native(path);
    if (measure === "listing") return hash("sha1", sourceNames(path).join("/"));
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return "";
    if (measure === "presence") return stats.isDirectory() ? "folder" : "file";
    return `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
  } catch {
    return "";
  }
}

/** A program that writes its results beside its source must not make itself stale. */
function sourceNames(directory: string): string[] {
  return readdirSync(directory, { withFileTypes: true })
    .filter((entry) => !entry.isFile() || /\.[cm]?[jt]sx?$/.test(entry.name))
    .map((entry) => entry.name)
    .sort();
}
