// The packages that a program uses, and the free methods that their objects have.
import { dirname } from "node:path";
import { up } from "empathic/walk";
import type { Node } from "typescript/ast";
import type { OpenProgram } from "../compiler/types/program.ts";
import { DECLARATIONS, filesIn, type InstalledPackage, readFile, SCRIPTS } from "../notes/generate/package-files.ts";
import { findPackage, nearestManifest, type OnRead, packageFolders, readManifest } from "./packages.ts";

export interface UsedPackage extends InstalledPackage {
  /** The first specifier that names the package. A package that the program reaches in another way has none. */
  importedAt?: Node;
  /** The package's declaration files that the program has loaded. */
  loaded: string[];
}

const PACKAGE_NAME = /^(@[^/]+\/)?[^./#][^/:]*(?=\/|$)/;

/** A cache, since several checks ask. Each update of the program brings a new key. */
const known = new WeakMap<OpenProgram["fileNames"], UsedPackage[]>();

/** The packages that the program imports or whose declarations it reaches, and the `dependencies` around `home`. */
export function packagesInUse(program: OpenProgram, home: string, onRead?: OnRead): UsedPackage[] {
  if (!known.has(program.fileNames)) known.set(program.fileNames, findInUse(program, home, onRead));
  return known.get(program.fileNames)!;
}

function findInUse(program: OpenProgram, home: string, onRead: OnRead): UsedPackage[] {
  const found = new Map<string, UsedPackage>();
  const add = (installed: InstalledPackage | undefined, importedAt?: Node): void => {
    if (installed !== undefined && !found.has(installed.name))
      found.set(installed.name, { ...installed, importedAt, loaded: [] });
  };
  for (const source of program.sources) {
    for (const specifier of source.imports.filter((each) => each.pos >= 0)) {
      const name = PACKAGE_NAME.exec(specifier.getText().slice(1, -1))?.[0];
      if (name !== undefined && !found.has(name)) add(findPackage(name, dirname(source.fileName), onRead), specifier);
    }
  }
  for (const name of Object.keys(nearestManifest(home, onRead)?.dependencies ?? {}))
    add(findPackage(name, home, onRead));

  for (const [folder, files] of declarationsByPackage(program, onRead)) {
    const { name, version } = readManifest(folder, onRead) ?? {};
    if (name !== undefined && !name.startsWith("@types/")) add({ name, version, folder, typesFolder: folder });
    for (const used of found.values()) if (used.typesFolder.replaceAll("\\", "/") === folder) used.loaded = files;
  }
  return [...found.values()];
}

/**
 * The loaded declaration files, by their package's folder. A package may lie outside `node_modules`, as wasm-pack's
 * `pkg` does, if it holds no compiled file.
 */
function declarationsByPackage(program: OpenProgram, onRead: OnRead): Map<string, string[]> {
  const own = new Set(
    [...new Set(program.sources.map(({ fileName }) => dirname(fileName)))].flatMap((each) => up(each)),
  );
  const local = (file: string): string | undefined =>
    up(dirname(file)).find((folder) => !own.has(folder) && readManifest(folder, onRead)?.name !== undefined);
  const groups = new Map<string, string[]>();
  for (const file of program.fileNames) {
    if (!DECLARATIONS.test(file) || /\/lib\.[a-z0-9.]+\.d\.ts$/.test(file)) continue;
    const folder = (packageFolders([file])[0] ?? local(file))?.replaceAll("\\", "/");
    if (folder !== undefined && groups.get(folder)?.push(file) === undefined) groups.set(folder, [file]);
  }
  return groups;
}

const FREES = "free|delete|release|dispose|destroy|close";
/** A method with no parameters, and not a function of the package. */
const DECLARED = new RegExp(String.raw`(?<=(?:^|[{;])\s*(?:public )?)(?:${FREES})(?=\(\):|: \(\) =>)`, "gm");
const DEFINED = new RegExp(
  String.raw`(?<=(?:^|[{}])\s*)(?:${FREES})(?=\(\) ?\{)|(?<=\.prototype\.)(?:${FREES})(?= ?=)`,
  "gm",
);

/** The methods of a package's objects whose names suggest a free, the likeliest first. */
export function freeMethods({ folder, typesFolder, loaded }: UsedPackage): string[] {
  const declarations = loaded.length > 0 ? loaded : filesIn(typesFolder, DECLARATIONS);
  const [paths, pattern] = declarations.length > 0 ? [declarations, DECLARED] : [filesIn(folder, SCRIPTS), DEFINED];
  const found = new Set(paths.flatMap((path) => readFile(path).text.match(pattern) ?? []));
  return FREES.split("|").filter((name) => found.has(name));
}
