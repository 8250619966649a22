// Notes that need no author: those of the wasm-bindgen packages that a program uses.
import { derivedNotes } from "../compiler/check/notes.ts";
import type { TypeScript } from "../compiler/types/process.ts";
import type { Notes } from "../notes/define.ts";
import { deriveNotes } from "../notes/generate/index.ts";
import { filesIn } from "../notes/generate/package-files.ts";
import { freeMethods, type UsedPackage } from "./in-use.ts";

/** A cheap test for wasm-bindgen, which saves reading the scripts of nearly every package. */
function mayBeRust(used: UsedPackage): boolean {
  const isReached = used.importedAt !== undefined || used.loaded.length > 0;
  return (isReached || filesIn(used.folder, /\.wasm$/).length > 0) && freeMethods(used).includes("free");
}

export function deriveAll(typescript: TypeScript, unnoted: readonly UsedPackage[]): Notes[] {
  const derived = unnoted.filter(mayBeRust).flatMap((used) => deriveNotes(typescript, used) ?? []);
  for (const notes of derived) derivedNotes.add(notes);
  return derived;
}
