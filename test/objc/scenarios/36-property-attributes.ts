import type { Copy, Strong, Unretained, Weak } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

class Holder extends Probe {
  strongItem?: Strong<Probe>;
  defaultItem?: Probe;
  copiedItem?: Copy<Probe>;
  weakItem: Weak<Probe>;
  assignedItem?: Unretained<Probe>;

  report(): void {
    const names = `${nameOf(this.strongItem)} ${nameOf(this.defaultItem)} ${nameOf(this.copiedItem)}`;
    mark(`${names} ${nameOf(this.weakItem)} ${this.assignedItem ? "dangling" : "nil"}`);
  }
}

function main(): void {
  let holder: Holder | undefined = new Holder("holder");
  holder.strongItem = new Probe("strong");
  holder.defaultItem = new Probe("default");
  holder.copiedItem = new Probe("source");
  holder.weakItem = new Probe("weak");
  holder.assignedItem = new Probe("assigned");
  holder.report();
  holder.strongItem = holder.strongItem;
  holder.copiedItem = holder.copiedItem;
  holder.report();
  holder = undefined;
  mark("end");
}
main();
