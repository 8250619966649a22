// The options under which TypeScript turns compiled code into JavaScript: the user's own, as their version reads them.
import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { file as findFile } from "empathic/find";
import { type API, type CompilerOptions, ModuleKind, ModuleResolutionKind, ScriptTarget } from "typescript/sync";
import type { Tsconfig } from "../compiler/types/tsconfig.ts";

export type EmitOptions = Parameters<API["createModuleResolver"]>[0];
/** TypeScript reports these without declaring them. */
export type WrittenOptions = CompilerOptions & { baseUrl?: string; pathsBasePath?: string; outFile?: string };

const nodeModuleKinds = new Set([ModuleKind.Node16, ModuleKind.Node18, ModuleKind.Node20, ModuleKind.NodeNext]);

export function emitOptions(config: Tsconfig | undefined): EmitOptions {
  if (!config) return { target: ScriptTarget.ES2022, module: ModuleKind.Preserve };
  const { baseUrl, pathsBasePath, ...given }: WrittenOptions = config.options;
  const isOld = installedMajor(dirname(config.path)) < 6;
  // Before version 6 the default target was ES5, unless the module kind implied a later one.
  const isEs5 =
    given.target === undefined ? isOld && !nodeModuleKinds.has(given.module!) : given.target < ScriptTarget.ES2015;
  const module = given.module ?? (isEs5 ? ModuleKind.CommonJS : ModuleKind.ESNext);
  const paths: Record<string, string[]> = baseUrl === undefined ? {} : { "*": [join(baseUrl, "*")] };
  for (const [pattern, targets] of Object.entries(given.paths ?? {})) {
    paths[pattern] = targets.map((target) => resolve(baseUrl ?? pathsBasePath ?? dirname(config.path), target));
  }
  return {
    ...given,
    paths,
    module,
    // The compiler's output needs real classes, generators and iteration.
    target: isEs5 ? ScriptTarget.ES2015 : given.target,
    moduleResolution: nodeModuleKinds.has(module) ? given.moduleResolution : ModuleResolutionKind.Bundler,
    strict: given.strict ?? !isOld,
    types: given.types ?? (isOld ? ["*"] : undefined),
  };
}

function installedMajor(cwd: string): number {
  const manifest = findFile("node_modules/typescript/package.json", { cwd });
  return manifest ? parseInt((JSON.parse(readFileSync(manifest, "utf8")) as { version: string }).version) : Infinity;
}
