import { autoreleasepool } from "tsarc";
import type { Autoreleasing } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

function fail(): void {
  const outside = new Probe("outside");
  autoreleasepool(() => {
    const pooled: Autoreleasing<Probe> = new Probe("pooled");
    const inside = new Probe("inside");
    mark(`throwing past ${nameOf(outside)} ${nameOf(pooled)} ${nameOf(inside)}`);
    throw new Probe("exception");
  });
}

autoreleasepool(() => {
  try {
    fail();
  } catch (caught) {
    if (caught instanceof Probe) mark(`caught ${nameOf(caught)}`);
  } finally {
    mark("finally");
  }
  mark("closing outer pool");
});
mark("end");
