import { autoreleasepool } from "tsarc";
import type { Autoreleasing, Weak } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

function main(): void {
  let weak: Weak<Probe> = new Probe("A");
  mark(`after initialisation ${nameOf(weak)}`);
  ((weak = new Probe("B")), mark(`same expression ${nameOf(weak)}`));
  mark(`after assignment ${nameOf(weak)}`);
  autoreleasepool(() => {
    const pooled: Autoreleasing<Probe> = new Probe("C");
    weak = pooled;
    mark(`while pooled ${nameOf(weak)}`);
  });
  mark(`after pool ${nameOf(weak)}`);
}
main();
