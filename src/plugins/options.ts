import type { Notes } from "../notes/define.ts";

/** The options of every bundler's plugin. */
export interface Options {
  /** Relative to the bundler's root. By default, the nearest tsconfig above the first module. */
  tsconfig?: string;
  /** Notes to lay over the built-in ones and those of `tsarc.config.ts`. */
  notes?: Notes[];
  /** On by default. Without the optimiser the output is slower, but still correct. */
  optimise?: boolean;
}

/** For a tool that sends its options to other processes. Notes hold functions, so they go in `tsarc.config.ts`. */
export type PlainOptions = Omit<Options, "notes">;
