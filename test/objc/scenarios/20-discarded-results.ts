import { autoreleasepool } from "tsarc";
import { Probe, mark } from "./probe.ts";

function newNamed(name: string): Probe {
  return new Probe(name);
}

function thing(): Probe {
  return new Probe("not-owned");
}

autoreleasepool(() => {
  newNamed("owned");
  mark("after new");
  void new Probe("initialised");
  mark("after init");
  thing();
  mark("closing pool");
});
mark("end");
