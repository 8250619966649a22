import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root } from "../support/sandbox.ts";

test("docs/messages.md is current: run `npm run docs:messages` after changing the catalogue", () => {
  const made = execFileSync(process.execPath, ["--import", "tsx", "scripts/messages.ts"], {
    cwd: root,
    encoding: "utf8",
  });
  expect(readFileSync(join(root, "docs/messages.md"), "utf8")).toBe(made);
});
