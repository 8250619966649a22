import { fileURLToPath } from "node:url";
import { sourceName } from "../file-names.ts";
import { installedPath } from "../project-files.ts";
import type { PlainOptions } from "./options.ts";

export type { PlainOptions as Options };

/** The parts of Next.js's configuration that are changed here. */
interface NextConfig {
  turbopack?: { rules?: Record<string, unknown> };
  webpack?: ((config: WebpackConfig, context: unknown) => WebpackConfig) | null;
}

interface WebpackConfig {
  module: { rules: unknown[] };
}

const loader = fileURLToPath(new URL("loader.js", import.meta.url));

/** Adds tsarc to a Next.js configuration, for Turbopack and for webpack. */
export default function withTsarc<Config extends object>(config: Config, options: PlainOptions = {}): Config {
  const { turbopack, webpack } = config as NextConfig;
  const changed: NextConfig = {
    turbopack: {
      ...turbopack,
      rules: {
        "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}": { condition: { not: "foreign" }, loaders: [{ loader, options }] },
        ...turbopack?.rules,
      },
    },
    webpack(given, context) {
      given.module.rules.push({ enforce: "pre", test: sourceName, exclude: installedPath, loader, options });
      return webpack?.(given, context) ?? given;
    },
  };
  return { ...config, ...changed };
}
