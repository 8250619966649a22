import { autoreleasepool } from "tsarc";
import { buried, newest } from "./34-return-mrc-to-arc.callee.ts";
import { Probe, mark, nameOf } from "./probe.ts";

autoreleasepool(() => {
  let result: Probe | undefined = newest();
  mark(`got ${nameOf(result)}`);
  result = undefined;
  result = buried();
  mark(`got ${nameOf(result)}`);
  result = undefined;
  mark("closing pool");
});
mark("end");
