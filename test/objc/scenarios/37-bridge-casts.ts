import { bridge, bridgeRetained, bridgeTransfer } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

function main(): void {
  let raw: unknown;
  {
    const a = new Probe("A");
    raw = bridge(a);
    mark(`plain bridge reads ${nameOf(bridge(raw) as Probe)}, held by ${nameOf(a)}`);
  }
  raw = bridge(new Probe("fresh"));
  mark("a plain bridge kept neither");
  {
    const b = new Probe("B");
    raw = bridgeRetained(b);
    mark(`variable still holds ${nameOf(b)}`);
  }
  mark(`raw pointer alone holds ${nameOf(bridge(raw) as Probe)}`);
  {
    const back = bridgeTransfer(raw) as Probe;
    mark(`transferred ${nameOf(back)}`);
  }
  mark("end");
}
main();
