// What differs between bundlers: where the root is, how a cached module is made stale, and when the work ends.
import { readFile } from "node:fs/promises";
import type { UnpluginOptions } from "unplugin";
import type { DevEnvironment, EnvironmentModuleNode, Plugin } from "vite";
import { UsageError } from "../compiler/api.ts";
import { sourceName } from "../file-names.ts";
import type { Modules } from "../host/modules.ts";
import { notSource } from "./ids.ts";
import { esbuildMessage } from "./report.ts";

/** The part of Vitest's extension of Vite's plugins that is used here. */
interface VitestHooks {
  configureVitest(context: { project: VitestProject }): void;
}

interface VitestProject {
  globTestFiles(): Promise<{ testFiles: string[] }>;
}

/** `another` makes a new plugin with the same options. */
export function viteHooks(modules: Modules, another: () => Plugin): UnpluginOptions["vite"] & VitestHooks {
  const nodesOf = ({ moduleGraph }: DevEnvironment, files: string[]): EnvironmentModuleNode[] =>
    files.flatMap((file) => [...(moduleGraph.getModulesByFile(file) ?? [])]);
  /** By the file whose change made them stale. Each environment asks for them in turn. */
  const staleAfter = new Map<string, string[]>();
  let vitest: VitestProject | undefined;
  let expecting: Promise<void> | undefined;
  let environments: DevEnvironment[] = [];
  const invalidate = (files: string[]): void => {
    for (const environment of environments) {
      for (const module of nodesOf(environment, files)) environment.moduleGraph.invalidateModule(module);
    }
  };
  return {
    config: () => ({
      // The dependency scan cannot see the import of the runtime, and finding it late would reload the page.
      optimizeDeps: { exclude: ["tsarc"] },
      // In a build, workers get only these plugins.
      worker: { plugins: () => [another()] },
    }),
    configureVitest({ project }) {
      vitest = project;
    },
    async load() {
      // The test files cannot be listed until Vitest has finished starting.
      expecting ??= vitest?.globTestFiles().then(({ testFiles }) => modules.expect(testFiles));
      await expecting;
    },
    configResolved(config) {
      modules.cwd = config.root;
    },
    configureServer(server) {
      environments = Object.values(server.environments);
      modules.server = {
        recall(files) {
          invalidate(files);
          if (nodesOf(server.environments.client, files).length > 0) server.hot.send({ type: "full-reload" });
        },
        watch: (file) => file.startsWith(`${modules.cwd}/`) || server.watcher.add(file),
      };
    },
    watchChange(file) {
      if (environments.length === 0) return;
      const stale = modules.refresh();
      staleAfter.set(file, stale);
      invalidate(stale);
    },
    hotUpdate({ file, modules: updated }) {
      const stale = nodesOf(this.environment, staleAfter.get(file) ?? []);
      return stale.length > 0 ? [...new Set([...updated, ...stale])] : undefined;
    },
    closeBundle() {
      if (environments.length > 0 || !this.meta.watchMode) modules.close();
    },
    closeWatcher: () => modules.close(),
  };
}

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
  return {
    onLoadFilter: sourceName,
    setup(build) {
      modules.cwd = build.initialOptions.absWorkingDir ?? modules.cwd;
      // unplugin gives esbuild an error's position but not its line, so errors are reported ahead of it.
      build.onLoad({ filter: sourceName, namespace: "file" }, async ({ path, suffix }) => {
        if (notSource.test(path + suffix)) return undefined;
        try {
          const module = modules.compile(path, await readFile(path, "utf8"));
          const errors = module?.compiled.diagnostics.filter(({ severity }) => severity === "error") ?? [];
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

export function webpackHooks(modules: Modules): UnpluginOptions["webpack"] {
  return (compiler) => {
    modules.cwd = compiler.context;
    compiler.hooks.beforeCompile.tap("tsarc", () => void modules.refresh());
    compiler.hooks.compilation.tap("tsarc", (compilation) => {
      const { needBuild } = compiler.webpack.NormalModule.getCompilationHooks(compilation);
      needBuild.tap("tsarc", (module) => (isStale(modules, module.resource) ? true : undefined));
    });
    compiler.hooks.shutdown.tap("tsarc", () => modules.close());
  };
}

/** A module from an earlier process's cache is stale too: any other file may have changed since. */
function isStale(modules: Modules, id: string): boolean {
  const [file] = id.split("?");
  return sourceName.test(file) && !notSource.test(id) && !modules.isCurrent(file);
}
