// Finds the file that an import means, where Node's own rules would not.
import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, resolve, sep } from "node:path";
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

/** A path for Node to resolve in place of `specifier`, or nothing to leave it to Node. */
export function redirect(
  specifier: string,
  importer: string | undefined,
  built: BuiltFile | undefined,
): string | undefined {
  const own = ownModules.get(specifier);
  if (own) return own;
  if (importer === undefined || (!built && importer.includes(`${sep}node_modules${sep}`))) return undefined;

  // What runs must be what was compiled against, whichever of `paths`, `baseUrl` or `rootDirs` led there.
  const typed = built && Object.hasOwn(built.imports, specifier) ? built.imports[specifier] : undefined;
  if (typed !== undefined && !/\.d\.[cm]?ts$/.test(typed)) return typed;
  if (/^\.\.?(\/|$)/.test(specifier) || isAbsolute(specifier)) {
    return findSource(resolve(dirname(importer), specifier));
  }
  return undefined;
}

/** What to try once Node has failed: the JavaScript behind an alias's declarations, or a package's file with no extension. */
export function lastResorts(specifier: string, built: BuiltFile | undefined): string[] {
  if (!built) return [];
  if (!Object.hasOwn(built.imports, specifier)) return [`${specifier}.js`, `${specifier}/index.js`];
  return [built.imports[specifier].replace(/\.d\.([cm]?)ts$/, ".$1js")];
}
