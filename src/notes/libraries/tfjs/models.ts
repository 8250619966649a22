// Layers and models.
//
// A model's own `dispose` frees its layers, even those that another model shares. So it is never called: each layer
// frees only its own weights, and is kept by the models, wrappers and later layers that use it.
import type { Call, Handle, MemberNote, TypeNote } from "../../define.ts";
import { has, orItsClass, type Test } from "../recognise.ts";
import { runsNow, untilSettled } from "./core.ts";
import { bytesOf, type Holdings, ownerStandIn } from "./stand-ins.ts";

const layerTensors: Holdings = (layer) => [
  [...layer._trainableWeights, ...layer._nonTrainableWeights]
    .filter((weight) => !(Symbol.for("tsarc.counted") in weight))
    .map((weight) => weight.val),
  layer.stateful === true ? [layer.states_, layer.keptStates] : [],
];
const weightTensor: Holdings = (weight) => [weight.val];
const graphTensors: Holdings = (model) => Object.values(model.executor?.weightMap ?? {});
const graphResources: Holdings = (model) => [
  model.resourceManager,
  ...Object.values(model.resourceIdToCapturedInput ?? {}),
];

export const classes: Record<string, Test> = {
  Sequential: orItsClass(has("checkShape", "pop", "fitDataset")),
  LayersModel: orItsClass(has("makeTrainFunction", "fitDataset")),
  Container: orItsClass(has("runInternalGraph", "getLayer")),
  RNN: orItsClass(has("getStates", "setStates", "addInboundNode")),
  Layer: orItsClass(has("addInboundNode", "addWeight")),
  LayerVariable: orItsClass(has("read", "write", "assertNotDisposed")),
  GraphModel: orItsClass(has("executeAsync", "normalizeOutputs")),
  Node: has("outboundLayer", "inboundLayers", "tensorIndices"),
  CustomCallback: has("maybeWait", "onEpochEnd"),
  CallbackList: has("queueLength", "onEpochEnd"),
  BaseCallback: has("validationData", "setParams", "onEpochEnd"),
  // Initializers, regularizers and constraints.
  Serializable: (value) => has("getClassName", "getConfig", "apply")(value) && !("addWeight" in value),
  layers: has("dense", "timeDistributed", "Layer"),
};

export const types: Record<string, TypeNote> = {
  Layer: {
    is: (value) => Array.isArray(value.inboundNodes) && Array.isArray(value._trainableWeights),
    free: (value) => {
      if (value._trainableWeights === undefined) return value.dispose();
      const registered = (globalThis as Handle)._tfengine?.state.registeredVariables;
      const weights = [...value._trainableWeights, ...value._nonTrainableWeights]
        .filter((weight) => !(Symbol.for("tsarc.counted") in weight))
        .map((weight) => weight.val)
        .filter((variable) => registered?.[variable?.name] === variable);
      const states = value.stateful === true ? [value.states_, value.keptStates].flat(2) : [];
      const masks = [value.dropoutMask, value.recurrentDropoutMask].flat();
      for (const each of [...weights, ...states, ...masks]) if (each?.isDisposedInternal === false) each.dispose();
      // From now on the library refuses to apply it.
      value._refCount = 0;
    },
    freed: (value) => value._refCount === 0,
    frees: ["dispose"],
    bytes: bytesOf(layerTensors),
    standIn: ownerStandIn(layerTensors, ["addWeight", "resetStates", "setStates", "dispose"]),
    parts: (value) => [value.layers, value.layer, value.cell, value.cells, value.initialWeights].flat(),
    overrides: { call: { args: "duplicated", result: "consumed" } },
  },
  LayerVariable: {
    is: (value) => typeof value.originalName === "string" && typeof value.write === "function",
    free: (value) => value.dispose(),
    freed: (value) => {
      const [variable] = value.tensors ?? [value.val];
      const registered = (globalThis as Handle)._tfengine?.state.registeredVariables;
      return variable === undefined || variable.isDisposedInternal || registered?.[variable.name]?.id !== variable.id;
    },
    frees: ["dispose"],
    bytes: bytesOf(weightTensor),
    standIn: ownerStandIn(weightTensor, []),
  },
  SymbolicTensor: {
    is: (value) => value.sourceLayer !== undefined && "outputTensorIndex" in value,
    owner: (value) => value.sourceLayer,
  },
  GraphModel: {
    is: (value) => typeof value.executeAsync === "function" && "resourceManager" in value,
    // One that was never loaded has no executor.
    free: (value) => (value.executor ?? value.tensors) && value.dispose(),
    freed: (value) => {
      const weights = value.tensors ?? Object.values(value.executor?.weightMap ?? {}).flat();
      return value._refCount === 0 || (weights.length > 0 && weights.every((each: Handle) => each.isDisposedInternal));
    },
    frees: ["dispose"],
    bytes: bytesOf(graphTensors),
    standIn: ownerStandIn(graphTensors, ["loadWithWeightMap", "setResourceIdToCapturedInput"], graphResources),
    collectable: true,
  },
};

