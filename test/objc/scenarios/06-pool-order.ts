// @tsarc manual
import { autorelease, autoreleasepool } from "tsarc";
import { Probe, mark } from "./probe.ts";

const a = new Probe("A");
const b = new Probe("B");
const c = new Probe("C");
autoreleasepool(() => {
  autorelease(b);
  autorelease(a);
  autorelease(c);
  mark("filled with B A C");
});
mark("end");
