import { autoreleasepool, out } from "tsarc";
import type { Out } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

function each(visit: (index: number) => void): void {
  for (let i = 0; i < 2; i++) autoreleasepool(() => visit(i));
}

function broken(error: Out<Probe>): void {
  each((i) => {
    if (i === 0) error.value = new Probe("lost");
  });
  mark("broken returns");
}

function fixed(error: Out<Probe>): void {
  let held: Probe | undefined;
  each((i) => {
    if (i === 0) held = new Probe("saved");
  });
  error.value = held;
  mark("fixed returns");
}

autoreleasepool(() => {
  let error: Probe | undefined;
  try {
    broken(out(error));
    mark(`caller has ${nameOf(error)}`);
  } catch (problem) {
    // The write-back finds the object dead, where Objective-C would retain freed memory.
    if (!/deallocated/.test((problem as Error).message)) throw problem;
    mark("caller has a dangling pointer");
  }
  error = undefined;
  fixed(out(error));
  mark(`caller has ${nameOf(error)}`);
});
mark("end");
