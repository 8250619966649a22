// @tsarc manual
import { autoreleasepool, copy, mutableCopy, release, retainCount } from "tsarc";
import { Probe, mark } from "./probe.ts";

const [a, fresh, copied, editable] = autoreleasepool(() => {
  const original = new Probe("A");
  return [original, new Probe(), copy(original), mutableCopy(original)];
});
mark(`counts after pool ${[a, fresh, copied, editable].map((each) => retainCount(each)).join(" ")}`);
release(a);
mark("copies outlive the original");
release(fresh);
release(copied);
release(editable);
mark("end");
