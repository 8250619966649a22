// @tsarc manual
// The language's own ways to free.
import { makeOther, Thing, time } from "./library/index.js";

/** It stays a small integer: a sum would have the engine allocate a number at each step. */
let total = 0;

// A dozen shapes pass through first, as they do on the compiled side.
for (let index = 0; index < 60_000; index++) {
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

console.log(total);
