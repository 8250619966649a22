import type { Plugin } from "esbuild";
import type { Options } from "./options.ts";
import { unplugin } from "./plugin.ts";

export type { Options };

/** Compiles the project for esbuild. */
const tsarc: (options?: Options) => Plugin = unplugin.esbuild;
export default tsarc;
