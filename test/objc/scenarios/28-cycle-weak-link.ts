import type { Weak } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

class Node extends Probe {
  child?: Node;
  parent: Weak<Node>;

  override dealloc(): void {
    mark(`${nameOf(this)} has parent ${nameOf(this.parent)}`);
  }
}

{
  const parent = new Node("parent");
  const child = new Node("child");
  parent.child = child;
  child.parent = parent;
  const loner = new Node("loner");
  loner.parent = loner;
  mark(`leaving with ${nameOf(parent)} ${nameOf(child)} ${nameOf(loner)}`);
}
mark("end");
