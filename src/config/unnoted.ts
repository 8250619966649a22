// Warns about a package whose objects look as if they need freeing, and that has no notes: nothing frees them.
import type { Diagnostic } from "../compiler/api.ts";
import { Reporter } from "../compiler/check/report.ts";
import { filesIn, type InstalledPackage, readFile, SCRIPTS } from "../notes/generate/package-files.ts";
import { freeMethods, type UsedPackage } from "./in-use.ts";
import { findPackage, readManifest } from "./packages.ts";

/** Plain JavaScript objects often have these methods, so they are a sign only if the package has a native file. */
const COMMON = new Set(["dispose", "destroy", "close"]);

export function hasNativeFile({ folder }: { folder: string }): boolean {
  const { napi, binary } = readManifest(folder) ?? {};
  return napi !== undefined || binary !== undefined || filesIn(folder, /\.(wasm|node)$|^binding\.gyp$/).length > 0;
}

/** Whether the package has WebAssembly written into a script, or depends on a package with a native file. */
function hidesNativeCode({ folder }: InstalledPackage): boolean {
  const dependencies = Object.keys(readManifest(folder)?.dependencies ?? {});
  return (
    filesIn(folder, SCRIPTS).some((path) => /\bWebAssembly\.(instantiate|Instance)/.test(readFile(path).text)) ||
    dependencies.flatMap((name) => findPackage(name, folder) ?? []).some(hasNativeFile)
  );
}

/** The method by which a package's objects seem to be freed. */
function suspectMethod(used: UsedPackage): string | undefined {
  const method = freeMethods(used).at(0);
  return method !== undefined && (hasNativeFile(used) || (!COMMON.has(method) && hidesNativeCode(used)))
    ? method
    : undefined;
}

export class UnnotedPackages {
  /** By folder and version, so that a rebuild does not read a package again. */
  readonly #methods = new Map<string, string | undefined>();

  /** One warning for each such package among `unnoted` that the program imports, at its first import. */
  warnings(unnoted: readonly UsedPackage[]): Diagnostic[] {
    return unnoted.flatMap((used) => {
      if (used.importedAt === undefined) return [];
      const key = `${used.folder} ${used.version}`;
      if (!this.#methods.has(key)) this.#methods.set(key, suspectMethod(used));
      const method = this.#methods.get(key);
      if (method === undefined) return [];
      const reporter = new Reporter(used.importedAt.getSourceFile());
      reporter.report("unnoted-package", used.importedAt, { package: used.name, method });
      return reporter.diagnostics;
    });
  }
}
