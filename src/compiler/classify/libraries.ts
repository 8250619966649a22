// Which libraries a project may meet: those that it imports, depends on, names by their usual global or has the types of.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as ts from "typescript/ast";
import type { ProjectOptions } from "../api.ts";
import { keyOf } from "../syntax.ts";
import { isAsset } from "../types/imports.ts";
import type { TypeInfo } from "../types/table.ts";
import type { Resolve } from "./flow/modules.ts";
import type { Package } from "./notebook.ts";
import type { FileScopes } from "./scopes.ts";
import type { Typing } from "./typing.ts";

/** The package that a specifier such as `@scope/name/file.js` is in. */
export function packageNameOf(specifier: string): string {
  return /^(@[^/]+\/)?[^/]*/.exec(specifier)![0];
}

/** The packages that the nearest `package.json` above each file lists. */
export function dependenciesAround(paths: readonly string[], onRead?: ProjectOptions["onRead"]): Set<string> {
  const names = new Set<string>();
  const folders = new Set(paths.map((path) => dirname(path)));
  for (const folder of folders) {
    const manifest = join(folder, "package.json");
    onRead?.(manifest, "content");
    if (!existsSync(manifest)) folders.add(dirname(folder));
    else {
      // Only the names matter, and a manifest that does not parse is for Node to report.
      for (const [, list] of readFileSync(manifest, "utf8").matchAll(/"\w*[dD]ependencies"\s*:\s*\{([^}]*)\}/g))
        for (const [, name] of list.matchAll(/"([^"]+)"\s*:/g)) names.add(name);
    }
  }
  return names;
}

const isCounting = (notes: Package | undefined): notes is Package => notes !== undefined && notes.handles.size > 0;

/** The libraries that a file shows a sign of, and whether it has any sign of a Managed object. */
export type Signs = [libraries: Package[], managed: boolean];

export function signsIn(
  { types, notebook, facts, members }: Typing,
  resolve: Resolve,
  { source, nodes, bindings }: FileScopes,
): Signs {
  const names = source.imports.map((specifier) => packageNameOf(keyOf(specifier) ?? ""));
  const found = new Set(names.map((name) => notebook.named(name)));
  const met = new Set<TypeInfo | undefined>();
  const loadsCopy = source.imports.some((specifier) => {
    const name = keyOf(specifier) ?? "";
    return name.startsWith(".") && !isAsset(name) && resolve(source, name) === undefined;
  });
  for (const node of nodes.keys()) {
    met.add(types.typeOf(node));
    if (members.namesLibrary(node)) found.add(notebook.withGlobal(node.name.text));
    // A UMD wrapper, or a function that is given the library, names it as a parameter. A file that loads a copy
    // of the library from among the project's files names it as a variable.
    else if (ts.isIdentifier(node) && (loadsCopy || (bindings.get(node)?.kind ?? "parameter") === "parameter"))
      found.add(notebook.withGlobal(node.text));
  }
  for (const type of met) for (const { notes } of facts.handlesIn(type)) found.add(notes);
  return [
    [...found].filter(isCounting),
    names.includes("tsarc") || [...met].some((type) => facts.mentionsManaged(type)),
  ];
}

/**
 * The libraries, and the files that imports connect with a sign of something counted. Nothing counted reaches the rest.
 */
export function findLibraries(
  typing: Typing,
  resolve: Resolve,
  files: readonly FileScopes[],
  { onRead, open }: ProjectOptions,
): [Package[], Set<ts.SourceFile>] {
  const sources = files.map(({ source }) => source);
  const listed = dependenciesAround(
    sources.map(({ fileName }) => fileName),
    onRead,
  );
  const libraries = new Set([...listed].map((name) => typing.notebook.named(name)).filter(isCounting));
  const near = new Set(libraries.size > 0 || open ? sources : []);
  for (const file of files) {
    const [found, managed] = typing.signsIn(file, resolve);
    for (const notes of found) libraries.add(notes);
    if (found.length > 0 || managed) near.add(file.source);
  }
  if (near.size === 0 || near.size === sources.length) return [[...libraries], near];

  const neighbours = new Map(sources.map((source): [ts.SourceFile, ts.SourceFile[]] => [source, []]));
  // Scripts share their globals.
  const scripts = sources.filter((source) => !source.externalModuleIndicator && !source.commonJsModuleIndicator);
  for (const source of sources) {
    const targets = source.imports.map((specifier) => resolve(source, keyOf(specifier) ?? ""));
    for (const target of scripts.includes(source) ? [...targets, scripts[0]] : targets) {
      if (target === undefined || "handles" in target) continue;
      neighbours.get(source)!.push(target);
      neighbours.get(target)!.push(source);
    }
  }
  for (const source of near) for (const other of neighbours.get(source)!) near.add(other);
  return [[...libraries], near];
}
