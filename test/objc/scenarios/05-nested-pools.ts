// @tsarc manual
import { autorelease, autoreleasepool } from "tsarc";
import { Probe, mark } from "./probe.ts";

autoreleasepool(() => {
  const early = new Probe("made-in-outer");
  Probe.named("outer-1");
  autoreleasepool(() => {
    Probe.named("middle");
    autoreleasepool(() => {
      autorelease(early);
      mark("closing inner");
    });
    mark("closing middle");
  });
  Probe.named("outer-2");
  mark("closing outer");
});
mark("end");
