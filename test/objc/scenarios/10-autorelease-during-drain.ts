// @tsarc manual
import { autoreleasepool } from "tsarc";
import { Probe, mark } from "./probe.ts";

class Spawner extends Probe {
  override dealloc(): void {
    Probe.named("late-1");
    Probe.named("late-2");
  }
}

autoreleasepool(() => {
  autoreleasepool(() => {
    Probe.named("first");
    Spawner.named("spawner");
    Probe.named("last");
    mark("closing inner");
  });
  mark("closing outer");
});
mark("end");
