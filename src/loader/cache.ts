// Builds kept between runs, one for each request.
import { readEntry, writeEntries } from "../host/cache.ts";
import { hasChanged, type Input } from "../host/inputs.ts";
import { packageRoot } from "../installation.ts";
import type { Build, BuildRequest } from "./build.ts";

interface Entry {
  build: Build;
  inputs: Input[];
}

export function readCache(request: BuildRequest): Build | undefined {
  const entry = readEntry(keyOf(request)) as Entry | undefined;
  return entry?.inputs.some(hasChanged) ? undefined : entry?.build;
}

export function writeCache(request: BuildRequest, build: Build, inputs: Input[]): void {
  writeEntries([[keyOf(request), { build, inputs } satisfies Entry]]);
}

function keyOf({ entries, wide, open, finished, colour }: BuildRequest): string {
  return JSON.stringify([entries, wide, open, finished, colour, packageRoot, process.version]);
}
