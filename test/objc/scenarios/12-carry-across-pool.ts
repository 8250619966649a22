// @tsarc manual
import { autorelease, autoreleasepool, retain, retainCount } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

function pick(wanted: string): Probe | undefined {
  let chosen: Probe | undefined;
  for (const name of ["A", "B", "C"]) {
    autoreleasepool(() => {
      const candidate = Probe.named(name);
      if (name === wanted) chosen = retain(candidate);
    });
  }
  return autorelease(chosen);
}

autoreleasepool(() => {
  const result = pick("B");
  mark(`picked ${nameOf(result)} count ${retainCount(result)}`);
});
mark("end");
