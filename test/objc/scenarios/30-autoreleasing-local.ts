import { autoreleasepool } from "tsarc";
import type { Autoreleasing } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

autoreleasepool(() => {
  {
    let slot: Autoreleasing<Probe | undefined>;
    mark(`starts as ${nameOf(slot)}`);
    slot = new Probe("A");
    mark(`holds ${nameOf(slot)}`);
    const b = new Probe("B");
    slot = b;
    mark(`holds ${nameOf(slot)}`);
    slot = undefined;
  }
  mark("closing pool");
});
mark("end");
