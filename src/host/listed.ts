// The files that a project is said to have, whether or not anything imports them.
import { resolve } from "node:path";
import { API } from "typescript/sync";
import type { ProjectOptions } from "../compiler/api.ts";
import { readTsconfigs } from "../compiler/types/tsconfig.ts";
import { sourceName } from "../file-names.ts";

/** The tsconfig for `entries`, and the source files that it and its references list. Any of them can make a type counted. */
export function listedFiles(
  options: ProjectOptions,
  cwd: string,
  entries: string[],
): { tsconfig?: string; files: string[] } {
  const api = new API({ cwd });
  try {
    const configs = readTsconfigs(api, options, cwd, entries);
    const files = configs.flatMap((config) => config.fileNames).filter((file) => sourceName.test(file));
    return { tsconfig: configs[0]?.path, files };
  } finally {
    api.close();
  }
}

/** Options that compile `entries` together with the files that their tsconfig lists. */
export function withListed(options: ProjectOptions, entries: string[]): ProjectOptions {
  const { tsconfig, files } = listedFiles(options, resolve(options.cwd ?? "."), entries);
  return { ...options, tsconfig, files: [...new Set([...entries, ...files.map((file) => resolve(file))])] };
}
