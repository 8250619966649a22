// What the compiler gives its callers: the command line, the loader and the bundler plugins.
import type { SourceMap } from "magic-string";
import type { Notes } from "../notes/define.ts";
import type { Remark } from "./ir/operations.ts";
import type { SharedTypeScript } from "./types/shared.ts";

export type { Remark };

export interface ProjectOptions {
  cwd?: string;
  /** Without it, the nearest tsconfig above the first file supplies the options, if there is one. */
  tsconfig?: string;
  /** Entry files. They and the project files that they import are compiled. Without it, the tsconfig's files are. */
  files?: string[];
  /** Notes to lay over the built-in ones. */
  notes?: Notes[];
  /** Packages whose notes do not fit what is installed. They are foreign code, and nothing of theirs is freed. */
  unfit?: string[];
  /** Code that is not among the files may import any of them, so all that they export is open to it. */
  open?: boolean;
  /** For an untyped package: its functions also keep their bodies as written, for calls that have only plain data. */
  plainBodies?: boolean;
  /** On by default. Without the optimiser the output is slower, but still correct. */
  optimise?: boolean;
  /** Runs the verifier after each pass, and throws at a fault. The default is whether `TSARC_VERIFY` is set. */
  verify?: boolean;
  /** The specifier from which output imports the runtime: `tsarc/runtime` by default. */
  runtime?: string;
  /** Picks the files that another compilation takes care of. They are treated like a package that tsarc built. */
  isFinished?: (file: string) => boolean;
  /** Texts, by absolute path, to compile in place of what is on disk. Each update reads this map again. */
  overlay?: ReadonlyMap<string, string>;
  /**
   * Called with each path before it is read, listed or looked for, so that a cache knows what the output depends on.
   */
  onRead?: (path: string, use: PathUse) => void;
  /** For a caller that opens one project after another. It closes this when it is done. */
  shared?: SharedTypeScript;
}

export type PathUse = "content" | "listing" | "presence" | "target";

export interface Diagnostic {
  severity: "error" | "warning";
  /** A word code from the catalogue. */
  code: string;
  file: string;
  /** UTF-16 offsets into the text without its BOM. */
  start: number;
  end: number;
  /** Lines and columns count from 1. */
  line: number;
  column: number;
  message: string;
  fix: string;
}

export interface CompiledFile {
  /** Still TypeScript, on the source's own lines. The source itself when `changed` is false. */
  code: string;
  changed: boolean;
  map(): SourceMap;
  remarks: Remark[];
  diagnostics: Diagnostic[];
}

/** The project cannot be opened: a missing file, a syntax error, a broken tsconfig. The message is for users. */
export class UsageError extends Error {}
