// Runs once before all tests, which exercise `dist`.
import { execSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export default function setup() {
  // Type errors are the business of `npm run typecheck`.
  if (process.env.TSARC_TEST_BUILT === undefined) execSync("npm run --silent build -- --noCheck", { stdio: "inherit" });
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "tsarc-test-")));
  process.env.TSARC_TEST_DIR = scratch;
  process.env.TSARC_CACHE_DIR = join(scratch, "cache");
  // From Node 22, a process then reuses the code that an earlier one compiled.
  process.env.NODE_COMPILE_CACHE = join(scratch, "node");
  // Every compiler that a test starts runs the verifier after each pass.
  process.env.TSARC_VERIFY = "1";
  return () => rmSync(scratch, { recursive: true, force: true });
}
