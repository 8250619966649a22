// Tensors and their operations.
import type { Argument, Handle, MemberNote, TypeNote } from "../../define.ts";

const tensor: TypeNote = {
  is: (value) => typeof value.isDisposedInternal === "boolean",
  free: (value) => value.dispose(),
  freed: (value) => value.isDisposedInternal,
  frees: ["dispose"],
  alive: () => (globalThis as Handle)._tfengine?.state.numTensors ?? 0,
  // The library runs many callbacks in a hidden `tidy`, which frees all that is not marked as kept.
  stored: (value) => void (value.kept = true),
  handedOver: (value) => void (value.kept = false),
  duplicate: (value) => value.clone(),
};

export const types: Record<string, TypeNote> = {
  Tensor: { ...tensor, plain: true },
  // Not plain: optimizers find variables by name, after the program's last mention of them.
  Variable: tensor,
};

export const untilSettled: MemberNote = { receiver: "untilSettled", rest: "untilSettled" };
export const runsNow: Argument = { keep: "borrowed", callback: {} };

/** It takes what it needs before it returns. */
const readsAtOnce: MemberNote = {};
const scope: MemberNote = { refuse: "Remove it: tensors are freed when their last owner lets go." };

/** Given another dtype, it loses the tensor that it casts to. A chosen name is recorded for `applyGradients`. */
const variable: MemberNote = {
  via: (call) => {
    const engine = (globalThis as Handle)._tfengine;
    const made = engine.tidy(() => call.invoke());
    if (!/^\d+$/.test(made.name)) (engine.state[Symbol.for("tsarc.names")] ??= new Set()).add(made.name);
    return made;
  },
};

/** Each cell's states go into the result. */
const callsCells: MemberNote["via"] = (call) => {
  call.args[0] = call.args[0].map((cell: unknown) => call.callback(cell, { result: "consumed" }));
  return call.invoke();
};

export const members: Record<string, MemberNote> = {
  tidy: { manual: "runsCallback" },
  keep: { manual: "returnsArgument" },
  dispose: { manual: "freesArguments" },
  disposeVariables: scope,
  "Engine.tidy": scope,
  "Engine.keep": scope,
  "Engine.startScope": scope,
  "Engine.endScope": scope,
  "Engine.dispose*": scope,
  "Engine.profile": { refuse: "Use `tf.profile`." },

  variable,
  "Tensor.variable": variable,

  "Tensor.array": readsAtOnce,
  "Tensor.buffer": readsAtOnce,
  "Tensor.bytes": readsAtOnce,
  "Tensor.data": readsAtOnce,
  booleanMaskAsync: untilSettled,
  whereAsync: untilSettled,
  setdiff1dAsync: untilSettled,
  inTopKAsync: untilSettled,
  nonMaxSuppressionAsync: untilSettled,
  nonMaxSuppressionPaddedAsync: untilSettled,
  nonMaxSuppressionWithScoreAsync: untilSettled,
  toPixels: untilSettled,
  encodeWeights: untilSettled,

  profile: { args: [{ keep: "untilSettled", callback: {} }] },
  time: { args: [{ keep: "borrowed", callback: { result: "ignored" } }] },
  rand: { args: ["borrowed", runsNow] },
  multiRNNCell: { args: ["borrowed"], via: callsCells },
  stft: { args: ["borrowed", "borrowed", "borrowed", "borrowed", runsNow] },
  weightsLoaderFactory: { args: [{ keep: "keptByResult", callback: {} }], returns: { result: "owned" } },
};
