// Layers and models.
//
// A model's own `dispose` frees its layers, even those that another model shares. So it is never called: each layer
// frees only its own weights, and is kept by the models, wrappers and later layers that use it.
import { shared } from "../../../runtime/core/shared.ts";
import type { Call, Handle, MemberNote, TypeNote } from "../../define.ts";
import { has, orItsClass, type Test } from "../recognise.ts";
import { runsNow, untilSettled } from "./core.ts";
import { engine, isDisposed, isTensor, tidied } from "./engine.ts";
import { bytesOf, disposeAll, type Holdings, Owned, ownerStandIn, tensorsOf } from "./stand-ins.ts";

/** The weights that are counted apart from their layers. */
const countedWeights = shared("tfjs.countedWeights", new WeakSet<object>());

/** The states that `setStates` has replaced while the program still held them. */
const replacedStates = shared("tfjs.replacedStates", new WeakMap<object, Handle[]>());

const layerTensors: Holdings = (layer) => [
  [...layer._trainableWeights, ...layer._nonTrainableWeights]
    .filter((weight) => !countedWeights.has(weight))
    .map((weight) => weight.val),
  layer.stateful === true ? [layer.states_, layer.keptStates, replacedStates.get(layer)] : [],
  [layer.dropoutMask, layer.recurrentDropoutMask],
];

/** The library remembers the layers of the last 100 models that ran, which would keep those from the collector. */
const sortCache = {
  dispose(): void {
    const [environment, flag] = [engine()?.ENV, "TOPOLOGICAL_SORT_CACHE_MAX_ENTRIES"];
    const resize = environment?.flagRegistry[flag]?.setHook;
    resize?.(0);
    resize?.(environment.getNumber(flag));
  },
};

const weightTensor: Holdings = (weight) => [weight.val];
const graphTensors: Holdings = (model) => Object.values(model.executor?.weightMap ?? {});
const graphResources: Holdings = (model) => [
  model.resourceManager,
  ...Object.values(model.resourceIdToCapturedInput ?? {}),
];

const isLayer = (value: Handle): boolean =>
  Array.isArray(value?.inboundNodes) && Array.isArray(value._trainableWeights);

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
    is: isLayer,
    free: (value) => {
      if (value instanceof Owned) return value.dispose();
      disposeAll(layerTensors(value));
      // From now on the library refuses to apply it.
      value._refCount = 0;
    },
    freed: (value) => value._refCount === 0,
    frees: ["dispose"],
    bytes: bytesOf(layerTensors),
    standIn: ownerStandIn(layerTensors, ["addWeight", "resetStates", "setStates", "dispose"], (owner) =>
      "layers" in owner ? [sortCache] : [],
    ),
    parts: (value) => [value.layers, value.layer, value.cell, value.cells, value.initialWeights].flat(),
    overrides: { call: { args: "duplicated", result: "consumed" } },
  },
  LayerVariable: {
    is: (value) => typeof value.originalName === "string" && typeof value.write === "function",
    free: (value) => value.dispose(),
    freed: (value) => tensorsOf(value, weightTensor).every(isDisposed),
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
    free: (value) => (value instanceof Owned || value.executor) && value.dispose(),
    freed: (value) => {
      const weights = tensorsOf(value, graphTensors);
      return value._refCount === 0 || (weights.length > 0 && weights.every(isDisposed));
    },
    frees: ["dispose"],
    bytes: bytesOf(graphTensors),
    standIn: ownerStandIn(graphTensors, ["loadWithWeightMap", "setResourceIdToCapturedInput"], graphResources),
    collectable: true,
  },
};

/**
 * The nodes that applied a layer which was in use already. Such a layer may outlive any number of the graphs that it
 * joins, so it does not keep their earlier layers: whatever follows the node does.
 */
const sharedNodes = shared("tfjs.sharedNodes", new WeakSet<object>());

/** Makes `holder` keep the layers that lead to `node`, as far as those that keep their own. */
function keepSources(call: Call, holder: unknown, node: Handle, seen = new Set<unknown>()): void {
  for (const [index, source] of node?.inboundLayers?.entries() ?? []) {
    if (source !== holder && call.isCounted(source)) call.keep(holder, source, `source ${source.id}`);
    const earlier = source?.inboundNodes[node.nodeIndices[index]];
    if (sharedNodes.has(earlier) && !seen.has(earlier)) keepSources(call, holder, earlier, seen.add(earlier));
  }
}

/** Starts watching `layers`. The function that it gives links the nodes that they have gained since. */
function joining(call: Call, layers: Handle[]): () => void {
  const before = layers.filter(isLayer).map((each) => [each, each.inboundNodes.length, each.built === true]);
  return () => {
    for (const [each, count, wasBuilt] of before) {
      for (const node of each.inboundNodes.slice(count)) {
        if (wasBuilt) sharedNodes.add(node);
        else if (call.isCounted(each)) keepSources(call, each, node);
      }
    }
  };
}

