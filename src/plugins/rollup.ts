import type { Plugin } from "rollup";
import type { Options } from "./options.ts";
import { unplugin } from "./plugin.ts";

export type { Options };

/** Compiles the project for Rollup, and strips its types. */
const tsarc: (options?: Options) => Plugin = unplugin.rollup;
export default tsarc;
