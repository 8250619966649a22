// What differs between bundlers: where the root is, how a cached module is made stale, and when the work ends.
import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import type { Loader } from "esbuild";
import type { UnpluginOptions } from "unplugin";
import { UsageError } from "../compiler/api.ts";
import { sourceName } from "../file-names.ts";
import type { Modules } from "../host/modules.ts";
import { installedPath } from "../project-files.ts";
import { moduleId, notSource } from "./ids.ts";
import { errorsOf, esbuildMessage } from "./report.ts";

export function rollupHooks(modules: Modules): UnpluginOptions["rollup"] {
  return {
    shouldTransformCachedModule: ({ id }) => (isStale(modules, id) ? true : null),
    buildEnd() {
      if (!this.meta.watchMode) modules.close();
    },
    closeWatcher: () => modules.close(),
  };
}

export function esbuildHooks(modules: Modules): UnpluginOptions["esbuild"] {
  let loaders: Record<string, Loader> | undefined;
  return {
    onLoadFilter: sourceName,
    // A project may have JSX in its `.js` files.
    loader(_code, id) {
      const extension = extname(id.split("?")[0]);
      return loaders?.[extension] ?? (extension.replace(/^\.[cm]?/, "") as Loader);
    },
    setup(build) {
      loaders = build.initialOptions.loader;
      modules.cwd = build.initialOptions.absWorkingDir ?? modules.cwd;
      // unplugin gives esbuild an error's position but not its line, so errors are reported ahead of it.
      build.onLoad({ filter: sourceName, namespace: "file" }, async ({ path, suffix }) => {
        if (notSource.test(path + suffix)) return undefined;
        try {
          const module = modules.compile(path, await readFile(path, "utf8"));
          const errors = module ? errorsOf(module.compiled) : [];
          if (errors.length === 0) return undefined;
          return {
            errors: errors.map((error) => esbuildMessage(error, module!.source.text)),
            watchFiles: modules.watchFiles,
          };
        } catch (error) {
          if (!(error instanceof UsageError)) throw error;
          return { errors: [{ text: error.message }], watchFiles: modules.watchFiles };
        }
      });
      build.onDispose(() => modules.close());
    },
  };
}

/** What the compilers of webpack and Rspack have in common. */
interface Compiler {
  context: string;
  hooks: Record<"beforeCompile" | "shutdown", { tap(name: string, listener: () => void): void }>;
}

export function rspackHooks(modules: Modules): (compiler: Compiler) => void {
  return (compiler) => {
    modules.cwd = compiler.context;
    compiler.hooks.beforeCompile.tap("tsarc", () => void modules.refresh());
    compiler.hooks.shutdown.tap("tsarc", () => modules.close());
  };
}

export function webpackHooks(modules: Modules): UnpluginOptions["webpack"] {
  return (compiler) => {
    rspackHooks(modules)(compiler);
    compiler.hooks.compilation.tap("tsarc", (compilation) => {
      const { needBuild } = compiler.webpack.NormalModule.getCompilationHooks(compilation);
      needBuild.tap("tsarc", (module) => (isStale(modules, module.resource) ? true : undefined));
    });
  };
}

/** A module from an earlier process's cache is stale too: any other file may have changed since. */
function isStale(modules: Modules, id: string): boolean {
  const [file] = id.split("?");
  if (installedPath.test(id)) return modules.packages?.has(file) === true;
  return moduleId.test(id) && !notSource.test(id) && !modules.isCurrent(file);
}
