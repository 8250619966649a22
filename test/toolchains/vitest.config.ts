import { defineConfig } from "vitest/config";

// Its own command, because it installs several large tools.
export default defineConfig({
  test: {
    include: ["test/toolchains/*.test.ts"],
    globalSetup: ["test/support/setup.ts", "test/toolchains/setup.ts"],
    testTimeout: 240_000,
    maxWorkers: "100%",
  },
});
