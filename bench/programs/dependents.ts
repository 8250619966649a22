// A syntax tree is walked. Each node is a dependent of its tree, and costs nothing to free by hand.
import type { Node } from "web-tree-sitter";
import { json, Parser } from "../../test/corpus/probes/tree-sitter.mjs";

function size(node: Node): number {
  let total = 1;
  for (const child of node.children) total += size(child);
  return total;
}

function work(steps: number): number {
  const parser = new Parser().setLanguage(json);
  const text = JSON.stringify(Array.from({ length: 50 }, (_, index) => ({ index, tags: [1, 2] })));
  let checksum = 0;
  for (let step = 0; step < steps; step++) {
    const tree = parser.parse(text)!;
    checksum += size(tree.rootNode);
  }
  return checksum;
}

work(100); // warm-up
const start = performance.now();
const checksum = work(500);
console.error("ms", Math.round(performance.now() - start));
console.log("checksum", checksum);
