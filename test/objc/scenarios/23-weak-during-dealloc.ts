import type { Weak } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

let watcher: Weak<Probe>;

class Mortal extends Probe {
  friend: Weak<Probe>;

  override dealloc(): void {
    mark(`self ${nameOf(this)}, watcher ${nameOf(watcher)}, friend ${nameOf(this.friend)}`);
  }
}

function main(): void {
  const b = new Probe("B");
  let a: Mortal | undefined = new Mortal("A");
  watcher = a;
  a.friend = b;
  mark(`watcher ${nameOf(watcher)}, held by ${nameOf(a)}`);
  a = undefined;
  mark(`dropping ${nameOf(b)}`);
}
main();
