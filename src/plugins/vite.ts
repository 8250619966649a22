import { createUnplugin } from "unplugin";
import type { Plugin } from "vite";
import type { Options } from "./options.ts";
import { createPlugin } from "./plugin.ts";

export type { Options };

/** Compiles the project for Vite and Vitest. */
const tsarc: (options?: Options) => Plugin = createUnplugin<Options | undefined, false>(createPlugin).vite;
export default tsarc;
