// Finds and reads the tsconfig files of a project.
import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { file as findFile } from "empathic/find";
import { up } from "empathic/walk";
import type { API, CompilerOptions, Diagnostic, ParsedCommandLine } from "typescript/sync";
import { type ProjectOptions, UsageError } from "../api.ts";

export interface Tsconfig extends ParsedCommandLine {
  path: string;
  /** TypeScript reports these few without declaring them. */
  options: CompilerOptions & {
    baseUrl?: string;
    pathsBasePath?: string;
    outFile?: string;
    alwaysStrict?: boolean;
    esModuleInterop?: boolean;
  };
  /** Its `fileNames`. */
  listed: ReadonlySet<string>;
  /** Whether it is written for a TypeScript before version 6, which had other defaults. */
  hasOldDefaults: boolean;
  /** Whether it is a `jsconfig.json` or a `package.json`, whose files run as they are written. */
  isForJavaScript: boolean;
}

/** An empty file list is how a solution is written, and does not matter when entry files are given. */
const emptyListCodes = new Set([18002, 18003]);
/** Options and values that older versions accept and this one has dropped. None bears on ownership. */
const retired =
  /^Unknown compiler option '(charset|importsNotUsedAsValues|keyofStringsOnly|noImplicitUseStrict|noStrictGenericChecks|out|preserveValueImports|suppressExcessPropertyErrors|suppressImplicitAnyIndexErrors)'/;

/** The project's tsconfig, then every one that it references. With none and no `entries`, its package stands in. */
export function readTsconfigs(api: API, options: ProjectOptions, cwd: string, entries?: string[]): Tsconfig[] {
  const first =
    options.tsconfig === undefined
      ? nearestTsconfig(entries?.length ? dirname(entries[0]) : cwd, options)
      : resolve(cwd, options.tsconfig);
  // The path of a package that stood in may be given back as the tsconfig.
  if (first !== undefined && basename(first) === "package.json") return impliedTsconfig(api, dirname(first), options);
  const configs = new Map<string, Tsconfig>();
  const visit = (given: string): void => {
    const path = statSync(given, { throwIfNoEntry: false })?.isDirectory() ? join(given, "tsconfig.json") : given;
    if (configs.has(path)) return;
    const config = readTsconfig(api, path, cwd, options);
    configs.set(path, config);
    for (const reference of config.projectReferences ?? []) visit(resolve(reference.path));
  };
  if (first !== undefined) visit(first);
  else if (entries === undefined) return impliedTsconfig(api, cwd, options);
  return [...configs.values()];
}

/** The tsconfig that lists `file`, or else the deepest one above it that lists anything. */
export function ownerOf(file: string, configs: readonly Tsconfig[]): Tsconfig | undefined {
  const isAbove = (config: Tsconfig): boolean =>
    config.listed.size > 0 && !relative(dirname(config.path), file).startsWith("..");
  return (
    configs.find((config) => config.listed.has(file)) ??
    configs.filter(isAbove).sort((a, b) => dirname(b.path).length - dirname(a.path).length)[0] ??
    configs[0]
  );
}

/** The `paths` of a tsconfig, made absolute. `baseUrl` is gone from TypeScript, and a last pattern does what it did. */
export function absolutePaths({ options, path }: Tsconfig): Record<string, string[]> {
  const { baseUrl, pathsBasePath, paths = {} } = options;
  const result: Record<string, string[]> = baseUrl === undefined ? {} : { "*": [join(baseUrl, "*")] };
  for (const [pattern, targets] of Object.entries(paths)) {
    result[pattern] = targets.map((target) => resolve(baseUrl ?? pathsBasePath ?? dirname(path), target));
  }
  return result;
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

/** For a package with no tsconfig: all of its source files, except in the usual folders for output. */
function impliedTsconfig(api: API, cwd: string, options: ProjectOptions): Tsconfig[] {
  const path = findFile("package.json", { cwd });
  if (path === undefined) return [];
  options.onRead?.(path, "content");
  const json = {
    compilerOptions: { allowJs: true, noEmit: true, jsx: "react-jsx", allowImportingTsExtensions: true },
    exclude: ["**/node_modules", "dist", "build", "out", "coverage"],
  };
  const config = api.parseJsonConfigFileContent(json, { configDirectory: dirname(path) });
  return [{ ...config, path, listed: new Set(config.fileNames), hasOldDefaults: false, isForJavaScript: true }];
}

function readTsconfig(api: API, path: string, cwd: string, options: ProjectOptions): Tsconfig {
  if (!isFile(path)) throw new UsageError(`${relative(cwd, path)}: no such tsconfig. Check the path.`);
  // Parsing the options recovers from broken JSON without a word, so that is asked about first.
  const { error } = api.readConfigFile(path);
  const config = api.parseConfigFile(path);
  const errors = error ? [error] : config.errors.filter((found) => !isHarmless(found));
  if (errors.length > 0) {
    throw new UsageError(errors.map((found) => describeError(found, "broken tsconfig", cwd, path)).join("\n"));
  }
  const isForJavaScript = basename(path) === "jsconfig.json";
  const hasOldDefaults = !isForJavaScript && installedMajor(dirname(path), options) < 6;
  return { ...config, path, listed: new Set(config.fileNames), hasOldDefaults, isForJavaScript };
}

function installedMajor(directory: string, options: ProjectOptions): number {
  for (const folder of up(directory)) {
    const path = join(folder, "node_modules/typescript/package.json");
    options.onRead?.(path, "content");
    if (isFile(path)) return parseInt((JSON.parse(readFileSync(path, "utf8")) as { version: string }).version);
  }
  return Infinity;
}

function isHarmless(error: Diagnostic): boolean {
  const isEs3 = error.text.includes("'--target'") && error.sourceLines?.some((line) => /"es3"/i.test(line.text));
  return emptyListCodes.has(error.code) || retired.test(error.text) || isEs3 === true;
}
