// Writes API notes for an installed package, from its declarations and its glue.
import type { SourceFile } from "typescript/ast";
import { UsageError } from "../../compiler/api.ts";
import { TypeScript } from "../../compiler/types/process.ts";
import { findPackage } from "../../config/packages.ts";
import type { Notes } from "../define.ts";
import { type Declarations, readDeclarations } from "./declarations.ts";
import { embindNotes, isEmbindGlue } from "./embind.ts";
import { DECLARATIONS, filesIn, type InstalledPackage, type PackageFile, readFile, SCRIPTS } from "./package-files.ts";
import { type Draft, evaluateNotes, printNotes } from "./print.ts";
import { declarationsFromGlue } from "./undeclared.ts";
import { isWasmBindgenGlue, type RustDraft, wasmBindgenNotes } from "./wasm-bindgen.ts";

export interface GeneratedNotes {
  /** A module that default-exports the notes. */
  source: string;
  types: number;
  /** Members that are refused until someone answers for them. */
  questions: number;
}

const BY_HAND = "If it has objects to free, write its notes by hand: see docs/notes.md in the tsarc package.";

/** Beside the glue, a larger script is data or the WebAssembly itself, and would be slow to parse. */
const LARGEST_WRAPPER = 500_000;

function parse(typescript: TypeScript, files: PackageFile[]): SourceFile[] {
  return files.map(({ path, text }) => typescript.parse(path, text));
}

function declarationsOf(typescript: TypeScript, { typesFolder }: InstalledPackage): Declarations {
  return readDeclarations(parse(typescript, filesIn(typesFolder, DECLARATIONS).map(readFile)));
}

function rustDraft(typescript: TypeScript, installed: InstalledPackage, scripts: PackageFile[]): RustDraft | undefined {
  if (!scripts.some(({ text }) => isWasmBindgenGlue(text))) return undefined;
  const code = scripts.filter(({ text }) => text.length <= LARGEST_WRAPPER || isWasmBindgenGlue(text));
  const [declarations, parsed] = [declarationsOf(typescript, installed), parse(typescript, code)];
  return wasmBindgenNotes(declarations.members.size > 0 ? declarations : declarationsFromGlue(parsed), parsed);
}

/** The notes of a package that wasm-bindgen made, unless it wraps its classes by hand. */
export function deriveNotes(typescript: TypeScript, installed: InstalledPackage): Notes | undefined {
  const draft = rustDraft(typescript, installed, filesIn(installed.folder, SCRIPTS).map(readFile));
  const isCovered = draft !== undefined && draft.types.length > 0 && draft.wrappers.length === 0;
  // Derived notes fit whichever version is installed, so they name no range.
  return isCovered ? evaluateNotes({ ...installed, version: undefined }, draft) : undefined;
}

function draftOf(typescript: TypeScript, installed: InstalledPackage): Draft {
  const { name, folder } = installed;
  const scripts = filesIn(folder, SCRIPTS).map(readFile);
  const rust = rustDraft(typescript, installed, scripts);
  if (rust === undefined && !scripts.some(({ text }) => isEmbindGlue(text)))
    throw new UsageError(`"${name}" has no classes made by wasm-bindgen or Embind. ${BY_HAND}`);
  if (rust !== undefined && rust.wrappers.length > 0) {
    const wrapper = `classes of its own, such as ${rust.wrappers[0]}`;
    throw new UsageError(
      `"${name}" wraps those of wasm-bindgen in ${wrapper}, and its glue does not describe them. ${BY_HAND}`,
    );
  }
  const draft = rust ?? embindNotes(declarationsOf(typescript, installed));
  if (draft.types.length > 0) return draft;
  throw new UsageError(`"${name}" declares no type with a ${rust ? "free" : "delete"}() method. ${BY_HAND}`);
}

export function generateNotes(name: string, cwd: string): GeneratedNotes {
  const installed = findPackage(name, cwd);
  if (installed === undefined)
    throw new UsageError(`The package "${name}" is not installed in ${cwd}. Install it first: npm install ${name}`);
  const typescript = new TypeScript({ cwd });
  try {
    const draft = draftOf(typescript, installed);
    const questions = draft.members.filter((entry) => entry.answers !== undefined).length;
    return { source: printNotes(installed, draft), types: draft.types.length, questions };
  } finally {
    typescript.close();
  }
}
