// @tsarc manual
import { autoreleasepool, release, retain, retainCount } from "tsarc";
import { Maker } from "./14-prefix-rule.callee.ts";
import { Probe, mark, nameOf } from "./probe.ts";

const selectors = [
  "newThing",
  "newton",
  "new2",
  "new_thing",
  "_newThing",
  "__copy",
  "renew",
  "NewThing",
  "copyThis",
  "copyright",
  "thingCopy",
  "allocThing",
  "allocate",
  "mutableCopyThing",
  "mutableCopying",
  "mutablecopy",
  "newButOptedOut",
  "optedIn",
] as const;

const maker = new Maker("maker");
for (const selector of selectors) {
  let result: Probe | undefined;
  autoreleasepool(() => {
    result = retain(maker[selector]());
  });
  const owned = retainCount(result) === 2;
  mark(`${nameOf(result)}: ${owned ? "owned" : "not owned"}`);
  if (owned) release(result);
  release(result);
}
release(maker);
