// Tensors and their operations.
import { shared } from "../../../runtime/core/shared.ts";
import type { Argument, Call, Handle, MemberNote, TypeNote } from "../../define.ts";
import { has, type Test } from "../recognise.ts";
import { engine, isDisposed, isTensor, isVariable, mark, tidied, unlessFrozen, unmark } from "./engine.ts";
import { tensorStandIn, variableStandIn } from "./stand-ins.ts";

const dispose = (value: Handle): void => value.dispose();

const tensor: TypeNote = {
  is: isTensor,
  free: (value) => unlessFrozen(value, dispose),
  freed: isDisposed,
  frees: ["dispose"],
  alive: () => engine()?.state.numTensors ?? 0,
  bytes: (value) => (value.isDisposedInternal ? 0 : value.size * 4),
  standIn: tensorStandIn,
  stored: mark,
  handedOver: unmark,
  duplicate: (value) => value.clone(),
};

export const types: Record<string, TypeNote> = {
  // Not plain: optimizers find variables by name, after the program's last mention of them.
  Variable: {
    ...tensor,
    is: isVariable,
    // A variable with a chosen name can be looked up at any time, so the engine goes on holding it.
    standIn: (value) => (/^\d+$/.test(value.name) ? variableStandIn : tensorStandIn)(value),
  },
  Tensor: { ...tensor, plain: true, collectable: true },
  // The buffer or texture beside `tensorRef` is given to another tensor once that is freed.
  GPUData: {
    is: (value) => "tensorRef" in value && isTensor(value.tensorRef),
    free: (value) => value.tensorRef.dispose(),
    freed: (value) => value.tensorRef.isDisposedInternal,
    stored: (value) => mark(value.tensorRef),
    handedOver: (value) => unmark(value.tensorRef),
  },
};

export const classes: Record<string, Test> = {
  Engine: has("startScope", "runKernelFunc"),
  EngineState: has("registeredVariables", "scopeStack"),
  MathBackendCPU: has("disposeIntermediateTensorInfo", "bufferSync", "makeOutput"),
  MathBackendWebGL: has("disposeIntermediateTensorInfo", "compileAndRun"),
  KernelBackend: has("disposeData", "readSync", "numDataIds"),
  TensorBuffer: has("toTensor", "locToIndex"),
};

export const untilSettled: MemberNote = { receiver: "untilSettled", rest: "untilSettled" };
export const runsNow: Argument = { keep: "borrowed", callback: {} };

/** The WebGPU backend reads the tensor again after it has waited for the device. */
const reads: MemberNote = { receiver: "untilSettled" };

function unmarkScope(): void {
  for (const each of engine()?.state.activeScope?.track ?? []) unmark(each);
}

/** Most backends keep the typed array that they are given, and clones share it. So a view of other memory is copied. */
function copyViews(call: Call): void {
  const [values] = call.args;
  if (ArrayBuffer.isView(values) && call.isCounted(values)) call.args[0] = copyOfView(values);
}

/** By its species, since `slice` on one of Node's buffers makes no copy. */
function copyOfView(view: Handle): unknown {
  return Object.getPrototypeOf(Uint8Array.prototype).slice.call(view);
}

const takesValues: MemberNote = {
  via: (call) => {
    copyViews(call);
    const made = call.invoke();
    // A WebGPU buffer can be used in place, by the tensor and all that share its data.
    if (call.args[0]?.zeroCopy === true && isTensor(made)) call.keep(made.dataId, call.args[0].buffer);
    return made;
  },
};

/** The functions whose result may share the data of a typed array. */
const ALIASING = "tensor tensor1d tensor2d tensor3d tensor4d tensor5d tensor6d reshape expandDims squeeze clone cast";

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
        unmarkScope();
      }
    };
    return call.invoke();
  },
};

const endScope: MemberNote = {
  via: (call) => {
    unmarkScope();
    return call.invoke();
  },
};

