import { createUnplugin } from "unplugin";
import type { Plugin } from "rollup";
import type { Options } from "./options.ts";
import { createPlugin } from "./plugin.ts";

export type { Options };

/** Compiles the project for Rollup, and strips its types. */
const tsarc: (options?: Options) => Plugin = createUnplugin<Options | undefined, false>(createPlugin).rollup;
export default tsarc;
