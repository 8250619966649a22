// Finds the file that an import means, where Node's own rules would not.
import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, resolve, sep } from "node:path";
import { describedBy } from "../file-names.ts";
import { ownModules, packageRoot } from "../installation.ts";
import type { BuiltFile } from "./build.ts";

const extensions = [".ts", ".tsx", ".js", ".jsx", ".json"];

export function isTypeScript(file: string): boolean {
  return /\.([cm]?ts|[jt]sx)$/.test(file) && !/\.d\.[cm]?ts$/.test(file);
}

/** The same rule as the compiler's, for a file that it has not seen yet. */
export function isProjectCode(file: string): boolean {
  if (file.includes(`${sep}node_modules${sep}`) || file.startsWith(join(packageRoot, "dist", sep))) return false;
  return isTypeScript(file) || (/\.[cm]?js$/.test(file) && !existsSync(file.replace(/\.([cm]?)js$/, ".d.$1ts")));
}

/** The file at `path`, its TypeScript source, the same with an extension, or the folder's index. */
export function findSource(path: string): string | undefined {
  return [
    path,
    path.replace(/\.([cm]?)js$/, ".$1ts"),
    path.replace(/\.jsx?$/, ".tsx"),
    ...extensions.map((extension) => path + extension),
    ...extensions.map((extension) => join(path, `index${extension}`)),
  ].find((candidate) => existsSync(candidate) && statSync(candidate).isFile());
}

/** What `specifier` may mean, in the order to try: paths, and specifiers for Node to resolve. */
export function candidates(specifier: string, importer: string | undefined, built: BuiltFile | undefined): string[] {
  const own = ownModules.get(specifier);
  if (own) return [own];
  if (importer === undefined || (!built && importer.includes(`${sep}node_modules${sep}`))) return [specifier];

  // What runs must be what was compiled against, whichever of `paths`, `baseUrl` or `rootDirs` led there.
  const typed = built && Object.hasOwn(built.imports, specifier) ? built.imports[specifier] : undefined;
  if (typed !== undefined && !/\.d\.[cm]?ts$/.test(typed)) return [typed];
  if (/^\.\.?(\/|$)/.test(specifier) || isAbsolute(specifier)) {
    const found = findSource(resolve(dirname(importer), specifier));
    return found === undefined ? [specifier] : [specifier, found];
  }
  // The JavaScript behind an alias's declarations, or a package's file with no extension.
  if (typed !== undefined) return [specifier, describedBy(typed)];
  return built ? [specifier, `${specifier}.js`, `${specifier}/index.js`] : [specifier];
}
