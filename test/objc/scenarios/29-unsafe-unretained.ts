import type { Unretained, Weak } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

function main(): void {
  let unsafe: Unretained<Probe> | undefined;
  let weak: Weak<Probe>;
  {
    const a = new Probe("A");
    unsafe = a;
    weak = a;
    mark(`unsafe reads ${nameOf(unsafe)}, held by ${nameOf(a)}`);
  }
  mark(`weak is ${nameOf(weak)}`);
  mark(`unsafe is ${unsafe ? "dangling" : "nil"}`);
}
main();
