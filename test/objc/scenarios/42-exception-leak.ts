import { autoreleasepool } from "tsarc";
import type { Weak } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

let watcher: Weak<Probe>;

function fail(): void {
  const local = new Probe("local");
  watcher = local;
  throw new Probe("exception");
}

autoreleasepool(() => {
  try {
    fail();
  } catch (caught) {
    if (caught instanceof Probe) mark(`caught ${nameOf(caught)}`);
  }
});
mark(`leaked ${nameOf(watcher)}`);