/** Makes a layer or loads a model. It keeps its inner layers, and those that were not given to it are new. */
const assembles = (call: Call): unknown => {
  const options = typeof call.args[0] === "object" ? call.args[0] : undefined;
  const given = [options?.layers, options?.layer, options?.cell, options?.cells].flat();
  const sources: Handle[][] = [];
  const assemble = (whole: Handle): void => {
    call.own(whole);
    const { layers, layer, cell, cells, forwardLayer, backwardLayer } = whole;
    for (const part of [layers, layer, cell, cells, forwardLayer, backwardLayer].flat()) {
      if (!Array.isArray(part?.inboundNodes)) continue;
      if (!given.includes(part)) assemble(part);
      call.keep(whole, part);
      for (const node of part.inboundNodes) for (const source of node.inboundLayers) sources.push([part, source]);
    }
    if (whole.optimizer) call.keep(whole, call.own(whole.optimizer), "optimizer");
  };
  const finish = (whole: Handle): void => {
    if (!Array.isArray(whole?.inboundNodes)) return;
    assemble(whole);
    for (const [part, source] of sources) if (call.isCounted(part)) call.keep(part, source, `source ${source.id}`);
  };
  const result = call.invoke();
  if (result instanceof Promise) result.then(finish, () => {});
  else finish(result);
  return result;
};

const layer: MemberNote = { via: assembles };
const named = [
  "bidirectional",
  "timeDistributed",
  "rnn",
  "stackedRNNCells",
  "simpleRNN",
  "gru",
  "lstm",
  "convLstm2d",
  "dense",
  "embedding",
  "batchNormalization",
  "layerNormalization",
];

/** Asked for a constant node, it gives the model's own weight. */
const execute: MemberNote = {
  via: (call) => {
    const sort = (outputs: Handle): void => {
      if (typeof outputs !== "object" || outputs === null) return;
      const weights = Object.values(call.receiver?.executor?.weightMap ?? {}).flat();
      const tensors = outputs.isDisposedInternal === undefined ? Object.values(outputs) : [outputs];
      for (const each of tensors) if (weights.includes(each)) call.depend(each, call.receiver);
    };
    const result = call.invoke();
    if (result instanceof Promise) result.then(sort, () => {});
    else sort(result);
    return result;
  },
};

const dependent: MemberNote = { result: "dependent" };
const noHandle: MemberNote = { resultType: null };

