// Decides which modules of which packages are compiled: those in use, of the utilities that a counted value reaches.
import { existsSync, readFileSync } from "node:fs";
import { dirname, sep } from "node:path";
import { packageNameOf } from "../../compiler/classify/libraries.ts";
import { findPackage, type OnRead, packageFolders, readManifest } from "../../config/packages.ts";
import { importsRuntime } from "../../project-files.ts";
import type { Format } from "../format.ts";
import { choiceFor, type Choices, objectionToCode, objectionToPackage } from "./rule.ts";
import { type Import, type Resolver, survey, type Survey, type SurveyedModule } from "./survey.ts";

export interface PackagePlan {
  name: string;
  /** Why the package is not compiled. */
  objection?: string;
  /** Whether tsarc built the package, so that it counts already. */
  isBuilt?: boolean;
  /** The modules to compile. */
  used: Map<string, Format>;
}

export interface Plan {
  /** By their real folders. */
  packages: Map<string, PackagePlan>;
  plainBodies: boolean;
}

export interface Rules {
  choices: Choices;
  /** The packages that have notes. */
  noted: string[];
  plainBodies: boolean;
  onRead?: OnRead;
}

/** The installed package that holds `file`. */
export function folderOf(file: string): string | undefined {
  return packageFolders([file.replaceAll(sep, "/")]).at(0);
}

/** The installed package that an import names. A linked one is its author's own code, and is compiled by building it. */
export function packageOf({ specifier, importer }: Import, onRead?: OnRead): string | undefined {
  const folder = /^[./#]/.test(specifier)
    ? undefined
    : findPackage(packageNameOf(specifier), dirname(importer), onRead)?.folder;
  return folder && folderOf(`${folder}${sep}`);
}

/** `roots` has the imports of each package that is reached. */
export function planPackages(roots: ReadonlyMap<string, Import[]>, resolver: Resolver, rules: Rules): Plan {
  const plan: Plan = { packages: new Map(), plainBodies: rules.plainBodies };
  for (const [folder, imports] of roots) {
    const root = planOf(plan, folder, rules);
    if (root.objection !== undefined) continue;
    const found = survey(imports, resolver, ["tsarc", ...rules.noted]);
    if (found === undefined) root.objection = "its imports cannot all be followed";
    else addModules(plan, found, rules);
  }
  return plan;
}

function planOf({ packages }: Plan, folder: string, { choices, onRead }: Rules): PackagePlan {
  if (!packages.has(folder)) {
    const name = folder.replace(/^.*\/node_modules\//, "");
    const chosen = choiceFor(name, choices);
    const objection =
      chosen === undefined
        ? objectionToPackage(folder, readManifest(folder, onRead) ?? {})
        : chosen
          ? undefined
          : "package.json says so";
    packages.set(folder, { name, objection, used: new Map() });
  }
  return packages.get(folder)!;
}

/** Goes from each package that passes the rule to those that it uses. */
function addModules(plan: Plan, { entries, modules }: Survey, rules: Rules): void {
  const byFolder = new Map<string | undefined, [string, SurveyedModule][]>();
  for (const entry of modules) {
    // The survey also lists modules that a package's `browser` field empties.
    const folder = existsSync(entry[0]) ? folderOf(entry[0]) : undefined;
    if (byFolder.get(folder)?.push(entry) === undefined) byFolder.set(folder, [entry]);
  }
  const folders = new Set(entries.map(folderOf));
  for (const folder of folders) {
    if (folder === undefined) continue;
    const [each, own] = [planOf(plan, folder, rules), byFolder.get(folder) ?? []];
    if (each.objection !== undefined) continue;
    const used = own.filter(([, { bytes }]) => bytes > 0);
    for (const [file] of used) rules.onRead?.(file, "content");
    each.isBuilt ||= used.some(([file]) => importsRuntime(readFileSync(file, "utf8")));
    if (!each.isBuilt && choiceFor(each.name, rules.choices) === undefined) each.objection = objectionToCode(own);
    if (each.objection !== undefined) continue;
    for (const [file, { format }] of each.isBuilt ? [] : used) if (format !== undefined) each.used.set(file, format);
    for (const [, { imports }] of own) for (const file of imports) folders.add(folderOf(file));
  }
}
