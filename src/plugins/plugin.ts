// The one plugin behind `tsarc/vite`, `tsarc/esbuild`, `tsarc/rollup`, `tsarc/webpack` and `tsarc/rspack`.
import { existsSync, readFileSync } from "node:fs";
import { relative } from "node:path";
import { createUnplugin } from "unplugin";
import type {
  UnpluginBuildContext,
  UnpluginContext,
  UnpluginContextMeta,
  UnpluginInstance,
  UnpluginOptions,
} from "unplugin";
import { type CompiledFile, UsageError } from "../compiler/api.ts";
import { componentName } from "../file-names.ts";
import { withRequire } from "../host/as-written.ts";
import { isDeclaredModule } from "../host/format.ts";
import { Modules } from "../host/modules.ts";
import { type Output, toJavaScript, withTypes } from "../host/strip.ts";
import { installedPath } from "../project-files.ts";
import { esbuildHooks, rollupHooks, rspackHooks, webpackHooks } from "./hooks.ts";
import { moduleId, notCode } from "./ids.ts";
import type { Options } from "./options.ts";
import { fail, reportErrors, usesLoaders, warningTexts } from "./report.ts";
import { viteHooks } from "./vite-hooks.ts";
import { withHoistedRuntime } from "./vitest-mocks.ts";

export const unplugin: UnpluginInstance<Options | undefined, false> = createUnplugin(createPlugin);

function createPlugin(options: Options | undefined, { framework }: UnpluginContextMeta): UnpluginOptions {
  const modules = new Modules(options ?? {});
  const stripsTypes = framework === "vite" || framework === "esbuild";
  const watched = new Set<string>();
  let lastWatched: readonly string[] | undefined;

  function transform(context: UnpluginContext, file: string, text: string): Output | undefined {
    const module = modules.compile(file, text);
    if (!module) return undefined;
    const { isAltered, compiled } = module;
    if (!report(context, compiled)) return undefined;
    if (!compiled.changed && (stripsTypes || isAltered)) return undefined;
    if (isAltered) {
      throw new UsageError(
        `Another plugin changed ${relative(modules.cwd, file)} before tsarc saw it. ` +
          `Put tsarc first, and remove a plugin that only strips types: tsarc does that too.`,
      );
    }
    // Vite and Rollup take a script for an ES module. The others go by its package, as Node does.
    const isCommonJs = (framework === "esbuild" || usesLoaders(framework)) && !isDeclaredModule(file);
    const input = isCommonJs ? { ...module, compiled: withRequire(module.source, compiled) } : module;
    if (framework === "esbuild") return withTypes(input);
    const output = toJavaScript(input, { syntax: stripsTypes ? "keep" : "tsconfig" });
    return output && framework === "vite" && process.env.VITEST ? withHoistedRuntime(output) : output;
  }

  function transformComponent(context: UnpluginContext, id: string, file: string, text: string): Output | undefined {
    // esbuild gives a file to one plugin only, and this one is the framework's.
    if (framework === "esbuild") return undefined;
    // The framework's plugin asks for the file's styles and scripts under its name too, each with a query.
    if (id !== file && text.replace(/^\uFEFF/, "") !== readFileSync(file, "utf8").replace(/^\uFEFF/, ""))
      return undefined;
    const compiled = modules.compileComponent(file, text);
    return report(context, compiled) && compiled.changed ? withTypes({ file, source: { text }, compiled }) : undefined;
  }

  /** Lines keep their numbers, so whatever map the module has still serves. */
  function transformPackage(file: string, text: string): { code: string; map: null } | undefined {
    const code = modules.packages?.compile(file, text);
    return code === undefined ? undefined : { code, map: null };
  }

  /** Returns whether the module may be bundled. */
  function report(context: UnpluginContext, compiled: CompiledFile): boolean {
    for (const message of warningTexts(modules)) context.warn({ message, stack: "" });
    return reportErrors(context, framework, compiled, modules.cwd);
  }

  /**
   * Gives the bundler each input to watch, once in a build. When the input changes, the module that gave it is compiled
   * again, and gives it again.
   */
  function watchInputs(context: UnpluginBuildContext): void {
    const { watchFiles } = modules;
    if (watchFiles === lastWatched) return;
    lastWatched = watchFiles;
    for (const input of watchFiles) {
      if (watched.has(input)) continue;
      // A development server would take a module's watch files for its imports.
      if (modules.server) modules.server.watch(input);
      else context.addWatchFile(input);
      watched.add(input);
    }
  }

  return {
    name: "tsarc",
    enforce: "pre",
    buildStart() {
      watched.clear();
      lastWatched = undefined;
      // webpack starts on its entries without waiting for this hook.
      if (!usesLoaders(framework)) modules.refresh();
    },
    transform: {
      filter: { id: { include: moduleId, exclude: notCode } },
      handler(code, id) {
        const [file] = id.split("?");
        if (!existsSync(file)) return undefined;
        // Rspack cannot be told later that a module is stale, so it must ask each time.
        const native = this.getNativeBuildContext?.();
        const isInstalled = installedPath.test(file);
        try {
          if (native?.framework === "rspack" && (!isInstalled || modules.packages?.has(file)))
            native.loaderContext?.cacheable(false);
          if (isInstalled) return transformPackage(file, code);
          return componentName.test(file) ? transformComponent(this, id, file, code) : transform(this, file, code);
        } catch (error) {
          if (!(error instanceof UsageError)) throw error;
          fail(this, framework, { message: error.message });
          return undefined;
        } finally {
          if (!isInstalled) watchInputs(this);
        }
      },
    },
    vite: viteHooks(modules, options ?? {}, () => unplugin.vite(options)),
    rollup: rollupHooks(modules),
    esbuild: esbuildHooks(modules),
    webpack: webpackHooks(modules),
    rspack: rspackHooks(modules),
  };
}
