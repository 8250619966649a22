import type { RspackPluginInstance } from "unplugin";
import type { Options } from "./options.ts";
import { unplugin } from "./plugin.ts";

export type { Options };

/** Compiles the project for Rspack, and strips its types. */
const tsarc: (options?: Options) => RspackPluginInstance = unplugin.rspack;
export default tsarc;
