// What differs between bundlers: where the root is, how a cached module is made stale, and when the work ends.
import { readFile } from "node:fs/promises";
import type { UnpluginOptions } from "unplugin";
import type { DevEnvironment, EnvironmentModuleNode, Plugin } from "vite";
import { UsageError } from "../compiler/api.ts";
import { sourceName, typescriptName } from "../file-names.ts";
import { esbuildMessage } from "./report.ts";
import { notSource, type Session } from "./session.ts";

/** The part of Vitest's extension of Vite's plugins that is used here. */
interface VitestHooks {
  configureVitest(context: { project: { globTestFiles(): Promise<{ testFiles: string[] }> } }): void;
}

/** `another` makes a new plugin with the same options. */
export function viteHooks(session: Session, another: () => Plugin): UnpluginOptions["vite"] & VitestHooks {
  const modulesOf = ({ moduleGraph }: DevEnvironment, files: string[]): EnvironmentModuleNode[] =>
    files.flatMap((file) => [...(moduleGraph.getModulesByFile(file) ?? [])]);
  /** By the file whose change made them stale. Each environment asks for them in turn. */
  const staleAfter = new Map<string, string[]>();
  let environments: DevEnvironment[] = [];
  const invalidate = (files: string[]): void => {
    for (const environment of environments) {
      for (const module of modulesOf(environment, files)) environment.moduleGraph.invalidateModule(module);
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
      session.expected = async () =>
        (await project.globTestFiles()).testFiles.filter((file) => typescriptName.test(file));
    },
    configResolved(config) {
      session.cwd = config.root;
    },
    configureServer(server) {
      environments = Object.values(server.environments);
      session.server = {
        recall(files) {
          invalidate(files);
          if (modulesOf(server.environments.client, files).length > 0) server.hot.send({ type: "full-reload" });
        },
        watch: (file) => file.startsWith(`${session.cwd}/`) || server.watcher.add(file),
      };
    },
    async watchChange(file) {
      if (environments.length === 0) return;
      const stale = await session.refresh();
      staleAfter.set(file, stale);
      invalidate(stale);
    },
    hotUpdate({ file, modules }) {
      const stale = modulesOf(this.environment, staleAfter.get(file) ?? []);
      return stale.length > 0 ? [...new Set([...modules, ...stale])] : undefined;
    },
    async closeBundle() {
      if (environments.length > 0 || !this.meta.watchMode) await session.close();
    },
    closeWatcher: () => session.close(),
  };
}

export function rollupHooks(session: Session): UnpluginOptions["rollup"] {
  return {
    shouldTransformCachedModule: ({ id }) => (isStale(session, id) ? true : null),
    async buildEnd() {
      if (!this.meta.watchMode) await session.close();
    },
    closeWatcher: () => session.close(),
  };
}

export function esbuildHooks(session: Session): UnpluginOptions["esbuild"] {
  return {
    onLoadFilter: sourceName,
    setup(build) {
      session.cwd = build.initialOptions.absWorkingDir ?? session.cwd;
      // unplugin gives esbuild an error's position but not its line, so errors are reported ahead of it.
      build.onLoad({ filter: sourceName, namespace: "file" }, async ({ path, suffix }) => {
        if (notSource.test(path + suffix)) return undefined;
        try {
          const module = await session.compile(path, await readFile(path, "utf8"));
          const errors = module?.compiled.diagnostics.filter(({ severity }) => severity === "error") ?? [];
          if (errors.length === 0) return undefined;
          return { errors: errors.map((error) => esbuildMessage(error, module!.source)), watchFiles: session.inputs };
        } catch (error) {
          if (!(error instanceof UsageError)) throw error;
          return { errors: [{ text: error.message }], watchFiles: session.inputs };
        }
      });
      build.onDispose(() => void session.close());
    },
  };
}

export function webpackHooks(session: Session): UnpluginOptions["webpack"] {
  return (compiler) => {
    session.cwd = compiler.context;
    compiler.hooks.beforeCompile.tapPromise("tsarc", async () => {
      await session.refresh();
    });
    compiler.hooks.compilation.tap("tsarc", (compilation) => {
      const { needBuild } = compiler.webpack.NormalModule.getCompilationHooks(compilation);
      needBuild.tap("tsarc", (module) => (isStale(session, module.resource) ? true : undefined));
    });
    compiler.hooks.shutdown.tapPromise("tsarc", () => session.close());
  };
}

/** A module from an earlier process's cache is stale too: any other file may have changed since. */
function isStale(session: Session, id: string): boolean {
  const [file] = id.split("?");
  return sourceName.test(file) && !notSource.test(id) && !session.isCurrent(file);
}
