// The options under which TypeScript turns compiled code into JavaScript: the user's own, as their version reads them.
import { type CompilerOptions, ModuleKind, ModuleResolutionKind, ScriptTarget } from "../compiler/types/options.ts";
import { absolutePaths, type Tsconfig } from "../compiler/types/tsconfig.ts";

export type EmitOptions = CompilerOptions & {
  /** TypeScript no longer turns these two off, so `asWritten` does. */
  alwaysStrict?: boolean;
  /** Left out where an older version had it off by default, and other tools had it on. */
  esModuleInterop?: boolean;
};

export const nodeModuleKinds: ReadonlySet<ModuleKind> = new Set([
  ModuleKind.Node16,
  ModuleKind.Node18,
  ModuleKind.Node20,
  ModuleKind.NodeNext,
]);

export function targetsEs5(config: Tsconfig | undefined): boolean {
  if (!config || config.isForJavaScript) return false;
  const { target, module } = config.options;
  // Before version 6 the default target was ES5, unless the module kind implied a later one.
  return target === undefined ? config.hasOldDefaults && !nodeModuleKinds.has(module!) : target < ScriptTarget.ES2015;
}

export function emitOptions(config: Tsconfig | undefined): EmitOptions {
  if (!config) return { target: ScriptTarget.ES2022, module: ModuleKind.Preserve, esModuleInterop: true };
  const { baseUrl: _url, pathsBasePath: _base, ...given } = config.options;
  // A jsconfig is written for editors, so its `module` and `target` say nothing about output.
  if (config.isForJavaScript) Object.assign(given, { module: ModuleKind.Preserve, target: ScriptTarget.ESNext });
  const isOld = config.hasOldDefaults;
  const isEs5 = targetsEs5(config);
  const module = given.module ?? (isEs5 ? ModuleKind.CommonJS : ModuleKind.ESNext);
  return {
    ...given,
    paths: absolutePaths(config),
    module,
    // The compiler's output needs real classes, generators and iteration.
    target: isEs5 ? ScriptTarget.ES2015 : given.target,
    moduleResolution: nodeModuleKinds.has(module) ? given.moduleResolution : ModuleResolutionKind.Bundler,
    strict: given.strict ?? !isOld,
    alwaysStrict: given.alwaysStrict ?? given.strict ?? !isOld,
    esModuleInterop: given.esModuleInterop ?? (isOld && module === ModuleKind.CommonJS ? undefined : true),
    types: given.types ?? (isOld ? ["*"] : undefined),
  };
}
