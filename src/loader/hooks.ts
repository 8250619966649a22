// What the resolve and load hooks do, whichever way Node calls them.
import type { ResolveFnOutput, ResolveHookContext } from "node:module";
import { isAbsolute } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { candidates } from "./resolve.ts";
import type { Session } from "./session.ts";

export function pathOf(url: string | undefined): string | undefined {
  return url?.startsWith("file:") ? fileURLToPath(url) : undefined;
}

/** Specifiers to give Node in turn, until one resolves. For `import` they are URLs, and for `require` paths. */
export function attempts(session: Session, specifier: string, importer: string | undefined, asUrl: boolean): string[] {
  const built = importer === undefined ? undefined : session.find(importer);
  const [, name, suffix] = asUrl ? (/^(.[^?#]*)(.*)$/s.exec(specifier) ?? []) : [specifier, specifier, ""];
  if (name === undefined) return [specifier];
  const plain = pathOf(name) ?? name;
  return candidates(plain, importer, built).map((target) => {
    if (target === plain) return specifier;
    return (asUrl && isAbsolute(target) ? pathToFileURL(target).href : target) + suffix;
  });
}

/** The first of `specifiers` that resolves. If none does, the error is about the first. */
export function firstResolved<Result>(specifiers: string[], resolve: (specifier: string) => Result): Result {
  const errors: unknown[] = [];
  for (const specifier of specifiers) {
    try {
      return resolve(specifier);
    } catch (error) {
      errors.push(error);
    }
  }
  throw errors[0];
}

export function finishResolve(
  session: Session,
  specifier: string,
  result: ResolveFnOutput,
  context: ResolveHookContext,
): ResolveFnOutput {
  const file = pathOf(result.url);
  if (file === undefined) return result;
  const importer = pathOf(context.parentURL);
  if (importer !== undefined || context.parentURL === undefined) session.noteImport(file, specifier, importer);
  // TypeScript lets JSON be imported with no attribute.
  const isJson = file.endsWith(".json") && importer !== undefined && session.find(importer) !== undefined;
  return isJson ? { ...result, importAttributes: { ...context.importAttributes, type: "json" } } : result;
}
