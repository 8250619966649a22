import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // These two suites need Chromium and large tools, so each is a command of its own.
    exclude: ["test/browser/**", "test/toolchains/**", "**/node_modules/**"],
    globalSetup: "test/support/setup.ts",
    // Tests start real compilers and real libraries. These limits are only there to end a hang.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    maxWorkers: "100%",
    maxConcurrency: 2,
    // Through Vite, each use of an import is a call of a getter, which slows the compiler.
    server: { deps: { external: [/\/dist\//] } },
  },
});
