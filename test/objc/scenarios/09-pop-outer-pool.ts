// @tsarc manual
import { AutoreleasePool } from "tsarc";
import { Probe, mark } from "./probe.ts";

const base = new AutoreleasePool();
Probe.named("base-1");
const outer = new AutoreleasePool();
Probe.named("outer");
new AutoreleasePool();
Probe.named("middle");
new AutoreleasePool();
Probe.named("inner");
mark("popping outer");
outer.drain();
Probe.named("base-2");
mark("popping base");
base.drain();
mark("end");
