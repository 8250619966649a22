// Single operations in compiled code.
import { Managed, type Weak } from "tsarc";
import { makeOther, Thing, time } from "./library/index.js";

class Shelf {
  item: Thing | undefined;
}
class Node extends Managed {
  size = 1;
  peer: Weak<Node>;
}

// A dozen shapes pass through the runtime first, as they would in a real program.
function warmUp(): void {
  const shelf = new Shelf();
  const shapes = [
    { a: shelf },
    { b: shelf },
    { c: shelf },
    { d: shelf },
    new Map([[1, shelf]]),
    new Set([shelf]),
    new Node(),
    () => shelf,
  ];
  const nodes = Array.from({ length: 12 }, () => new (class extends Node {})());
  const shelves = Array.from({ length: 12 }, () => new (class extends Shelf {})());
  for (let index = 0; index < 60_000; index++) {
    const things: object[] = [];
    things.push((shelves[index % 12].item = makeOther(index)), shapes[index % shapes.length]);
    things.pop();
    nodes[index % 12].peer = nodes[index % 11];
  }
}
warmUp();

/** It stays a small integer: a sum would have the engine allocate a number at each step. */
let total = 0;
function unshared(size: number): void {
  const thing = new Thing(size);
  total ^= thing.size;
}
time("never shared", 1, (count) => {
  for (let index = 0; index < count; index++) unshared(index);
});

time("pushed and popped", 1, (count) => {
  const things: Thing[] = [];
  for (let index = 0; index < count; index++) {
    things.push(new Thing(index));
    total ^= things.pop()!.size;
  }
});

time("assigned to a field", 1, (count) => {
  const shelf = new Shelf();
  for (let index = 0; index < count; index++) {
    shelf.item = new Thing(index);
    total ^= shelf.item.size;
  }
});

console.log(total);
