// An uncompiled caller, which frees what it makes.
import { numpy as np } from "@jax-js/jax";

/** Returns the array's count after `use` has had it. */
export function lendArray(
  use,
  values = [
    [1, 2],
    [3, 4],
  ],
) {
  const x = np.array(values);
  use(x);
  const count = x.refCount;
  x.dispose();
  return count;
}
