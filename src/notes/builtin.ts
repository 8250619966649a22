// The libraries that work with no configuration.
import type { Notes } from "./define.ts";
import { jax } from "./libraries/jax.ts";
import { manifold } from "./libraries/manifold.ts";
import { opencv } from "./libraries/opencv.ts";
import { tfjs } from "./libraries/tfjs.ts";

export const builtinNotes: Notes[] = [jax, manifold, opencv, tfjs];