/** This frees the buffer and leaves no sign of that on the tensor. */
const disposeTensor: MemberNote = {
  via: (call) => {
    call.disown(call.args[0]);
    return call.invoke();
  },
};

/** A complex tensor is made of two others, which the library would leak. */
const makesParts: MemberNote = { via: (call) => (call.args[1] === "complex64" ? tidied(call) : call.invoke()) };

const keep: MemberNote = { result: "borrowed" };
const observes: MemberNote = { observes: true };
const profile: MemberNote = { ...observes, args: [{ keep: "untilSettled", callback: {} }] };
const time: MemberNote = { args: [{ keep: "borrowed", callback: { result: "ignored" } }] };

/** The names that the program has given to variables, for `applyGradients`. */
export const chosenNames = shared("tfjs.chosenNames", new Set<string>());

/** A program that looks variables up by name may find any that it has named, so the engine then owns those. */
const registry = shared("tfjs.registry", { isLookedUp: false });
const lookedUp = (): void => void (registry.isLookedUp = true);

/** Given another dtype, `variable` would leak the tensor that it casts to. */
const variable: MemberNote = {
  via: (call) => {
    const made = tidied(call);
    if (!isVariable(made) || /^\d+$/.test(made.name)) return made;
    chosenNames.add(made.name);
    if (registry.isLookedUp) call.keep(engine(), call.own(made), `variable ${made.name}`);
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
  "Engine.state": { result: "borrowed" },
  "EngineState.numTensors": observes,
  "Engine.registeredVariables": { ...observes, result: "borrowed", lookedUp },
  "Engine.profile": profile,
  "Engine.time": time,

  variable,
  "Tensor.variable": variable,

  ...Object.fromEntries(ALIASING.split(" ").map((name) => [name, takesValues])),
  "Engine.makeTensor": takesValues,
  buffer: { args: ["borrowed", "borrowed", "keptByResult"] },
  "TensorBuffer.toTensor": {
    via: (call) => {
      const { receiver: buffer } = call;
      if (call.isCounted(buffer.values))
        call.receiver = Object.create(buffer, { values: { value: copyOfView(buffer.values) } });
      return call.invoke();
    },
  },

  // These are no operations, and have no scope of their own.
  meshgrid: { via: tidied },
  sparseCategoricalAccuracy: { via: tidied },
  ones: makesParts,
  zeros: makesParts,

  // A backend is asked about a tensor by this, so the tensor must outlast its last mention.
  "Tensor.dataId": { ...observes, result: "immortal" },
  "GPUData.buffer": { result: "view" },
  "GPUData.texture": { result: "view" },
  "MathBackendCPU.disposeIntermediateTensorInfo": disposeTensor,
  "MathBackendWebGL.disposeIntermediateTensorInfo": disposeTensor,

  "Tensor.array": reads,
  "Tensor.buffer": reads,
  "Tensor.bytes": reads,
  "Tensor.data": reads,
  booleanMaskAsync: untilSettled,
  whereAsync: untilSettled,
  setdiff1dAsync: untilSettled,
  inTopKAsync: untilSettled,
  nonMaxSuppressionAsync: untilSettled,
  nonMaxSuppressionPaddedAsync: untilSettled,
  nonMaxSuppressionWithScoreAsync: untilSettled,
  toPixels: untilSettled,
  fromPixelsAsync: untilSettled,
  encodeWeights: untilSettled,

  // These keep a record of the program's functions, or of its bytes.
  registerKernel: { rest: "collected" },
  op: { rest: "collected" },
  ...Object.fromEntries(
    ["http", "browserHTTPRequest", "fromMemory", "fromMemorySync"].map((name) => [name, { rest: "keptByResult" }]),
  ),

  rand: { args: ["borrowed", runsNow] },
  multiRNNCell: { args: ["borrowed"], via: callsCells },
  stft: { args: ["borrowed", "borrowed", "borrowed", "borrowed", runsNow] },
  weightsLoaderFactory: { args: [{ keep: "keptByResult", callback: {} }], returns: { result: "owned" } },
};
