import { autoreleasepool } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

function thing(name: string): Probe {
  const made = new Probe(name);
  return made;
}

function forwarded(name: string): Probe {
  return thing(name);
}

autoreleasepool(() => {
  let result: Probe | undefined = thing("direct");
  mark(`got ${nameOf(result)}`);
  result = undefined;
  result = forwarded("forwarded");
  mark(`got ${nameOf(result)}`);
  result = undefined;
  mark("closing pool");
});
mark("end");
