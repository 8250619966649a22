import type { WebpackPluginInstance } from "webpack";
import type { Options } from "./options.ts";
import { unplugin } from "./plugin.ts";

export type { Options };

/** Compiles the project for webpack, and strips its types. */
const tsarc: (options?: Options) => WebpackPluginInstance = unplugin.webpack;
export default tsarc;
