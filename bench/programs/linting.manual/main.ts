// @tsarc manual
// A language server lints small documents as they change. Its problems refer to nodes, which depend on their trees.
import { Linter } from "./rules.ts";
import { Workspace } from "./workspace.ts";

async function work(requests: number): Promise<number> {
  const workspace = new Workspace();
  const linter = new Linter();
  let checksum = 0;
  for (let request = 0; request < requests; request++) {
    const document = await workspace.open(`config${request % 8}.json`, request >> 4);
    for (const { rule, node } of await linter.lint(document)) checksum += node.startIndex + rule.pattern.length;
  }
  linter.dispose();
  workspace.dispose();
  return checksum;
}

await work(2_000); // warm-up
const start = performance.now();
const checksum = await work(8_000);
console.error("ms", Math.round(performance.now() - start));
console.log("checksum", checksum);
