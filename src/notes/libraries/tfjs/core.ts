// Tensors and their operations.
import type { Argument, Handle, MemberNote, TypeNote } from "../../define.ts";
import { has, type Test } from "../recognise.ts";
import { tensorStandIn, variableStandIn } from "./stand-ins.ts";

const tensor: TypeNote = {
  is: (value) => typeof value.isDisposedInternal === "boolean",
  free: (value) => value.dispose(),
  // `disposeVariables` leaves no mark on a variable, but takes it off the engine's list.
  freed: (value) =>
    value.isDisposedInternal ||
    (value.assign !== undefined &&
      (globalThis as Handle)._tfengine?.state.registeredVariables[value.name]?.id !== value.id),
  frees: ["dispose"],
  alive: () => (globalThis as Handle)._tfengine?.state.numTensors ?? 0,
  bytes: (value) => (value.isDisposedInternal ? 0 : value.size * 4),
  // A variable with a chosen name can be looked up at any time, so the engine goes on holding it.
  standIn: (value) => (/^\d+$/.test(value.name) ? variableStandIn : tensorStandIn)(value),
  // The library runs many callbacks in a hidden `tidy`, which frees all that is not marked as kept. Our mark is 1, and
  // that of `keep` is true.
  stored: (value) => void (value.kept ||= 1),
  handedOver: (value) => void (value.kept = value.kept === true),
  duplicate: (value) => value.clone(),
};

export const types: Record<string, TypeNote> = {
  Tensor: { ...tensor, plain: true, collectable: true },
  // Not plain: optimizers find variables by name, after the program's last mention of them. Its test passes any tensor,
  // because an operation on a variable is declared to give a variable.
  Variable: tensor,
};

export const classes: Record<string, Test> = {
  Engine: has("startScope", "runKernelFunc"),
  TensorBuffer: has("toTensor", "locToIndex"),
};

export const untilSettled: MemberNote = { receiver: "untilSettled", rest: "untilSettled" };
export const runsNow: Argument = { keep: "borrowed", callback: {} };

/** It takes what it needs before it returns. */
const readsAtOnce: MemberNote = {};

/** The program's own scope frees what it would with no compiler, so our marks come off just before it ends. */
const tidy: MemberNote = {
  args: [runsNow, runsNow],
  result: "borrowed",
  via: (call) => {
    const at = call.args[1] === undefined || call.args[1] === null ? 0 : 1;
    const body = call.args[at];
    if (typeof body !== "function") return call.invoke();
    call.args[at] = (): unknown => {
      try {
        return body();
      } finally {
        for (const each of (globalThis as Handle)._tfengine?.state.activeScope?.track ?? [])
          if (each.kept === 1) each.kept = false;
      }
    };
    return call.invoke();
  },
};

const endScope: MemberNote = {
  via: (call) => {
    for (const each of call.receiver?.state?.activeScope?.track ?? []) if (each.kept === 1) each.kept = false;
    return call.invoke();
  },
};

/** It frees the buffer and leaves no mark on the tensor. */
const disposeTensor: MemberNote = {
  via: (call) => {
    call.disown(call.args[0]);
    return call.invoke();
  },
};

const keep: MemberNote = { result: "borrowed" };
const observes: MemberNote = { observes: true };
const profile: MemberNote = { ...observes, args: [{ keep: "untilSettled", callback: {} }] };
const time: MemberNote = { args: [{ keep: "borrowed", callback: { result: "ignored" } }] };

/** Given another dtype, it loses the tensor that it casts to. A chosen name is recorded for `applyGradients`. */
const variable: MemberNote = {
  via: (call) => {
    const engine = (globalThis as Handle)._tfengine;
    if (engine === undefined) return call.invoke();
    const made = engine.tidy(() => call.invoke());
    if (!/^\d+$/.test(made?.name ?? 0)) (engine.state[Symbol.for("tsarc.names")] ??= new Set()).add(made.name);
    return made;
  },
};

/** Each cell's states go into the result. */
const callsCells: MemberNote["via"] = (call) => {
  if (Array.isArray(call.args[0]))
    call.args[0] = call.args[0].map((cell: unknown) => call.callback(cell, { result: "consumed" }));
  return call.invoke();
};

export const members: Record<string, MemberNote> = {
  tidy: { ...tidy, manual: "runsCallback" },
  keep: { ...keep, manual: "returnsArgument" },
  dispose: { manual: "freesArguments", rest: "borrowed" },
  "Engine.tidy": tidy,
  "Engine.keep": keep,
  "Engine.endScope": endScope,
  "Engine.disposeTensor": disposeTensor,

  memory: observes,
  profile,
  time,
  "Engine.memory": observes,
  "Engine.state": { ...observes, result: "borrowed" },
  "Engine.registeredVariables": { ...observes, result: "borrowed" },
  "Engine.profile": profile,
  "Engine.time": time,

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

  rand: { args: ["borrowed", runsNow] },
  multiRNNCell: { args: ["borrowed"], via: callsCells },
  stft: { args: ["borrowed", "borrowed", "borrowed", "borrowed", runsNow] },
  weightsLoaderFactory: { args: [{ keep: "keptByResult", callback: {} }], returns: { result: "owned" } },
};
