// @tsarc manual
// Single operations of manual counting, and the language's own ways to free.
import { autorelease, AutoreleasePool, Managed, release, retain } from "tsarc";
import { makeOther, Thing, time } from "./library/index.js";

/** It stays a small integer: a sum would have the engine allocate a number at each step. */
let total = 0;
class Quiet extends Managed {
  dealloc(): void {
    total ^= 1;
  }
}

// A dozen shapes pass through both sides first, as they would in a real program.
const classes = Array.from({ length: 12 }, () => class extends Managed {});
for (let index = 0; index < 60_000; index++) {
  using _pool = new AutoreleasePool();
  release(autorelease(retain(new classes[index % 12]())));
  using stack = new DisposableStack();
  stack.use(makeOther(index));
}

function scoped(size: number): void {
  using thing = new Thing(size);
  total ^= thing.size;
}
time("using", 1, (count) => {
  for (let index = 0; index < count; index++) scoped(index);
});

function stacked(size: number): void {
  using stack = new DisposableStack();
  total ^= stack.use(new Thing(size)).size;
}
time("DisposableStack", 1, (count) => {
  for (let index = 0; index < count; index++) stacked(index);
});

const objects = Array.from({ length: 1000 }, () => new Quiet());

time("retain and release", 0, (count) => {
  for (let index = 0; index < count; index++) release(retain(objects[index & 1]));
});

time("alloc and release", 0, (count) => {
  for (let index = 0; index < count; index++) release(new Quiet());
});

time("autorelease and drain", 0, (count) => {
  for (let index = 0; index < count; index += objects.length) {
    const pool = new AutoreleasePool();
    for (const object of objects) autorelease(retain(object));
    pool.drain();
  }
});

time("empty pool", 0, (count) => {
  for (let index = 0; index < count; index++) new AutoreleasePool().drain();
});
console.log(total);
