// Turns a user's compiler options into the ones under which ownership is visible: whatever would be `any` for want
// of an option gets its type.
import { dirname, join } from "node:path";
import { up } from "empathic/walk";
import { type API, JsxEmit, ModuleKind, ModuleResolutionKind, ScriptTarget } from "typescript/sync";
import { ownModules } from "../../installation.ts";
import { absolutePaths, type Tsconfig } from "./tsconfig.ts";

export { JsxEmit, ModuleKind, ModuleResolutionKind, ScriptTarget };

export type CompilerOptions = Parameters<API["createModuleResolver"]>[0];

/** What TypeScript adds to the language when `lib` is left out. */
const browserLibs = ["lib.dom.d.ts", "lib.dom.iterable.d.ts", "lib.dom.asynciterable.d.ts"];

/** `node10`, which this version no longer names. */
const legacyResolution = 2;

const ownPaths = Object.fromEntries([...ownModules].map(([name, file]) => [name, [file.replace(/\.js$/, ".d.ts")]]));

/** `config` supplies the options. `others` are compiled with it, so their globals are added. */
export function analysisOptions(
  config: Tsconfig | undefined,
  others: readonly Tsconfig[],
  directory: string,
): CompilerOptions {
  const { baseUrl: _url, pathsBasePath: _base, ...given }: Tsconfig["options"] = config?.options ?? { types: ["node"] };
  const all = [given, ...others.map((other) => other.options)];
  const folders = up(config ? dirname(config.path) : directory);
  const resolution: number | undefined = given.moduleResolution;
  return {
    ...given,
    // Turning `strict` on for an older project would make a field that starts as `[]` hold nothing.
    strict: given.strict ?? !config?.hasOldDefaults,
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
    paths: { ...(config && absolutePaths(config)), ...ownPaths },
  };
}
