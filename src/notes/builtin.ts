// The libraries that work with no configuration.
import type { Notes } from "./define.ts";
import { canvasKit } from "./libraries/canvaskit.ts";
import { jax } from "./libraries/jax.ts";
import { manifold } from "./libraries/manifold.ts";
import { mupdf } from "./libraries/mupdf.ts";
import { opencv } from "./libraries/opencv.ts";
import { parquet } from "./libraries/parquet.ts";
import { photon } from "./libraries/photon.ts";
import { quickJs } from "./libraries/quickjs.ts";
import { sqlJs } from "./libraries/sql.ts";
import { tfjs } from "./libraries/tfjs.ts";
import { treeSitter } from "./libraries/tree-sitter.ts";
import { webMedia } from "./libraries/web-media.ts";

export const builtinNotes: Notes[] = [
  canvasKit,
  jax,
  manifold,
  mupdf,
  opencv,
  parquet,
  photon,
  quickJs,
  sqlJs,
  tfjs,
  treeSitter,
  webMedia,
];
