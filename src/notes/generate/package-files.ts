// Reads an installed package's declarations and scripts.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export interface PackageFile {
  path: string;
  text: string;
}

export interface InstalledPackage {
  name: string;
  version: string | undefined;
  /** The real path of its code. */
  folder: string;
  /** The folder of its declarations: its own, or the one in `@types`. */
  typesFolder: string;
}

export const DECLARATIONS = /\.d\.[cm]?ts$/;
export const SCRIPTS = /\.[cm]?js$/;

export function readFile(path: string): PackageFile {
  return { path, text: new TextDecoder().decode(readFileSync(path)) };
}

/** The paths of a package's own files that match `pattern`, without those of its dependencies. */
export function filesIn(folder: string, pattern: RegExp): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return /^(node_modules$|\.)/.test(entry.name) ? [] : filesIn(path, pattern);
      return entry.isFile() && pattern.test(entry.name) ? [path] : [];
    })
    .toSorted();
}
