// Graph models with no weights, in place of downloaded ones.
const node = (name, op, input = [], attr = {}) => ({ name, op, input, attr });
const placeholder = node("image", "Placeholder", [], { dtype: { type: "DT_FLOAT" } });

function model(nodes, weightSpecs = [], weights = []) {
  const modelTopology = { node: [placeholder, ...nodes], versions: {} };
  return { load: async () => ({ modelTopology, weightSpecs, weightData: new Int32Array(weights).buffer }) };
}

const constants = (...entries) => entries.map(([name, length]) => ({ name, shape: [length], dtype: "int32" }));

/** Its 1,001 logits are the first values of its input. */
export const classifier = model(
  [
    ...["shape", "begin", "size"].map((name) => node(name, "Const")),
    node("flat", "Reshape", ["image", "shape"]),
    node("logits", "Slice", ["flat", "begin", "size"]),
  ],
  constants(["shape", 2], ["begin", 2], ["size", 2]),
  [1, -1, 0, 0, 1, 1001],
);

/** Its two channels, for background and person, are the first two of its input. */
export const segmenter = model(
  [...["begin", "size"].map((name) => node(name, "Const")), node("mask", "Slice", ["image", "begin", "size"])],
  constants(["begin", 4], ["size", 4]),
  [0, 0, 0, 0, -1, -1, -1, 2],
);
