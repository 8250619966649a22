// The loader on a recent Node, where one pair of hooks serves `import` and `require`.
import Module, { type LoadFnOutput, type ResolveFnOutput, type ResolveHookContext } from "node:module";
import { attempts, finishResolve, firstResolved, pathOf } from "./hooks.ts";
import type { Session } from "./session.ts";

interface SyncHooks {
  resolve(
    specifier: string,
    context: ResolveHookContext,
    next: (specifier: string) => ResolveFnOutput,
  ): ResolveFnOutput;
  load(url: string, context: unknown, next: (url: string) => LoadFnOutput): LoadFnOutput;
}

const [major, minor] = process.versions.node.split(".").map(Number);

/** Earlier versions have these hooks too, but with them in place CommonJS gets a `require` that is not whole. */
export const hasSyncHooks: boolean = major >= 26 || (major === 24 && minor >= 18);

export function installSyncHooks(session: Session): void {
  // The types are those of the oldest Node that is supported, which lacks it.
  (Module as unknown as { registerHooks(hooks: SyncHooks): void }).registerHooks(syncHooks(session));
}

function syncHooks(session: Session): SyncHooks {
  return {
    resolve(specifier, context, next) {
      const isImport = [...context.conditions].includes("import");
      const result = firstResolved(attempts(session, specifier, pathOf(context.parentURL), isImport), (name) =>
        next(name),
      );
      return { ...finishResolve(session, specifier, result, context), shortCircuit: true };
    },
    load(url, _context, next) {
      const file = pathOf(url);
      const built = file === undefined ? undefined : session.load(file);
      if (built) return { format: built.format, source: built.code, shortCircuit: true };
      const loaded = next(url);
      // Node leaves the format of a required file open until it has parsed it.
      const source = session.packageCode(file, loaded.format ?? "commonjs");
      return source === undefined ? loaded : { ...loaded, source };
    },
  };
}
