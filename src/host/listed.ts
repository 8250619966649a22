// The files that belong to a project whether or not anything imports them. Any of them can make a value counted.
import { existsSync, readdirSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { file as findFile } from "empathic/find";
import type { ProjectOptions } from "../compiler/api.ts";
import { TypeScript } from "../compiler/types/process.ts";
import type { Tsconfig } from "../compiler/types/tsconfig.ts";
import type { OnRead } from "../config/packages.ts";
import { sourceName } from "../file-names.ts";
import { installedPath, isProjectFile } from "../project-files.ts";

/** The tsconfig for `entries`, and the source files that it and its references list. */
export function listedFiles(
  options: ProjectOptions,
  cwd: string,
  entries: string[],
): { tsconfig?: string; files: string[] } {
  const configs = findTsconfigs(options, cwd, entries);
  const files = configs.flatMap((config) => config.fileNames).filter((file) => sourceName.test(file));
  return { tsconfig: configs[0]?.path, files };
}

export function findTsconfigs(options: ProjectOptions, cwd: string, entries?: string[]): Tsconfig[] {
  const typescript = new TypeScript({ cwd });
  try {
    return typescript.tsconfigs(options, cwd, entries);
  } finally {
    typescript.close();
  }
}

/**
 * Options that compile `entries` together with the files that may be asked for next: those that their tsconfig lists,
 * and the neighbours of each entry that it does not list, such as the other tests.
 */
export function withListed(options: ProjectOptions, entries: string[]): ProjectOptions {
  const { tsconfig, files } = listedFiles(options, resolve(options.cwd ?? "."), entries);
  const all = new Set(files.map((file) => resolve(file)));
  for (const entry of entries) {
    if (all.has(entry) || installedPath.test(entry) || !existsSync(entry)) continue;
    for (const file of neighboursOf(entry, options.onRead)) if (isProjectFile(file, options)) all.add(file);
  }
  return { ...options, tsconfig, files: [...new Set([...entries, ...all])] };
}

/** The files in `folder`, and if `isDeep` in the folders below it that are not hidden or packages. */
export function filesIn(folder: string, isDeep: boolean, onRead?: OnRead): string[] {
  onRead?.(folder, "listing");
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith(".") || entry.name.endsWith(".min.js")) return [];
    if (entry.isDirectory()) return isDeep && entry.name !== "node_modules" ? filesIn(path, true, onRead) : [];
    return entry.isFile() ? [path] : [];
  });
}

/** All of `test/` for a file in it, at any depth. That leaves out the package's output, examples and copied code. */
export function neighboursOf(file: string, onRead?: OnRead): string[] {
  const root = dirname(findFile("package.json", { cwd: dirname(file) }) ?? file);
  const [top, ...rest] = relative(root, file).split(sep);
  return rest.length > 0 ? filesIn(join(root, top), true, onRead) : filesIn(root, false, onRead);
}
