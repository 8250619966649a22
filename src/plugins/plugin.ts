// The one plugin behind `tsarc/vite`, `tsarc/esbuild`, `tsarc/rollup` and `tsarc/webpack`.
import { existsSync } from "node:fs";
import { relative } from "node:path";
import { createUnplugin } from "unplugin";
import type {
  UnpluginBuildContext,
  UnpluginContext,
  UnpluginContextMeta,
  UnpluginInstance,
  UnpluginOptions,
} from "unplugin";
import { UsageError } from "../compiler/api.ts";
import { typescriptName } from "../file-names.ts";
import { esbuildHooks, rollupHooks, viteHooks, webpackHooks } from "./hooks.ts";
import type { Options } from "./options.ts";
import { fail, report } from "./report.ts";
import { notSource, Session } from "./session.ts";
import { type Output, withoutTypes, withTypes } from "./strip.ts";

const moduleId = /^[^\0?]*\.([cm]?[jt]s|[jt]sx)(\?|$)/;

export const unplugin: UnpluginInstance<Options | undefined, false> = createUnplugin(createPlugin);

function createPlugin(options: Options | undefined, { framework }: UnpluginContextMeta): UnpluginOptions {
  const session = new Session(options ?? {});
  const stripsTypes = framework === "vite" || framework === "esbuild";
  const watched = new Set<string>();

  async function transform(context: UnpluginContext, file: string, text: string): Promise<Output | undefined> {
    const module = await session.compile(file, text);
    if (!module) return undefined;
    const { isAltered, compiled } = module;
    if (!report(context, framework, compiled.diagnostics, session.cwd)) return undefined;
    if (!compiled.changed && (stripsTypes || isAltered || !typescriptName.test(file))) return undefined;
    if (isAltered) {
      throw new UsageError(
        `Another plugin changed ${relative(session.cwd, file)} before tsarc saw it. ` +
          `Put tsarc first, and remove a plugin that only strips types: tsarc does that too.`,
      );
    }
    return framework === "esbuild" ? withTypes(file, module) : withoutTypes(file, module, stripsTypes);
  }

  /** Each input is given once in a build. The module that carries it is compiled again, and gives it again, when it changes. */
  function watchInputs(context: UnpluginBuildContext): void {
    for (const input of session.inputs) {
      if (watched.has(input)) continue;
      // A development server would take a module's watch files for its imports.
      if (session.server) session.server.watch(input);
      else context.addWatchFile(input);
      watched.add(input);
    }
  }

  return {
    name: "tsarc",
    enforce: "pre",
    async buildStart() {
      watched.clear();
      // webpack starts on its entries without waiting for this hook.
      if (framework !== "webpack") await session.refresh();
    },
    transform: {
      filter: { id: { include: moduleId, exclude: notSource } },
      async handler(code, id) {
        const [file] = id.split("?");
        if (!existsSync(file)) return undefined;
        try {
          return await transform(this, file, code);
        } catch (error) {
          if (!(error instanceof UsageError)) throw error;
          fail(this, framework, { message: error.message });
          return undefined;
        } finally {
          watchInputs(this);
        }
      },
    },
    vite: viteHooks(session, () => unplugin.vite(options)),
    rollup: rollupHooks(session),
    esbuild: esbuildHooks(session),
    webpack: webpackHooks(session),
  };
}
