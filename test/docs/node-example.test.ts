import { expect, test } from "vitest";
import { node } from "../support/index.ts";

test("npm run example shows handles climbing without tsarc, and none with it", async () => {
  const { status, stdout } = await node(["examples/node/compare.js"]);
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /Without tsarc[^]*frame 300: 903 coins so far, 945 live handles[^]*With tsarc[^]*frame 300: 903 coins so far, 0 live handles/,
  );
});
