import { defineNotes, type Notes } from "../define.ts";
import { either, has } from "./recognise.ts";
import * as core from "./tfjs/core.ts";
import * as data from "./tfjs/data.ts";
import * as gradients from "./tfjs/gradients.ts";
import * as models from "./tfjs/models.ts";

/** Arguments are borrowed and results are owned, but for what the four parts say. */
export const tfjs: Notes = defineNotes({
  package: "@tensorflow/tfjs",
  also: ["core", "layers", "converter", "data", "backend-cpu", "backend-webgl", "backend-webgpu"].map(
    (part) => `@tensorflow/tfjs-${part}`,
  ),
  versions: ">=3.6.0 <4.23",
  globals: ["tf"],
  // The umbrella package and the core, and then each other part alone.
  root: either(
    has("tidy", "tensor", "engine"),
    has("loadLayersModel", "sequential", "layers"),
    has("loadGraphModel", "GraphModel"),
    has("CSVDataset", "generator"),
  ),
  classes: { ...core.classes, ...gradients.classes, ...models.classes, ...data.classes },
  types: { ...core.types, ...gradients.types, ...models.types, ...data.types },
  uncounted: ["Engine", "History"],
  members: { ...core.members, ...gradients.members, ...models.members, ...data.members },
});