export const members: Record<string, MemberNote> = {
  "Layer.constructor": layer,
  sequential: layer,
  "Sequential.constructor": layer,
  loadLayersModel: { ...untilSettled, via: assembles },
  modelFromJSON: { ...untilSettled, via: assembles },
  // Its layers are all given, by way of its outputs.
  "LayersModel.constructor": {},
  "layers.*": layer,
  // These have inner layers or weights, and may be taken out of `tf.layers` by name.
  ...Object.fromEntries(named.map((name) => [name, layer])),
  "LayerVariable.constructor": {},
  "SymbolicTensor.constructor": {},
  "Node.constructor": { rest: "collected" },

  // Applied to symbols, it joins a graph, which must still lead back to its inputs when a model is made of it.
  "Layer.apply": {
    via: (call) => {
      const output = call.invoke();
      for (const input of [call.args[0], call.args[1]?.initialState, call.args[1]?.constants].flat()) {
        const source = input?.sourceLayer;
        if (call.isCounted(source)) call.keep(call.receiver, source, `source ${source.id}`);
      }
      return output;
    },
  },
  "Sequential.add": {
    args: ["keptByReceiver"],
    via: (call) => {
      const source = call.receiver.layers?.at?.(-1);
      const result = call.invoke();
      if (call.isCounted(source) && call.args[0]) call.keep(call.args[0], source, `source ${source.id}`);
      return result;
    },
  },

  // Counted apart from its layer, which stores it in a field: as a dependent it would close a cycle.
  "Layer.addWeight": {
    rest: "keptByReceiver",
    via: (call) => {
      const weight = call.invoke();
      if (weight?.val === undefined) return weight;
      if (!call.isCounted(call.receiver)) return call.depend(weight, call.receiver);
      call.keep(call.receiver, call.own(weight));
      return Object.defineProperty(weight, Symbol.for("tsarc.counted"), { value: true });
    },
  },
  "Layer.getWeights": dependent,
  "Layer.getInputAt": dependent,
  "Layer.getOutputAt": dependent,
  "Container.getLayer": dependent,
  "LayersModel.getNamedWeights": dependent,
  "LayerVariable.read": dependent,
  "RNN.getStates": dependent,
  "Layer.addLoss": { args: ["keptByReceiver"] },
  "Layer.setCallHook": { args: [{ keep: "keptByReceiver", callback: { result: "ignored" } }] },
  "Sequential.getConfig": noHandle,
  "Container.summary": { args: ["borrowed", "borrowed", runsNow] },

  // The optimizer that it makes from a name is new. Compiling again lets go of the last one.
  "LayersModel.compile": {
    via: (call) => {
      const { receiver: model, args } = call;
      const { optimizer, loss, metrics } = args[0] ?? {};
      const result = call.invoke();
      if (typeof optimizer !== "string") call.keep(model, optimizer, "optimizer");
      else if (call.isCounted(model)) call.keep(model, call.own(model.optimizer), "optimizer");
      call.keep(model, loss, "loss");
      call.keep(model, metrics, "metrics");
      // Only now, because the library names a metric, and chooses an accuracy, by the identity of a function.
      const given = [loss, metrics].flatMap((each) => (typeof each === "object" ? Object.values(each ?? {}) : each));
      const wrap = (fn: unknown): unknown =>
        given.flat().includes(fn) ? call.callback(fn, { args: "duplicated", result: "consumed" }) : fn;
      const compiled = model.lossFunctions === undefined ? model.model : model;
      if (!Array.isArray(compiled?.lossFunctions)) return result;
      compiled.lossFunctions = compiled.lossFunctions.map(wrap);
      for (const metric of compiled.metricsTensors ?? []) metric[0] = wrap(metric[0]);
      return result;
    },
  },
  "LayersModel.fit*": untilSettled,
  "LayersModel.trainOnBatch": untilSettled,
  "LayersModel.evaluateDataset": untilSettled,
  "LayersModel.standardizeUserData": untilSettled,
  "LayersModel.save": untilSettled,
  "LayersModel.makeTrainFunction": { receiver: "keptByResult", returns: { result: "owned" } },
  "BaseCallback.on*": untilSettled,
  "CallbackList.on*": untilSettled,
  "CustomCallback.maybeWait": untilSettled,

  loadGraphModel: untilSettled,
  "GraphModel.constructor": { rest: "keptByResult" },
  loadGraphModelSync: { rest: "keptByResult" },
  "GraphModel.load": untilSettled,
  "GraphModel.loadSync": { rest: "borrowed" },
  "GraphModel.save": untilSettled,
  "GraphModel.execute": execute,
  "GraphModel.predict": execute,
  "GraphModel.executeAsync": { ...execute, ...untilSettled },
  "GraphModel.predictAsync": { ...execute, ...untilSettled },
  "GraphModel.getIntermediateTensors": dependent,
};
