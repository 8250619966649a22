// @tsarc manual
import { autoreleasepool, release, retain, retainCount } from "tsarc";
import { Probe, mark } from "./probe.ts";

let kept: Probe | undefined;
autoreleasepool(() => {
  const borrowed = Probe.named("borrowed");
  kept = retain(Probe.named("kept"));
  mark(`counts ${retainCount(borrowed)} ${retainCount(kept)}`);
});
mark(`count after pool ${retainCount(kept)}`);
release(kept);
mark("end");
