import { autoreleasepool } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

class Failing extends Probe {
  constructor() {
    super("failed");
    throw new Error("no such thing");
  }
}

class Swapping extends Probe {
  constructor() {
    super("original");
    return new Probe("substitute");
  }
}

autoreleasepool(() => {
  let a: Probe | undefined;
  try {
    a = new Failing();
  } catch {
    mark(`got ${nameOf(a)}`);
  }
  a = new Swapping();
  mark("swapped");
  mark(`got ${nameOf(a)}`);
  a = undefined;
  mark("closing pool");
});
