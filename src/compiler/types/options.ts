// Turns a user's compiler options into the ones under which ownership is visible: whatever would be `any` for want
// of an option gets its type.
import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { up } from "empathic/walk";
import {
  type API,
  type CompilerOptions,
  JsxEmit,
  ModuleKind,
  ModuleResolutionKind,
  ScriptTarget,
} from "typescript/sync";
import { ownModules } from "../../installation.ts";
import type { ProjectOptions } from "../api.ts";
import { isFile, type Tsconfig } from "./tsconfig.ts";

type Options = Parameters<API["createModuleResolver"]>[0];
/** TypeScript reports these two without declaring them. */
type Parsed = CompilerOptions & { baseUrl?: string; pathsBasePath?: string };

/** What TypeScript adds to the language when `lib` is left out. */
const browserLibs = ["lib.dom.d.ts", "lib.dom.iterable.d.ts", "lib.dom.asynciterable.d.ts"];

/** `node10`, which this version no longer names. */
const legacyResolution = 2;

/** `config` supplies the options. `others` are compiled with it, so their globals are added. */
export function analysisOptions(
  config: Tsconfig | undefined,
  others: readonly Tsconfig[],
  directory: string,
  onRead: ProjectOptions["onRead"],
): Options {
  const { baseUrl, pathsBasePath, ...given }: Parsed = config?.options ?? { types: ["node"] };
  const all = [given, ...others.map((other) => other.options)];
  const folders = up(config ? dirname(config.path) : directory);
  const resolution: number | undefined = given.moduleResolution;
  return {
    ...given,
    strict: given.strict ?? (config === undefined || !usesLaxDefaults(folders, onRead)),
    noImplicitAny: true,
    noImplicitThis: true,
    strictBindCallApply: true,
    strictBuiltinIteratorReturn: true,
    allowJs: true,
    maxNodeModuleJsDepth: 0,
    resolveJsonModule: true,
    skipLibCheck: true,
    noResolve: false,
    noLib: false,
    esModuleInterop: true,
    allowSyntheticDefaultImports: true,
    jsx: given.jsx ?? JsxEmit.Preserve,
    target: Math.max(given.target ?? ScriptTarget.ESNext, ScriptTarget.ES2015),
    lib: [...new Set(["lib.esnext.d.ts", ...all.flatMap((options) => options.lib ?? browserLibs)])],
    // Before version 6, leaving `types` out meant all of them.
    types: [...new Set(all.flatMap((options) => options.types ?? ["*"]))],
    typeRoots: given.typeRoots ?? folders.map((folder) => join(folder, "node_modules/@types")),
    // Bundler resolution ignores a package's "type", so under `nodenext` every `.ts` file would be CommonJS.
    module: ModuleKind.Preserve,
    // The loader and the bundlers accept imports with no extension under any tsconfig, so the types must too.
    moduleResolution: ModuleResolutionKind.Bundler,
    resolvePackageJsonExports: given.resolvePackageJsonExports ?? resolution !== legacyResolution,
    customConditions: [
      ...(given.customConditions ?? []),
      ...(given.moduleResolution === ModuleResolutionKind.Bundler ? [] : ["node"]),
      ...(given.module === ModuleKind.CommonJS ? ["require"] : []),
    ],
    paths: absolutePaths(given.paths ?? {}, baseUrl, pathsBasePath ?? directory),
  };
}

/** `baseUrl` is gone from TypeScript, and a last pattern does what it did. */
function absolutePaths(paths: Record<string, string[]>, baseUrl: string | undefined, base: string): Options["paths"] {
  const result: Record<string, string[]> = baseUrl === undefined ? {} : { "*": [join(baseUrl, "*")] };
  for (const [pattern, targets] of Object.entries(paths)) {
    result[pattern] = targets.map((target) => resolve(baseUrl ?? base, target));
  }
  for (const [specifier, file] of ownModules) result[specifier] = [file.replace(/\.js$/, ".d.ts")];
  return result;
}

/** Before version 6, `strict` was off by default. Turning it on would make a field that starts as `[]` hold nothing. */
function usesLaxDefaults(folders: string[], onRead: ProjectOptions["onRead"]): boolean {
  for (const folder of folders) {
    const path = join(folder, "node_modules/typescript/package.json");
    onRead?.(path, "content");
    if (isFile(path)) return parseInt((JSON.parse(readFileSync(path, "utf8")) as { version: string }).version) < 6;
  }
  return false;
}
