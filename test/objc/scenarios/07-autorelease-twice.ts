// @tsarc manual
import { autorelease, autoreleasepool, retain, retainCount } from "tsarc";
import { Probe, mark } from "./probe.ts";

const a = retain(new Probe("A"));
autoreleasepool(() => {
  autorelease(a);
  autorelease(a);
  mark(`A count ${retainCount(a)}`);
});
const b = retain(new Probe("B"));
autoreleasepool(() => {
  autorelease(b);
  autoreleasepool(() => {
    autorelease(b);
  });
  mark(`B count ${retainCount(b)}`);
});
mark("end");
