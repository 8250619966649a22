// The one answer to "is this file ours to compile?", for the compiler and for every host.
import { existsSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { componentName, declarationName, sourceName } from "./file-names.ts";
import { packageRoot } from "./installation.ts";

/** Matches the path of anything that a package manager installed. */
export const installedPath: RegExp = /[\\/]node_modules[\\/]/;

export interface FileContext {
  /** The user named the file, so it is theirs even if it lies in an installed package. */
  isNamed?: boolean;
  /** Called with each path that the answer depends on. */
  onRead?: (path: string, use: "presence" | "content") => void;
}

export function isProjectFile(path: string, { isNamed = false, onRead }: FileContext = {}): boolean {
  if (!sourceName.test(path) || declarationName.test(path) || componentName.test(path) || isOwnFile(path)) return false;
  if (installedPath.test(path) && !isNamed) return false;
  // JavaScript with declarations beside it is someone's finished output.
  const declarations = path.replace(/\.([cm]?)jsx?$/, ".d.$1ts");
  if (declarations === path) return true;
  onRead?.(declarations, "presence");
  if (existsSync(declarations)) return false;
  // So is JavaScript that imports the runtime: compiling it again would count everything twice.
  onRead?.(path, "content");
  const text = existsSync(path) ? readFileSync(path, "utf8") : "";
  return !importsRuntime(text) && !isGlue(text) && (isNamed || !isMinified(text));
}

export function importsRuntime(text: string): boolean {
  return /["']tsarc\/runtime["']/.test(text);
}

/** What Emscripten writes around a WebAssembly module. It is the library itself, which notes describe. */
function isGlue(text: string): boolean {
  return ["onRuntimeInitialized", "WebAssembly.RuntimeError", "wasmBinary"].every((word) => text.includes(word));
}

/** A copy of someone's bundle: it has far more statements than lines. A long string of data has none. */
function isMinified(text: string): boolean {
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  return count(/[;{]/g) > 500 + 4 * count(/\n/g);
}

/** Whether the file is one of the project's Vue or Svelte files. The compiler is given only parts of their scripts. */
export function isProjectComponent(path: string): boolean {
  return componentName.test(path) && !installedPath.test(path);
}

/** Whether the file is part of this copy of tsarc, which may be linked from outside `node_modules`. */
export function isOwnFile(path: string): boolean {
  return path.startsWith(join(packageRoot, "dist", sep));
}
