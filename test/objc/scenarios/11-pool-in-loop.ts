// @tsarc manual
import { autoreleasepool } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

const names = ["A", "B", "C"];
autoreleasepool(() => {
  for (const name of names) mark(`shared pool holds ${nameOf(Probe.named(name))}`);
});
for (const name of names) {
  autoreleasepool(() => mark(`own pool holds ${nameOf(Probe.named(name))}`));
}
mark("end");
