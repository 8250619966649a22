// Writes API notes for an installed package, from its declarations and its glue.
import type { SourceFile } from "typescript/ast";
import { API } from "typescript/sync";
import { UsageError } from "../../compiler/api.ts";
import { readDeclarations } from "./declarations.ts";
import { embindNotes, isEmbindGlue } from "./embind.ts";
import { type PackageFile, readPackage } from "./package-files.ts";
import { printNotes } from "./print.ts";
import { isWasmBindgenGlue, wasmBindgenNotes } from "./wasm-bindgen.ts";

export interface GeneratedNotes {
  /** A module that default-exports the notes. */
  source: string;
  types: number;
  /** Members that are refused until someone answers for them. */
  questions: number;
}

const BY_HAND = "If it has objects to free, write its notes by hand: see docs/notes.md in the tsarc package.";

export function generateNotes(name: string, cwd: string): GeneratedNotes {
  const installed = readPackage(name, cwd);
  if (installed.declarations.length === 0) {
    throw new UsageError(`"${name}" ships no type declarations, and notes describe declared types. ${BY_HAND}`);
  }
  const rust = installed.scripts.filter((file) => isWasmBindgenGlue(file.text));
  if (rust.length === 0 && !installed.scripts.some((file) => isEmbindGlue(file.text))) {
    throw new UsageError(`"${name}" has no classes made by wasm-bindgen or Embind. ${BY_HAND}`);
  }
  const api = new API({ cwd });
  try {
    const parse = ({ path, text }: PackageFile): SourceFile => api.createSourceFile(path, text).sourceFile;
    const declarations = readDeclarations(installed.declarations.map(parse));
    const draft = rust.length > 0 ? wasmBindgenNotes(declarations, rust.map(parse)) : embindNotes(declarations);
    if (draft.types.length === 0) {
      throw new UsageError(
        `"${name}" declares no type with a ${rust.length > 0 ? "free" : "delete"}() method. ${BY_HAND}`,
      );
    }
    const questions = draft.members.filter((entry) => entry.answers !== undefined).length;
    return { source: printNotes(installed, draft), types: draft.types.length, questions };
  } finally {
    api.close();
  }
}
