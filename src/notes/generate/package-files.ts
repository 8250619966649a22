// Finds an installed package and reads its declarations and scripts.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as find from "empathic/find";
import { UsageError } from "../../compiler/api.ts";

export interface PackageFile {
  path: string;
  text: string;
}

export interface InstalledPackage {
  name: string;
  version: string | undefined;
  declarations: PackageFile[];
  scripts: PackageFile[];
}

export function readPackage(name: string, cwd: string): InstalledPackage {
  // Not `require.resolve`: a package's `exports` may hide its package.json.
  const manifest = find.file(join("node_modules", name, "package.json"), { cwd });
  if (manifest === undefined) {
    throw new UsageError(`The package "${name}" is not installed in ${cwd}. Install it first: npm install ${name}`);
  }
  const paths = filesIn(dirname(manifest));
  const read = (pattern: RegExp): PackageFile[] =>
    paths.filter((path) => pattern.test(path)).map((path) => ({ path, text: textOf(path) }));
  const { version } = JSON.parse(textOf(manifest)) as { version?: string };
  return { name, version, declarations: read(/\.d\.[cm]?ts$/), scripts: read(/\.[cm]?js$/) };
}

function textOf(path: string): string {
  return new TextDecoder().decode(readFileSync(path));
}

/** The package's own files, without those of its dependencies. */
function filesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return entry.name === "node_modules" ? [] : filesIn(path);
      return entry.isFile() ? [path] : [];
    })
    .toSorted();
}
