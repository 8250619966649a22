// What Vite needs beyond a transform: its server, its hot updates and Vitest.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { UnpluginOptions } from "unplugin";
import type { Plugin } from "vite";
import type { ModuleOptions, Modules } from "../host/modules.ts";
import { prebundling } from "./prebundle.ts";

/** The part of Vitest's extension of Vite's plugins that is used here. */
interface VitestHooks {
  configureVitest(context: { project: VitestProject }): void;
}

interface VitestProject {
  config: { setupFiles: string[] };
  globTestFiles(): Promise<{ testFiles: string[] }>;
}

interface Environment<Node> {
  moduleGraph: { getModulesByFile(file: string): Set<Node> | undefined; invalidateModule(node: Node): void };
}

function nodesOf<Node>({ moduleGraph }: Environment<Node>, files: string[]): Node[] {
  return files.flatMap((file) => [...(moduleGraph.getModulesByFile(file) ?? [])]);
}

/** `another` makes a new plugin with the same options. */
export function viteHooks(
  modules: Modules,
  options: ModuleOptions,
  another: () => Plugin,
): UnpluginOptions["vite"] & VitestHooks {
  /** The stale modules, by the file whose change made them stale. Each environment asks for them in turn. */
  const staleAfter = new Map<string, string[]>();
  let vitest: VitestProject | undefined;
  let expecting: Promise<void> | undefined;
  let environments: Environment<unknown>[] = [];
  const invalidate = (files: string[]): void => {
    for (const environment of environments) {
      for (const module of nodesOf(environment, files)) environment.moduleGraph.invalidateModule(module);
    }
  };
  const withStale = <Node>(
    environment: Environment<Node>,
    update: { file: string; modules: Node[] },
  ): Node[] | undefined => {
    const stale = nodesOf(environment, staleAfter.get(update.file) ?? []);
    return stale.length > 0 ? [...new Set([...update.modules, ...stale])] : undefined;
  };
  return {
    config({ root = "." }, { command, mode, isPreview }) {
      const prebundles = command === "serve" && mode !== "test" && !isPreview;
      // Before Vite 7, this hook has no context.
      const usesRolldown = "rolldownVersion" in (this?.meta ?? {});
      return {
        optimizeDeps: {
          // The dependency scan cannot see the import of the runtime, and finding it late would reload the page.
          exclude: ["tsarc", "tsarc/runtime"],
          ...(prebundles && prebundling(options, resolve(root), usesRolldown)),
        },
        // In a build, workers get only these plugins.
        worker: { plugins: () => [another()] },
      };
    },
    configureVitest({ project }) {
      vitest = project;
      project.config.setupFiles.unshift(fileURLToPath(new URL("../loader/require-only.js", import.meta.url)));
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
      // Vite 5 has one graph of modules, which its server holds as an environment does.
      const client = server.environments?.client ?? server;
      environments = Object.values(server.environments ?? { client });
      modules.server = {
        recall(files) {
          invalidate(files);
          if (nodesOf(client, files).length > 0) server.ws.send({ type: "full-reload" });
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
    hotUpdate(update) {
      return withStale(this.environment, update);
    },
    // Only Vite 5 calls this one.
    handleHotUpdate: (update) => withStale(update.server, update),
    closeBundle() {
      if (environments.length > 0 || !this.meta.watchMode) modules.close();
    },
    closeWatcher: () => modules.close(),
  };
}
