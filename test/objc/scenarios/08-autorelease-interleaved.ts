// @tsarc manual
import { autorelease, autoreleasepool, retain } from "tsarc";
import { Probe, mark } from "./probe.ts";

const a = retain(new Probe("A"));
autoreleasepool(() => {
  autorelease(a);
  Probe.named("B");
  autorelease(a);
  Probe.named("C");
  mark("filled with A B A C");
});
mark("end");
