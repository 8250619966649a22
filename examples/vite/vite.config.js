import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import tsarc from "tsarc/vite";
import { defineConfig, transformWithOxc } from "vite";

/** For the comparison alone: filter.ts once more, as a virtual module, which tsarc leaves as it is. */
function uncompiledFilter() {
  const name = "virtual:uncompiled-filter";
  const file = fileURLToPath(new URL("filter.ts", import.meta.url));
  return {
    name,
    resolveId: (id) => (id === name ? `\0${name}` : undefined),
    load(id) {
      if (id !== `\0${name}`) return undefined;
      this.addWatchFile(file);
      return transformWithOxc(readFileSync(file, "utf8"), file);
    },
  };
}

export default defineConfig({
  plugins: [tsarc(), uncompiledFilter()],
  // OpenCV.js is one large file.
  build: { chunkSizeWarningLimit: 12_000 },
});
