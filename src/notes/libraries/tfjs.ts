import { type Argument, defineNotes, type MemberNote, type Notes } from "../define.ts";

const untilSettled: MemberNote = { receiver: "untilSettled", rest: "untilSettled" };
const weights: MemberNote = { result: "dependent" };
const loss: Argument = { keep: "borrowed", callback: { result: "consumed" } };
const gradient: MemberNote = {
  args: [{ keep: "keptByResult", callback: { result: "consumed" } }],
  returns: { result: "owned" },
};

export const tfjs: Notes = defineNotes({
  package: "@tensorflow/tfjs",
  also: ["@tensorflow/tfjs-core", "@tensorflow/tfjs-layers", "@tensorflow/tfjs-converter", "@tensorflow/tfjs-data"],
  versions: "~4.22.0",
  types: {
    Tensor: {
      is: (value) => typeof value.isDisposedInternal === "boolean",
      free: (value) => value.dispose(),
      freed: (value) => value.isDisposedInternal,
      frees: ["dispose"],
      plain: true,
      stored: (value) => void (value.kept = true),
      handedOver: (value) => void (value.kept = false),
      duplicate: (value) => value.clone(),
    },
    Optimizer: {
      is: (value) => typeof value.applyGradients === "function",
      free: (value) => value.dispose(),
      frees: ["dispose"],
    },
    Layer: {
      is: (value) => Array.isArray(value.inboundNodes) && "_refCount" in value,
      free: (value) => void (value.built && value._refCount > 0 && value.dispose()),
      frees: ["dispose"],
    },
  },
  members: {
    tidy: { manual: "runsCallback" },
    keep: { manual: "returnsArgument" },
    dispose: { manual: "freesArguments" },
    grad: gradient,
    grads: gradient,
    valueAndGrad: gradient,
    valueAndGrads: gradient,
    variableGrads: { args: [loss] },
    "Optimizer.minimize": { args: [loss] },
    "Optimizer.computeGradients": { args: [loss] },
    "Layer.getWeights": weights,
    "Sequential.add": { args: ["freedByReceiver"] },
    "LayersModel.compile": { args: [{ fields: { optimizer: "keptByReceiver" } }] },
    "LayersModel.fit": untilSettled,
    "LayersModel.trainOnBatch": untilSettled,
  },
});
