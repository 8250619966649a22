// The loader's `import` half on a Node that runs these hooks on a thread of their own.
import type { InitializeHook, LoadHook, ResolveHook } from "node:module";
import type { MessagePort } from "node:worker_threads";
import { attempts, finishResolve, pathOf } from "./hooks.ts";
import { Session } from "./session.ts";

const session = new Session();
let entryUrl: string | undefined;

export const initialize: InitializeHook<MessagePort> = (port) => session.connect(port);

export const resolve: ResolveHook = async (specifier, context, next) => {
  const errors: unknown[] = [];
  for (const attempt of attempts(session, specifier, pathOf(context.parentURL), true)) {
    try {
      const result = await next(attempt);
      if (context.parentURL === undefined) entryUrl = result.url;
      return finishResolve(session, specifier, result, context);
    } catch (error) {
      errors.push(error);
    }
  }
  throw errors[0];
};

export const load: LoadHook = async (url, _context, next) => {
  const file = pathOf(url);
  const built = file === undefined ? undefined : session.load(file);
  if (file === undefined || !built) {
    const loaded = await next(url);
    // CommonJS gets its compiled text from the `require` half.
    const source = loaded.format === "module" ? session.packageCode(file, "module") : undefined;
    return source === undefined ? loaded : { ...loaded, source };
  }
  if (built.format === "module") return { format: "module", source: built.code, shortCircuit: true };
  // With no source, Node hands the file to `require`, as the main module.
  if (url === entryUrl) return { format: "commonjs", shortCircuit: true };
  return { format: "module", source: facade(file, built.exports), shortCircuit: true };
};

/**
 * An ES module that re-exports a CommonJS file. If the hook gave CommonJS source, Node would run it with an incomplete
 * `require`. If it gave none, Node would look for the exports in the TypeScript.
 */
function facade(file: string, names: string[]): string {
  return [
    `import { createRequire } from "node:module";`,
    `const all = createRequire(import.meta.url)(${JSON.stringify(file)});`,
    `export default all;`,
    ...names
      .filter((name) => name !== "default")
      .map((name) => JSON.stringify(name))
      .map((name, i) => `const _${i} = all[${name}]; export { _${i} as ${name} };`),
  ].join("\n");
}
