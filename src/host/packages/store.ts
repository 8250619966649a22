// The compiled modules of packages, kept on disk by their content, for every project and host to share.
import { spawnSync } from "node:child_process";
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { compilerFiles, readEntry, writeEntries } from "../cache.ts";
import type { Outcome, Source } from "./compile.ts";

const TIME_LIMIT_MS = 300_000;

let compilerDigest: string | undefined;

/** The outcome for each source, from the cache or else by compiling it. */
export function outcomesOf(sources: readonly Source[], plainBodies: boolean): Outcome[] {
  const keys = sources.map((source) => `${plainBodies} ${keyOf(source)}`);
  const outcomes = new Map(keys.map((key) => [key, readEntry(key) as Outcome | undefined]));
  const missing = keys.flatMap((key, index) => (outcomes.get(key) === undefined ? [index] : []));
  const compiled =
    missing.length > 0
      ? compileInChild(
          missing.map((index) => sources[index]),
          plainBodies,
        )
      : undefined;
  if (compiled !== undefined) {
    const entries = compiled.map((outcome, index): [string, Outcome] => [keys[missing[index]], outcome]);
    for (const [key, outcome] of entries) outcomes.set(key, outcome);
    writeEntries(entries);
  }
  // A compiler that died may be the machine's fault, so that failure is not cached.
  return keys.map((key) => outcomes.get(key) ?? { failure: "the compiler ran out of time or memory" });
}

function keyOf({ text, format }: Source): string {
  compilerDigest ??= hash("sha1", Buffer.concat(compilerFiles().map((file) => readFileSync(file))));
  return `${compilerDigest} ${format} ${hash("sha256", text)}`;
}

function compileInChild(sources: Source[], plainBodies: boolean): Outcome[] | undefined {
  const script = fileURLToPath(new URL("compile-process.js", import.meta.url));
  const { status, output } = spawnSync(process.execPath, [script], {
    input: JSON.stringify([sources, plainBodies]),
    stdio: ["pipe", "ignore", "ignore", "pipe"],
    env: { ...process.env, NODE_OPTIONS: "" },
    maxBuffer: Infinity,
    timeout: TIME_LIMIT_MS,
  });
  return status === 0 ? (JSON.parse(String(output[3])) as Outcome[]) : undefined;
}
