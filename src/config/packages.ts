// Installed packages, as far as notes are concerned with them.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { up } from "empathic/walk";
import { type ProjectOptions, UsageError } from "../compiler/api.ts";
import type { InstalledPackage } from "../notes/generate/package-files.ts";

export type OnRead = ProjectOptions["onRead"];

export interface Manifest {
  name?: string;
  version?: string;
  type?: string;
  main?: string;
  exports?: unknown;
  /** Set by the tools that build native addons. */
  napi?: unknown;
  binary?: unknown;
  tsarc?: { notes?: unknown; packages?: unknown };
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
}

export function readManifest(directory: string, onRead?: OnRead): Manifest | undefined {
  const path = join(directory, "package.json");
  onRead?.(path, "content");
  if (!existsSync(path)) return undefined;
  try {
    return JSON.parse(readFileSync(path, "utf8").replace(/^\uFEFF/, "")) as Manifest;
  } catch (error) {
    throw new UsageError(`${path} is not valid JSON: ${(error as Error).message}`);
  }
}

export function nearestManifest(directory: string, onRead?: OnRead): Manifest | undefined {
  for (const folder of up(directory)) {
    const manifest = readManifest(folder, onRead);
    if (manifest) return manifest;
  }
  return undefined;
}

/** The folders of the installed packages that the package around `directory` asks for. */
export function dependencyFolders(directory: string, onRead?: OnRead): string[] {
  const own = nearestManifest(directory, onRead) ?? {};
  const wanted = { ...own.dependencies, ...own.devDependencies, ...own.peerDependencies, ...own.optionalDependencies };
  return Object.keys(wanted).flatMap((name) => installedFolder(name, directory, onRead) ?? []);
}

/** Not `require.resolve`: a package's `exports` may hide its package.json. */
function installedFolder(name: string, directory: string, onRead?: OnRead): string | undefined {
  return up(directory)
    .map((folder) => join(folder, "node_modules", name))
    .find((folder) => {
      onRead?.(folder, "presence");
      return existsSync(folder);
    });
}

/** The package that code in `directory` gets by `name`. */
export function findPackage(name: string, directory: string, onRead?: OnRead): InstalledPackage | undefined {
  const [folder, types] = [name, `@types/${name.replace(/^@(.+)\//, "$1__")}`].map((each) => {
    const found = installedFolder(each, directory, onRead);
    return found && realpathSync(found);
  });
  if (folder === undefined) return undefined;
  return { name, version: readManifest(folder, onRead)?.version, folder, typesFolder: types ?? folder };
}

/** The folders of the installed packages that hold `files`. */
export function packageFolders(files: readonly string[]): string[] {
  return [...new Set(files.flatMap((file) => /^.*\/node_modules\/(@[^/]+\/)?[^/]+(?=\/)/.exec(file)?.[0] ?? []))];
}
