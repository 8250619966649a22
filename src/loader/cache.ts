// Builds kept between runs: one file for each request, a checksum and then JSON.
import { hash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { hasChanged, type Input } from "../host/inputs.ts";
import { packageRoot } from "../installation.ts";
import type { Build, BuildRequest } from "./build.ts";

interface Entry {
  build: Build;
  inputs: Input[];
}

const lifetimeMs = 30 * 24 * 60 * 60 * 1000;

export function readCache(request: BuildRequest): Build | undefined {
  try {
    const [checksum, json] = readFileSync(pathOf(request), "utf8").split("\n");
    if (hash("sha1", json) !== checksum) return undefined;
    const { build, inputs } = JSON.parse(json) as Entry;
    return inputs.some(hasChanged) ? undefined : build;
  } catch {
    return undefined;
  }
}

export async function writeCache(request: BuildRequest, build: Build, inputs: Input[]): Promise<void> {
  const { default: writeFileAtomic } = await import("write-file-atomic");
  const json = JSON.stringify({ build, inputs } satisfies Entry);
  try {
    const path = pathOf(request);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(path, `${hash("sha1", json)}\n${json}`, { fsync: false });
    removeOld(dirname(path));
  } catch {
    // With a full or read-only disk, the next run compiles again.
  }
}

function pathOf({ entries, wide, open, finished, colour }: BuildRequest): string {
  const { TSARC_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  const directory = TSARC_CACHE_DIR || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "tsarc");
  return resolve(
    directory,
    `${hash("sha1", JSON.stringify([entries, wide, open, finished, colour, packageRoot, process.version]))}.build`,
  );
}

function removeOld(directory: string): void {
  for (const name of readdirSync(directory).filter((found) => /^[\da-f]{40}\.build$/.test(found))) {
    const path = join(directory, name);
    if (Date.now() - statSync(path).mtimeMs > lifetimeMs) rmSync(path);
  }
}
