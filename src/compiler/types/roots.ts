// Decides what TypeScript is asked to open: which files, under which options.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import type { API, CreateSnapshotProgramParams, ModuleResolver } from "typescript/sync";
import { declarationName, sourceName } from "../../file-names.ts";
import { type ProjectOptions, UsageError } from "../api.ts";
import { analysisOptions } from "./options.ts";
import { References } from "./references.ts";
import { isFile, ownerOf, readTsconfigs, type Tsconfig } from "./tsconfig.ts";

export interface Roots {
  configs: Tsconfig[];
  /** The one whose options apply. */
  config: Tsconfig | undefined;
  /** These and what they import are the project. */
  entries: string[];
  /** Whether other source files are opened too, for the globals that they declare. */
  hasBystanders: boolean;
  request: CreateSnapshotProgramParams;
}

export function findRoots(api: API, options: ProjectOptions, cwd: string): Roots {
  const given = options.files?.map((file) => checkedEntry(resolve(cwd, file), cwd, options));
  const configs = readTsconfigs(api, options, cwd, given);
  const entries = given ?? [...new Set(configs.flatMap((config) => config.fileNames))];
  if (entries.length === 0 && given === undefined) {
    throw new UsageError(
      configs.length === 0
        ? `There is no tsconfig.json or package.json in ${cwd} or above it. Name the files, or a tsconfig.`
        : `${relative(cwd, configs[0].path)} includes no files. Correct its "include" or "files", or name the files.`,
    );
  }

  const owners = given
    ? [...new Set(given.flatMap((file) => ownerOf(file, configs) ?? []))]
    : configs.filter((config) => config.fileNames.length > 0);
  const [config, ...others] = owners;
  const directory = entries.length > 0 ? dirname(entries[0]) : cwd;
  const named = new Set(given);
  const listed = given ? owners.flatMap((owner) => owner.fileNames).filter((file) => !named.has(file)) : [];
  const ambient = listed.filter((file) => declaresGlobals(file, options));
  return {
    configs,
    config,
    entries,
    hasBystanders: ambient.some((file) => !declarationName.test(file)),
    request: {
      rootFiles: [...entries, ...ambient],
      compilerOptions: analysisOptions(config, others, directory),
      options: { moduleResolver: resolverAcross(api, configs) },
    },
  };
}

function checkedEntry(file: string, cwd: string, options: ProjectOptions): string {
  if (options.overlay?.has(file)) return file;
  const name = relative(cwd, file) || ".";
  if (!existsSync(file)) throw new UsageError(`${name}: no such file. Check the path.`);
  if (!isFile(file)) throw new UsageError(`${name} is a folder. Name the source files, or a tsconfig.`);
  if (!sourceName.test(file)) throw new UsageError(`${name} is not a TypeScript or JavaScript file.`);
  return file;
}

/** Whether the file may declare globals, which would be `any` if it were left out. A false match only costs time. */
function declaresGlobals(file: string, options: ProjectOptions): boolean {
  if (declarationName.test(file)) return true;
  if (!/\.[cm]?tsx?$/.test(file) || !isFile(file)) return false;
  options.onRead?.(file, "content");
  const text = options.overlay?.get(file) ?? readFileSync(file, "utf8");
  return /\bdeclare\s+(global|module)\b/.test(text) || !/\b(import|export|require)\b/.test(text);
}

/** Referenced projects are opened as one program, in which `@/x` must still mean what each one's tsconfig says. */
function resolverAcross(api: API, configs: Tsconfig[]): ModuleResolver | undefined {
  if (configs.length < 2) return undefined;
  const optionsOf = (config: Tsconfig) => analysisOptions(config, [], dirname(config.path));
  const resolvers = new Map(configs.map((config) => [config, api.createModuleResolver(optionsOf(config))]));
  const references = new References(configs);
  const owners = new Map(
    configs.toReversed().flatMap((config) => config.fileNames.map((file) => [dirname(file), config] as const)),
  );
  return api.createModuleResolver(optionsOf(configs[0]), {
    resolveModuleName(name, directory, mode, { snapshot }) {
      if (!owners.has(directory)) owners.set(directory, ownerOf(join(directory, "index.ts"), configs)!);
      const resolver = resolvers.get(owners.get(directory)!)!;
      const found = resolver.resolveModuleName(name, directory, mode, { snapshot }).resolvedModule;
      const inside = (config: Tsconfig): string | undefined =>
        resolvers.get(config)!.resolveModuleName(name, dirname(config.path), mode, { snapshot }).resolvedModule
          ?.resolvedFileName;
      const source = found ? references.sourceOf(found.resolvedFileName) : references.unbuiltSource(name, inside);
      if (source !== undefined) return { resolvedFileName: source };
      return (
        found && {
          resolvedFileName: found.resolvedFileName,
          originalPath: found.originalPath,
          packageId: found.packageId,
        }
      );
    },
  });
}
