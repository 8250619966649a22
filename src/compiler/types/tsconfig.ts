// Finds and reads the tsconfig files of a project.
import { statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { up } from "empathic/walk";
import type { API, Diagnostic, ParsedCommandLine } from "typescript/sync";
import { type ProjectOptions, UsageError } from "../api.ts";

export interface Tsconfig extends ParsedCommandLine {
  path: string;
}

/** An empty file list is how a solution is written, and does not matter when entry files are given. */
const emptyListCodes = new Set([18002, 18003]);
/** Options and values that older versions accept and this one has dropped. None bears on ownership. */
const retired =
  /^Unknown compiler option '(charset|importsNotUsedAsValues|keyofStringsOnly|noImplicitUseStrict|noStrictGenericChecks|out|preserveValueImports|suppressExcessPropertyErrors|suppressImplicitAnyIndexErrors)'/;

/** The project's tsconfig, then every one that it references. Empty if it has none. */
export function readTsconfigs(api: API, options: ProjectOptions, cwd: string, entries?: string[]): Tsconfig[] {
  const first =
    options.tsconfig === undefined
      ? nearestTsconfig(entries?.length ? dirname(entries[0]) : cwd, options)
      : resolve(cwd, options.tsconfig);
  const configs = new Map<string, Tsconfig>();
  const visit = (given: string): void => {
    const path = statSync(given, { throwIfNoEntry: false })?.isDirectory() ? join(given, "tsconfig.json") : given;
    if (configs.has(path)) return;
    const config = readTsconfig(api, path, cwd);
    configs.set(path, config);
    for (const reference of config.projectReferences ?? []) visit(resolve(reference.path));
  };
  if (first !== undefined) visit(first);
  return [...configs.values()];
}

/** The tsconfig that lists `file`, or else the deepest one above it that lists anything. */
export function ownerOf(file: string, configs: readonly Tsconfig[]): Tsconfig | undefined {
  const above = configs.filter(
    (config) => config.fileNames.length > 0 && !relative(dirname(config.path), file).startsWith(".."),
  );
  return (
    configs.find((config) => config.fileNames.some((name) => name === file)) ??
    above.sort((a, b) => dirname(b.path).length - dirname(a.path).length)[0] ??
    configs[0]
  );
}

export function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}

/** One line for an error of TypeScript's own. */
export function describeError(error: Diagnostic, kind: string, cwd: string, file: string): string {
  const at = error.startPosition ? `:${error.startPosition.line + 1}:${error.startPosition.character + 1}` : "";
  return `${relative(cwd, error.fileName ?? file)}${at}: ${kind}: ${error.text}`;
}

function nearestTsconfig(directory: string, options: ProjectOptions): string | undefined {
  return up(directory)
    .flatMap((folder) => [join(folder, "tsconfig.json"), join(folder, "jsconfig.json")])
    .find((path) => {
      options.onRead?.(path, "presence");
      return isFile(path);
    });
}

function readTsconfig(api: API, path: string, cwd: string): Tsconfig {
  if (!isFile(path)) throw new UsageError(`${relative(cwd, path)}: no such tsconfig. Check the path.`);
  // Parsing the options recovers from broken JSON without a word, so that is asked about first.
  const { error } = api.readConfigFile(path);
  const config = api.parseConfigFile(path);
  const errors = error ? [error] : config.errors.filter((found) => !isHarmless(found));
  if (errors.length > 0) {
    throw new UsageError(errors.map((found) => describeError(found, "broken tsconfig", cwd, path)).join("\n"));
  }
  return { ...config, path };
}

function isHarmless(error: Diagnostic): boolean {
  const isEs3 = error.text.includes("'--target'") && error.sourceLines?.some((line) => /"es3"/i.test(line.text));
  return emptyListCodes.has(error.code) || retired.test(error.text) || isEs3 === true;
}
