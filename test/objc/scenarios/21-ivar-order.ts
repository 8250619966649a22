import { Probe, mark, nameOf } from "./probe.ts";

class Base extends Probe {
  base1?: Probe;
  base2?: Probe;

  override dealloc(): void {
    mark(`Base body sees ${nameOf(this.base1)}`);
  }
}

class Derived extends Base {
  derived1?: Probe;
  derived2?: Probe;

  override dealloc(): void {
    mark(`Derived body sees ${nameOf(this.derived1)}`);
  }
}

function main(): void {
  let owner: Derived | undefined = new Derived("owner");
  let child: Base | undefined = new Base("derived2");
  child.base1 = new Probe("grandchild");
  owner.derived2 = child;
  child = undefined;
  owner.base1 = new Probe("base1");
  owner.derived1 = new Probe("derived1");
  owner.base2 = new Probe("base2");
  mark(`dropping ${nameOf(owner)}`);
  owner = undefined;
  mark("end");
}
main();
