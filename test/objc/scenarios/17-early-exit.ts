import { autoreleasepool } from "tsarc";
import type { Autoreleasing } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

function leaveEarly(): number {
  const outside = new Probe("outside");
  return autoreleasepool(() => {
    const pooled: Autoreleasing<Probe> = new Probe("pooled");
    const inside = new Probe("inside");
    mark(`returning past ${nameOf(outside)} ${nameOf(pooled)} ${nameOf(inside)}`);
    return 7;
  });
}

for (let i = 0; i < 3; i++) {
  const item = new Probe(`pass-${i}`);
  if (i === 0) {
    mark(`continue with ${nameOf(item)}`);
    continue;
  }
  const extra = new Probe("extra");
  mark(`break with ${nameOf(item)} ${nameOf(extra)}`);
  break;
}
mark(`returned ${leaveEarly()}`);
