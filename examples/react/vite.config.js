import tsarc from "tsarc/vite";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [tsarc()],
  // OpenCV.js is one large file.
  build: { chunkSizeWarningLimit: 12_000 },
});
