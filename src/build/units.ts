// Plans a build: which tsconfig files emit, in what order, and where.
import { dirname, join, relative, resolve, sep } from "node:path";
import { UsageError } from "../compiler/api.ts";
import { ModuleKind } from "../compiler/types/options.ts";
import type { TypeScript } from "../compiler/types/process.ts";
import type { Tsconfig } from "../compiler/types/tsconfig.ts";
import { type EmitOptions, emitOptions } from "../host/options.ts";

export interface BuildOptions {
  cwd: string;
  tsconfig?: string;
  outDir?: string;
}

/** One tsconfig's share of a build. */
export interface Share {
  config: Tsconfig;
  options: EmitOptions & { rootDir: string };
  /** The files that this tsconfig emits: those that it lists, and those that only its files import. */
  files: string[];
}

/** Referenced projects come first. `imported` gives a tsconfig's source files, with all that they import. */
export function planUnits(
  typescript: TypeScript,
  build: BuildOptions,
  imported: (config: Tsconfig) => string[],
): Share[] {
  const configs = typescript.tsconfigs(build, build.cwd);
  const moved = build.outDir === undefined ? undefined : resolve(build.cwd, build.outDir) + sep;
  const taken = new Set<string>();
  return inBuildOrder(configs, build.cwd)
    .filter((config) => config.fileNames.length > 0)
    .map((config): Share => {
      const others = new Set<string>(configs.flatMap((other) => (other === config ? [] : other.fileNames)));
      // Unlike a tsconfig's own `outDir`, the command line's is not left out of its files.
      const isOutput = (file: string): boolean =>
        moved !== undefined && file.startsWith(moved) && !config.path.startsWith(moved);
      const files = imported(config)
        .filter((file) => !isOutput(file))
        .filter((file) => config.listed.has(file) || !(others.has(file) || taken.has(file)));
      for (const file of files) taken.add(file);
      return { config, files, options: unitOptions(config, files, configs[0], build) };
    });
}

/** Where the JavaScript for `file` goes. */
export function outputPath({ options }: Share, file: string, keepsJsx: boolean): string {
  const moved = options.outDir ? join(options.outDir, relative(options.rootDir, file)) : file;
  return moved.replace(/\.([cm]?)ts$/, ".$1js").replace(/\.[jt]sx$/, keepsJsx ? ".jsx" : ".js");
}

export function inBuildOrder(configs: Tsconfig[], cwd: string): Tsconfig[] {
  const ordered = new Set<Tsconfig>();
  const visit = (config: Tsconfig, trail: Tsconfig[]): void => {
    if (trail.includes(config)) {
      const names = [...trail, config].map(({ path }) => relative(cwd, path)).join(" -> ");
      throw new UsageError(`Project references form a cycle: ${names}. Remove one of them.`);
    }
    if (ordered.has(config)) return;
    for (const { path } of config.projectReferences ?? []) {
      const referenced = configs.find((other) => other.path === path || other.path === join(path, "tsconfig.json"));
      visit(referenced!, [...trail, config]);
    }
    ordered.add(config);
  };
  visit(configs[0], []);
  return [...ordered];
}

function unitOptions(config: Tsconfig, files: string[], named: Tsconfig, build: BuildOptions): Share["options"] {
  const written = config.options;
  const name = relative(build.cwd, config.path);
  if (written.outFile || [ModuleKind.AMD, ModuleKind.UMD, ModuleKind.System].includes(written.module!)) {
    throw new UsageError(
      `${name}: "outFile" and AMD, UMD and System modules are not supported. Emit ES or CommonJS modules, or use a bundler plugin.`,
    );
  }
  // A referenced project with a place of its own keeps it: its package.json points there.
  const isMoved = build.outDir !== undefined && (config === named || written.outDir === undefined);
  const outDir = isMoved ? resolve(build.cwd, build.outDir!) : written.outDir;
  if (outDir === undefined && written.noEmit) {
    const lack = config.isForJavaScript ? "names no folder for output" : `has "noEmit" and no "outDir"`;
    throw new UsageError(`${name} ${lack}. Say where the output goes with --outDir DIR.`);
  }
  const rootDir =
    isMoved && config !== named
      ? commonFolder([named.path, ...files])
      : (written.rootDir ?? defaultRoot(config, files));
  const outside = outDir && files.find((file) => relative(rootDir, file).startsWith(`..${sep}`));
  if (outside) {
    throw new UsageError(
      `${name}: ${relative(build.cwd, outside)} is outside "rootDir". Widen "rootDir", or move the file.`,
    );
  }
  return {
    ...emitOptions(config),
    rootDir,
    outDir,
    declarationDir: isMoved ? undefined : written.declarationDir,
    declaration: written.declaration ?? !config.isForJavaScript,
    // Maps are chained as files of their own, and only then put inline.
    sourceMap: written.inlineSourceMap || (written.sourceMap ?? true),
    inlineSourceMap: false,
    rewriteRelativeImportExtensions: written.rewriteRelativeImportExtensions ?? written.allowImportingTsExtensions,
    noEmit: false,
    noEmitOnError: false,
  };
}

function defaultRoot({ options, path, isForJavaScript }: Tsconfig, files: string[]): string {
  if (options.composite) return dirname(path);
  // Plain JavaScript may have no file in which to widen it.
  return commonFolder(isForJavaScript ? [path, ...files] : files);
}

function commonFolder(files: string[]): string {
  let folder = dirname(files[0] ?? ".");
  for (const file of files) {
    while (relative(folder, file).startsWith(`..${sep}`)) folder = dirname(folder);
  }
  return folder;
}
