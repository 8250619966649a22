import type { Weak } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

interface Struct {
  first: Probe;
  second: Probe;
  watcher: Weak<Probe>;
}

{
  let outer: Struct;
  {
    const inner: Struct = { first: new Probe("first"), second: new Probe("second"), watcher: undefined };
    inner.watcher = inner.first;
    outer = inner;
  }
  mark(`copy holds ${nameOf(outer.first)} ${nameOf(outer.second)} ${nameOf(outer.watcher)}`);
}
mark("end");
