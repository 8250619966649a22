// What differs between bundlers: where the root is, how a cached module is made stale, and when the work ends.
import type { UnpluginOptions } from "unplugin";
import type { DevEnvironment, EnvironmentModuleNode, Plugin } from "vite";
import { sourceName } from "../build/live.ts";
import { type Session, typescriptName } from "./session.ts";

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
      build.onDispose(() => void session.close());
    },
  };
}

export function webpackHooks(session: Session): UnpluginOptions["webpack"] {
  return (compiler) => {
    session.cwd = compiler.context;
    compiler.hooks.beforeCompile.tapPromise("tsarc", async () => void (await session.refresh()));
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
  return sourceName.test(file) && !/[\\/]node_modules[\\/]/.test(file) && !session.isCurrent(file);
}
