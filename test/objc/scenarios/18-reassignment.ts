import { Probe, mark, nameOf } from "./probe.ts";

let slot: Probe | undefined;

class Witness extends Probe {
  override dealloc(): void {
    mark(`slot already holds ${nameOf(slot)}`);
  }
}

function main(): void {
  slot = new Witness("A");
  slot = slot;
  mark(`after self-assignment ${nameOf(slot)}`);
  slot = new Probe("B");
  let second: Probe | undefined = slot;
  slot = undefined;
  mark(`second still holds ${nameOf(second)}`);
  second = second.copy();
  mark(`second now holds ${nameOf(second)}`);
  second = undefined;
  mark("end");
}
main();
