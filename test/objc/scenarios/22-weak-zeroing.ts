import type { Weak } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

function main(): void {
  let first: Weak<Probe>;
  const many: { slot: Weak<Probe> }[] = [];
  mark(`starts as ${nameOf(first)}`);
  let b: Probe | undefined = new Probe("B");
  let copied: Weak<Probe>;
  let moved: Weak<Probe>;
  {
    const a = new Probe("A");
    first = a;
    copied = first;
    moved = a;
    for (let i = 0; i < 100; i++) many.push({ slot: a });
    moved = b;
    mark(`before ${nameOf(first)} ${nameOf(copied)} ${nameOf(moved)}, held by ${nameOf(a)}`);
  }
  const zeroed = many.filter((each) => each.slot === undefined).length;
  mark(`after ${nameOf(first)} ${nameOf(copied)} ${nameOf(moved)}, ${zeroed} of 100 zeroed`);
  mark(`dropping ${nameOf(b)}`);
  b = undefined;
  mark(`moved ${nameOf(moved)}`);
}
main();
