// What every package made by wasm-bindgen has in common.
import type { TypeNote } from "../define.ts";

/** A move clears the pointer just as a free does. */
export const rustObject: TypeNote = {
  is: (value) => typeof value.__wbg_ptr === "number",
  free: (value) => value.free(),
  freed: (value) => value.__wbg_ptr === 0,
  frees: ["free"],
  finalized: true,
};
