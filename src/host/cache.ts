// What is kept between runs: one file for each key, with a checksum and then JSON.
import { hash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { packageRoot } from "../installation.ts";

const require = createRequire(import.meta.url);
const lifetimeMs = 30 * 24 * 60 * 60 * 1000;

export function readEntry(key: string): unknown {
  try {
    const [checksum, json] = readFileSync(pathOf(key), "utf8").split("\n");
    return hash("sha1", json) === checksum ? JSON.parse(json) : undefined;
  } catch {
    return undefined;
  }
}

export function writeEntries(entries: readonly [key: string, value: unknown][]): void {
  // Loaded here because a run that finds its entries has no use for it.
  const writeFileAtomic = require("write-file-atomic") as typeof import("write-file-atomic");
  try {
    mkdirSync(cacheFolder(), { recursive: true, mode: 0o700 });
    for (const [key, value] of entries) {
      const json = JSON.stringify(value);
      writeFileAtomic.sync(pathOf(key), `${hash("sha1", json)}\n${json}`, { fsync: false });
    }
    removeOld(cacheFolder());
  } catch {
    // With a full or read-only disk, the next run compiles again.
  }
}

/**
 * The files that every output depends on. A version number would miss a copy that was patched or built from a checkout.
 */
export function compilerFiles(): string[] {
  const dist = join(packageRoot, "dist");
  return [
    join(packageRoot, "package.json"),
    ...["typescript", "esbuild"].map((name) => require.resolve(`${name}/package.json`)),
    ...readdirSync(dist, { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".js"))
      .map((name) => join(dist, name)),
  ];
}

function cacheFolder(): string {
  const { TSARC_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  return resolve(TSARC_CACHE_DIR || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "tsarc"));
}

function pathOf(key: string): string {
  return join(cacheFolder(), `${hash("sha1", key)}.build`);
}

function removeOld(directory: string): void {
  for (const name of readdirSync(directory).filter((found) => /^[\da-f]{40}\.build$/.test(found))) {
    const path = join(directory, name);
    if (Date.now() - statSync(path).mtimeMs > lifetimeMs) rmSync(path);
  }
}
