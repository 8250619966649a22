// @tsarc manual
// The least that a count hidden on an object can cost: a stamp and a free, with no frames, edges, checks or errors.
import { makeOther, Thing, time } from "./library/index.js";

interface Count {
  count: number;
  value: Thing;
}

class Target extends null {
  constructor(value: object) {
    return value;
  }
}

class Stamp extends Target {
  #count: Count;

  constructor(value: Thing) {
    super(value);
    this.#count = { count: 1, value };
  }

  static release(value: object): void {
    const count = (value as Stamp).#count;
    if (--count.count === 0 && !count.value.freed) count.value.free();
  }
}

let total = 0;

class Root {
  #count = { count: 1 };

  dealloc(): void {
    total ^= 1;
  }

  static release(value: Root): void {
    if (--value.#count.count === 0) value.dealloc();
  }
}

const classes = Array.from({ length: 12 }, () => class extends Root {});
for (let index = 0; index < 60_000; index++) {
  Stamp.release(new Stamp(makeOther(index)));
  Root.release(new classes[index % 12]());
}

time("a stamp alone, assigned to a field", 1, (count) => {
  const shelf: { item?: object } = {};
  for (let index = 0; index < count; index++) {
    const old = shelf.item;
    shelf.item = new Stamp(new Thing(index));
    if (old !== undefined) Stamp.release(old);
  }
  Stamp.release(shelf.item!);
});

time("a private count alone, alloc and release", 0, (count) => {
  for (let index = 0; index < count; index++) Root.release(new classes[0]());
});
console.log(total);
