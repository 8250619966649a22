import { createUnplugin } from "unplugin";
import type { Plugin } from "esbuild";
import type { Options } from "./options.ts";
import { createPlugin } from "./plugin.ts";

export type { Options };

/** Compiles the project for esbuild. */
const tsarc: (options?: Options) => Plugin = createUnplugin<Options | undefined, false>(createPlugin).esbuild;
export default tsarc;
