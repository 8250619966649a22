import type { Plugin } from "vite";
import type { Options } from "./options.ts";
import { unplugin } from "./plugin.ts";

export type { Options };

/** Compiles the project for Vite and Vitest. */
const tsarc: (options?: Options) => Plugin = unplugin.vite;
export default tsarc;
