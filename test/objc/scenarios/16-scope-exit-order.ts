import { autoreleasepool } from "tsarc";
import type { Autoreleasing } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

autoreleasepool(() => {
  let a: Probe | undefined;
  mark(`a starts as ${nameOf(a)}`);
  const b = new Probe("B");
  {
    const inner = new Probe("inner");
    const alias = b;
    mark(`leaving block with ${nameOf(inner)} ${nameOf(alias)}`);
  }
  const c = new Probe("C");
  a = new Probe("A");
  const pooled: Autoreleasing<Probe> = new Probe("pooled");
  mark(`leaving pool with ${nameOf(a)} ${nameOf(b)} ${nameOf(c)} ${nameOf(pooled)}`);
});
mark("end");
