// An uncompiled caller, which frees what it makes.
import { numpy as np } from "@jax-js/jax";

/** Returns the array's count after `use` has had it. */
export function lendArray(use) {
  const x = np.array([
    [1, 2],
    [3, 4],
  ]);
  use(x);
  const count = x.refCount;
  x.dispose();
  return count;
}
