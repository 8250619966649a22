// The libraries that work with no configuration. Compiled output names their notes by these exports.
export { canvasKit } from "./canvaskit.ts";
export { jax } from "./jax.ts";
export { manifold } from "./manifold.ts";
export { mupdf } from "./mupdf.ts";
export { onnxRuntime } from "./onnx.ts";
export { opencv } from "./opencv.ts";
export { parquet } from "./parquet.ts";
export { photon } from "./photon.ts";
export { quickJs } from "./quickjs.ts";
export { rapier } from "./rapier.ts";
export { sqlJs } from "./sql.ts";
export { tfjs } from "./tfjs.ts";
export { tfjsModels, tfjsNode } from "./tfjs-companions.ts";
export { three } from "./three.ts";
export { treeSitter } from "./tree-sitter.ts";
export { webMedia } from "./web-media.ts";
export { webGpu, webGpuPackages } from "./webgpu.ts";
export { yoga } from "./yoga.ts";
