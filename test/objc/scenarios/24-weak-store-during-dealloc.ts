import type { Weak } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

class Mortal extends Probe {
  override dealloc(): void {
    const late: Weak<Probe> = this;
    mark(`late weak reads ${nameOf(late)}`);
  }
}

new Mortal("A");
mark("end");
