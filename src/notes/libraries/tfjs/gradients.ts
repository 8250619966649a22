// Gradients and optimizers.
import type { Argument, Call, Handle, MemberNote, TypeNote } from "../../define.ts";
import { has, type Test } from "../recognise.ts";
import { chosenNames, untilSettled } from "./core.ts";
import { engine, isDisposed, mark, tidied } from "./engine.ts";
import { bytesOf, type Holdings, ownerStandIn, tensorsOf } from "./stand-ins.ts";

/** By name, since a subclass may hold tensors that are not its own. */
const slots: Holdings = (optimizer) =>
  Object.keys(optimizer)
    .filter((key) => /^(c|m|iteration|accBeta\d|accumulat\w+)$/.test(key))
    .map((key) => [optimizer[key]].flat().map((slot) => (slot?.variable?.id === undefined ? slot : slot.variable)));

export const types: Record<string, TypeNote> = {
  Optimizer: {
    is: (value) => typeof value.applyGradients === "function" && typeof value.incrementIterations === "function",
    // Momentum forgets the scalar `c` that it inherits from SGD.
    free: (value) => {
      value.dispose();
      if (value.accumulations !== undefined) value.c?.dispose();
    },
    // A variable must not be disposed twice, and a model that uncompiled code frees takes its optimizer with it.
    freed: (value) => tensorsOf(value, slots).some(isDisposed),
    frees: ["dispose"],
    bytes: bytesOf(slots),
    standIn: ownerStandIn(slots, ["applyGradients", "setLearningRate"]),
  },
};

export const classes: Record<string, Test> = {
  GradConfig: has("kernelName", "gradFunc"),
  TapeNode: has("kernelName", "outputs", "saved"),
};

/**
 * Records a tape and runs it backwards. The scope frees the tensors that the library makes of plain arrays, and a
 * throw frees what the tape saved. Variables last to the end, though the callback may let go of them.
 */
const onTape = (call: Call): unknown => {
  const state = engine()?.state;
  if (state === undefined) return call.invoke();
  const release = Object.values(state.registeredVariables).map((each) => call.hold(each));
  try {
    return tidied(call);
  } catch (error) {
    if (state.gradientDepth === 0) {
      for (const node of state.activeTape?.splice(0) ?? []) for (const saved of node.saved) saved.dispose();
    }
    throw error;
  } finally {
    for (const each of release) each();
  }
};

const loss: MemberNote = {
  args: [{ keep: "borrowed", callback: { result: "consumed" } }],
  via: onTape,
  spares: ["Tensor", "Variable"],
};
const differentiated: Argument = { keep: "keptByResult", callback: { args: "duplicated", result: "consumed" } };
const gradient: MemberNote = { args: [differentiated], returns: { result: "owned", via: onTape } };

// The engine disposes all that its tape saved after the backward pass. So the next two add a node with no inputs,
// whose saved "tensor" lets go of what that pass needs.

const customGrad: MemberNote = {
  args: ["keptByResult"],
  returns: { result: "owned" },
  via: (call) => {
    const state = engine()?.state;
    const [forward] = call.args;
    if (typeof forward !== "function") return call.invoke();
    call.args[0] = (...inputs: unknown[]): unknown =>
      // The last of them is `save`, which takes clones.
      call.run(
        forward,
        inputs.map((each) => call.borrowing(each)),
        (made: Handle) => {
          if (typeof made?.value?.clone !== "function") return made;
          const { value, gradFunc } = made;
          if (state?.gradientDepth > 0) {
            state.activeTape.push({ inputs: {}, outputs: [], saved: [{ dispose: call.hold(gradFunc) }] });
          }
          return { value: value.clone(), gradFunc: call.callback(gradFunc, { result: "consumed" }) };
        },
      );
    return call.invoke();
  },
};

/** The gradient of `logSigmoid` captures its input, where other operations save a clone. */
const logSigmoid: MemberNote = {
  via: (call) => {
    const state = engine()?.state;
    const input = call.args[0] ?? call.receiver;
    if (state?.gradientDepth > 0 && call.isCounted(input)) {
      mark(input);
      state.activeTape.push({ inputs: {}, outputs: [], saved: [{ dispose: call.hold(input) }] });
    }
    return call.invoke();
  },
};

/** This finds variables by name. A freed variable cannot be read again, so a dummy of that name takes its update. */
const applyGradients: MemberNote = {
  spares: ["Tensor", "Variable"],
  via: (call) => {
    const state = engine()?.state;
    const [given] = call.args;
    if (state === undefined || typeof given !== "object" || given === null) return call.invoke();
    const { registeredVariables } = state;
    const named = Array.isArray(given)
      ? given.map((each) => [each?.name, each?.tensor])
      : Object.entries<Handle>(given);
    for (const [name, tensor] of named) {
      // The library numbers its variables. A name that none has had is a mistake, and stays an error.
      if (!(name in registeredVariables) && (/^\d+$/.test(name) || chosenNames.has(name)))
        call.own(tensor?.isDisposedInternal === false ? tensor.variable(true, name) : undefined);
    }
    return call.invoke();
  },
};

const registered: Argument = { keep: "collected", callback: { result: "consumed" } };

export const members: Record<string, MemberNote> = {
  grad: gradient,
  grads: gradient,
  valueAndGrad: gradient,
  valueAndGrads: gradient,
  variableGrads: loss,
  customGrad,
  logSigmoid,
  "Tensor.logSigmoid": logSigmoid,
  "Engine.gradients": loss,
  "Engine.customGrad": customGrad,

  registerGradient: { args: [{ fields: { gradFunc: registered } }] },
  getGradient: { result: "immortal" },
  // Each gives a function for each input, which makes that input's gradient.
  "GradConfig.gradFunc": { rest: "keptByResult", result: "fresh" },
  "TapeNode.gradient": { rest: "keptByResult", result: "fresh" },
  registerOp: { args: ["borrowed", registered] },

  "Optimizer.minimize": loss,
  "Optimizer.computeGradients": loss,
  "Optimizer.applyGradients": applyGradients,
  "Optimizer.setWeights": untilSettled,
  "Optimizer.extractIterations": { ...untilSettled, result: "borrowed" },
  "Optimizer.saveIterations": untilSettled,
  // The first is a new scalar, and the rest are its own variables.
  "Optimizer.getWeights": {
    receiver: "untilSettled",
    via: (call) => {
      const weights = call.invoke();
      weights?.then?.(
        (list: Handle) => call.depend(list?.slice?.(1), call.receiver),
        () => {},
      );
      return weights;
    },
  },
};
