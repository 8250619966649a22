import { autoreleasepool } from "tsarc";
import type { Weak } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

let owner: Worker | undefined;

class Worker extends Probe {
  dropOwner(): void {
    owner = undefined;
    mark(`owner gone, still running in ${nameOf(this)}`);
  }
}

autoreleasepool(() => {
  owner = new Worker("A");
  const weak: Weak<Worker> = owner;
  (weak?.dropOwner(), mark("same expression"));
  mark(`next statement reads ${nameOf(weak)}`);
  mark("closing pool");
});
mark("end");
