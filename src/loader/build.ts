// What the compiler's process is asked for, and what it gives back.
import type { Format } from "../host/format.ts";

export interface BuildRequest {
  entries: string[];
  /** Also compile every file of the first entry's tsconfig: the program finds its modules as it runs. */
  wide: boolean;
  /** Code that this build does not see may import any of its files. */
  open?: boolean;
  /** The files of earlier builds, which keep the output that they have. */
  finished?: string[];
  /** Whether messages are formatted in colour. */
  colour: boolean;
}

export interface BuiltFile {
  /** JavaScript, with its source map inline. */
  code: string;
  format: Format;
  /** A hash of the compiler's output, to tell whether two builds agree about the file. */
  digest: string;
  /** From each specifier to the file that its types came from, where that is outside `node_modules`. */
  imports: Record<string, string>;
  /** For CommonJS, the names that an ES module can import from it. */
  exports: string[];
}

export interface Build extends BuildRequest {
  files: Record<string, BuiltFile>;
  /** The compiled modules of utility packages. Node resolves and loads them as it would the originals. */
  packages: Record<string, Pick<BuiltFile, "code" | "format">>;
  /** The formatted errors of each file that has any. */
  errors: Record<string, string>;
  syntaxErrors: Record<string, string>;
  warnings: string[];
}

export type BuildReply = { build: Build } | { misuse: string };
