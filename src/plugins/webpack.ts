import { createUnplugin } from "unplugin";
import type { WebpackPluginInstance } from "webpack";
import type { Options } from "./options.ts";
import { createPlugin } from "./plugin.ts";

export type { Options };

/** Compiles the project for webpack, and strips its types. */
const tsarc: (options?: Options) => WebpackPluginInstance = createUnplugin<Options | undefined, false>(
  createPlugin,
).webpack;
export default tsarc;
