// @tsarc manual
import { autoreleasepool, release, retainCount } from "tsarc";
import { newThing, thing } from "./35-return-arc-to-mrc.callee.ts";
import { Probe, mark } from "./probe.ts";

let owned: Probe | undefined;
autoreleasepool(() => {
  const borrowed = thing();
  owned = newThing();
  mark(`counts ${retainCount(borrowed)} ${retainCount(owned)}`);
});
mark("pool closed");
release(owned);
mark("end");
