// @tsarc manual
import { release, retain, retainCount } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

class Box extends Probe {
  #item: Probe | undefined;

  get item(): Probe | undefined {
    return this.#item;
  }

  set item(item: Probe | undefined) {
    retain(item);
    release(this.#item);
    this.#item = item;
  }

  override dealloc(): void {
    mark(`${nameOf(this)} lets go of ${nameOf(this.#item)}`);
    release(this.#item);
  }
}

const box = new Box("box");
const old = new Box("old");
const inner = new Probe("inner");
old.item = inner;
box.item = old;
release(inner);
release(old);
box.item = box.item;
mark(`after self-assignment ${nameOf(box.item)} count ${retainCount(box.item)}`);
box.item = old.item;
mark(`after replacement ${nameOf(box.item)} count ${retainCount(box.item)}`);
release(box);
mark("end");
