import type { Weak } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

class Node extends Probe {
  next?: Node;
}

function main(): void {
  let pair: Weak<Node>;
  let loop: Weak<Node>;
  {
    const a = new Node("A");
    const b = new Node("B");
    const c = new Node("selfish");
    a.next = b;
    b.next = a;
    c.next = c;
    pair = a;
    loop = c;
  }
  mark(`leaked ${nameOf(pair)} ${nameOf(loop)}`);
  pair.next = undefined;
  mark("pair cut");
  loop.next = undefined;
  mark(`left ${nameOf(pair)} ${nameOf(loop)}`);
}
main();
