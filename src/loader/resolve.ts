// Finds the file that an import means, where Node's own rules would not.
import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { declarationName, describedBy } from "../file-names.ts";
import { ownModules } from "../installation.ts";
import { installedPath } from "../project-files.ts";
import type { BuiltFile } from "./build.ts";

const extensions = [".ts", ".tsx", ".js", ".jsx", ".json"];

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
  if (importer === undefined || (!built && installedPath.test(importer))) return [specifier];

  // What runs must be what was compiled against, whichever of `paths`, `baseUrl` or `rootDirs` led there.
  const typed = built && Object.hasOwn(built.imports, specifier) ? built.imports[specifier] : undefined;
  if (typed !== undefined && !declarationName.test(typed)) return [typed];
  if (/^\.\.?(\/|$)/.test(specifier) || isAbsolute(specifier)) {
    const found = findSource(resolve(dirname(importer), specifier));
    return found === undefined ? [specifier] : [specifier, found];
  }
  // The JavaScript behind an alias's declarations, or a package's file with no extension.
  if (typed !== undefined) return [specifier, describedBy(typed)];
  return built ? [specifier, `${specifier}.js`, `${specifier}/index.js`] : [specifier];
}