/** Makes a layer or loads a model. It keeps its inner layers, and those that were not given to it are new. */
const assembles = (call: Call): unknown => {
  const options = typeof call.args[0] === "object" ? call.args[0] : undefined;
  const given = [options?.layers, options?.layer, options?.cell, options?.cells].flat();
  const link = joining(call, given);
  const made = new Set<Handle>();
  const assemble = (whole: Handle): void => {
    call.own(whole);
    const { layers, layer, cell, cells, forwardLayer, backwardLayer } = whole;
    for (const part of [layers, layer, cell, cells, forwardLayer, backwardLayer].flat().filter(isLayer)) {
      if (!given.includes(part) && !made.has(part)) assemble((made.add(part), part));
      call.keep(whole, part);
    }
    if (whole.optimizer) call.keep(whole, call.own(whole.optimizer), "optimizer");
  };
  const finish = (whole: Handle): void => {
    if (!isLayer(whole)) return;
    assemble(whole);
    for (const part of made) for (const node of part.inboundNodes) keepSources(call, part, node);
    link();
  };
  const result = call.invoke();
  if (result instanceof Promise) result.then(finish, () => {});
  else finish(result);
  return result;
};

/** The library's own layers whose `call` has no scope, and loses its temporaries. */
const UNTIDY = new Set(["Masking", "ReLU", "ThresholdedReLU"]);

/** Applied to symbols, a layer joins a graph, which must still lead back to its inputs when a model is made of it. */
const applies = (call: Call): unknown => {
  const { receiver: applied, args } = call;
  if (isTensor(args[0])) return UNTIDY.has(applied.constructor?.className) ? tidied(call) : call.invoke();
  const link = joining(call, [applied]);
  const count = applied.inboundNodes?.length;
  const output = call.invoke();
  link();
  for (const node of applied.inboundNodes?.slice(count) ?? []) {
    if (!sharedNodes.has(node) && call.isCounted(applied)) continue;
    sharedNodes.add(node);
    for (const symbol of node.outputTensors) keepSources(call, call.own(symbol), node);
  }
  return output;
};

/**
 * A stateful layer frees its states, so it is given duplicates. The library would leak the states that they replace.
 */
const setsStates = (call: Call): unknown => {
  const { receiver: rnn, args } = call;
  if (rnn.stateful !== true || !Array.isArray(args[0])) {
    call.keep(rnn, args[0], "states");
    return call.invoke();
  }
  const replaced: Handle[] = rnn.states_ ?? [];
  // The library keeps each state that it makes, since it outlasts any scope.
  args[0] = args[0].map((state) =>
    isTensor(state) && !isDisposed(state) ? Object.assign(state.clone(), { kept: true }) : state,
  );
  const result = call.invoke();
  // A layer has its own `setStates` once uncompiled code has been given it, and that code may have read them.
  const isSeen =
    !call.isCounted(rnn) || Object.hasOwn(rnn, "setStates") || replaced.some((each) => call.isCounted(each));
  const earlier = replacedStates.get(rnn)?.filter((state) => !isDisposed(state)) ?? [];
  if (isSeen) replacedStates.set(rnn, [...earlier, ...replaced.filter(isTensor)]);
  else disposeAll(replaced);
  return result;
};

const layer: MemberNote = { via: assembles };
const rebuilt = ["Layer", "Sequential", "Container", "RNN", "Serializable", "SerializableConstructor"];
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

/** Asked for a constant node, a graph model gives its own weight. */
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

  ...Object.fromEntries(rebuilt.map((owner) => [`${owner}.fromConfig`, layer])),

  "Layer.apply": { via: applies },
  "Sequential.add": {
    args: ["keptByReceiver"],
    via: (call) => {
      const link = joining(call, call.args);
      const result = call.invoke();
      link();
      return result;
    },
  },
  "RNN.setStates": { via: setsStates },

  // Counted apart from its layer, which stores it in a field: as a dependent it would close a cycle.
  "Layer.addWeight": {
    rest: "keptByReceiver",
    via: (call) => {
      const weight = call.invoke();
      if (weight?.val === undefined) return weight;
      if (!call.isCounted(call.receiver)) return call.depend(weight, call.receiver);
      call.keep(call.receiver, call.own(weight));
      countedWeights.add(weight);
      return weight;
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
    exposes: ["optimizer"],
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
  "CustomCallback.constructor": { rest: "keptByResult" },
  "CallbackList.constructor": { rest: "keptByResult" },
  "CallbackList.append": { rest: "keptByReceiver" },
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
