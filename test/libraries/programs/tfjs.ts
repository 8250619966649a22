import { run, staysFlat } from "./cases.ts";
import assert from "node:assert/strict";
import * as tf from "@tensorflow/tfjs";
import { live } from "../../corpus/probes/tfjs.mjs";
import { lendModel, takeModel } from "./tfjs-by-hand.mjs";

const vector = () => tf.tensor1d([1, 2, 3]);
const is = (x: tf.Tensor, expected: unknown) => assert.deepEqual(x.arraySync(), expected);
const tick = () => new Promise((resolve) => setImmediate(resolve));

// The WebAssembly backend lacks many kernels.
await tf.setBackend("cpu");

// Operations

await run(live, "results that are the argument, and results that only look like it", () => {
  const results = () => {
    const x = vector();
    const none = tf.Reduction.NONE;
    const same = [
      tf.ensureShape(x, [3]),
      tf.meshgrid(x)[0],
      tf.einsum("i->i", x),
      tf.losses.computeWeightedLoss(x, undefined, none),
    ];
    return [...same, x.clone(), x.reshape([3]), x.cast("float32"), tf.concat([x]), tf.addN([x]), tf.split(x, 1)[0]];
  };
  for (const result of results()) is(result, [1, 2, 3]);
});

await run(live, "tensors inside results", () => {
  const { mean } = tf.moments(vector());
  is(mean, 2);
  is(tf.topk(vector()).indices, [2]);
  is(tf.unstack(vector())[1], 2);
});

await run(live, "a variable shares a buffer with its source", () => {
  const x = vector();
  const read = () => tf.variable(x).sum();
  is(read(), 6);
  is(x, [1, 2, 3]);
  const v = tf.variable(vector());
  v.assign(v.add(1));
  is(v, [2, 3, 4]);
  is(tf.variable(x, true, undefined, "int32"), [1, 2, 3]);
  is(x.variable(true, undefined, "int32"), [1, 2, 3]);
});

await run(live, "arguments that are needed until a promise settles", async () => {
  const difference = tf.setdiff1dAsync(vector(), tf.tensor1d([2]));
  const hits = tf.inTopKAsync(tf.tensor2d([[1, 5]]), tf.tensor1d([1], "int32"));
  const masked = tf.booleanMaskAsync(vector(), tf.tensor1d([1, 0, 1], "bool"));
  const values = vector().array();
  await tick();
  is((await difference)[0], [1, 3]);
  is(await hits, [1]);
  is(await masked, [1, 3]);
  assert.deepEqual(await values, [1, 2, 3]);
});

await run(live, "profile, time and rand run their callbacks at once", async () => {
  const x = vector();
  is((await tf.profile(() => x.square())).result as tf.Tensor, [1, 4, 9]);
  await tf.time(() => x.square());
  is(
    tf.rand([2], () => x.size),
    [3, 3],
  );
  assert.deepEqual(tf.signal.stft(tf.ones([4]), 4, 4, 4, (size) => tf.ones([size])).shape, [1, 3]);
});

await run(live, "an operation on a variable is declared to give a variable, and gives a tensor", () => {
  const weight = tf.variable(vector());
  const copies = [weight.clone(), weight.square()];
  is(copies[1], [1, 4, 9]);
});

// Gradients

await run(live, "the four gradient functions", () => {
  const [x, scale] = [vector(), vector()];
  const f = (a: tf.Tensor) => a.square().mul(scale);
  is(tf.grad(f)(x), [2, 8, 18]);
  is(tf.grad(f)(x, x), [2, 16, 54]);
  is(tf.grad(f)([1, 1, 1]), [2, 4, 6]);
  is(tf.grad(tf.grad(f))(x), [2, 4, 6]);
  is(tf.grads((a, b) => a.mul(b))([x, [4, 5, 6]])[0], [4, 5, 6]);
  is(tf.valueAndGrad(f)(x).value, [1, 8, 27]);
  is(tf.valueAndGrads((a, b) => a.add(b))([x, scale]).grads[1], [1, 1, 1]);
  is(tf.grad(tf.square)(x), [2, 4, 6]);
});

await run(live, "what a gradient callback stores outlives the hidden scope", () => {
  const seen: tf.Tensor[] = [];
  const slope = tf.grad((a) => {
    const y = a.square();
    seen.push(y, a);
    return y;
  });
  is(slope(vector()), [2, 4, 6]);
  is(slope([4, 5, 6]), [8, 10, 12]);
  is(tf.stack(seen), [
    [1, 4, 9],
    [1, 2, 3],
    [16, 25, 36],
    [4, 5, 6],
  ]);
});

await run(live, "a throw in a gradient callback frees what the tape saved", () => {
  const fail = (a: tf.Tensor): tf.Scalar => {
    throw new Error(`stop at ${a.square().exp().size}`);
  };
  const v = tf.variable(vector());
  assert.throws(() => void tf.grad(fail)(vector()), /stop/);
  assert.throws(() => void tf.train.sgd(1).minimize(() => fail(v)), /stop/);
});

await run(live, "a custom gradient's captures last until the backward pass", () => {
  const cube = tf.customGrad((input, save) => {
    const x = input as tf.Tensor;
    (save as tf.GradSaveFunc)([x]);
    const three = tf.scalar(3);
    return {
      value: x.mul(x).mul(x),
      gradFunc: (dy: tf.Tensor, [saved]: tf.Tensor[]) => dy.mul(saved.square()).mul(three),
    };
  });
  is(cube(vector()), [1, 8, 27]);
  assert.equal(live(), 0);
  is(tf.grad((a) => cube(a.mul(2)))(vector()), [24, 96, 216]);
  assert.equal(live(), 0);
});

await run(live, "a custom gradient that passes its input and its dy through", () => {
  const through = tf.customGrad((x) => ({ value: x as tf.Tensor, gradFunc: (dy: tf.Tensor) => dy }));
  const [x, dy] = [vector(), tf.tensor1d([7, 8, 9])];
  is(through(x), [1, 2, 3]);
  is(tf.grad((a) => through(a.add(0)))(x, dy), [7, 8, 9]);
  is(x.add(dy), [8, 10, 12]);
});

await run(live, "logSigmoid needs its input in the backward pass", () => {
  is(tf.grad((a) => tf.logSigmoid(a.mul(2)))(tf.zeros([1])), [1]);
  is(tf.grad((a) => a.mul(2).logSigmoid())(tf.zeros([1])), [1]);
});

// Optimizers

await run(live, "minimize: a lazy cache, a stored loss and a variable made inside", () => {
  const w = tf.variable(tf.scalar(0));
  const optimizer = tf.train.sgd(0.25);
  const cache = new Map<string, tf.Tensor>();
  const losses: tf.Scalar[] = [];
  for (let i = 0; i < 2; i++) {
    const cost = optimizer.minimize(() => {
      if (!cache.has("target")) cache.set("target", tf.scalar(4));
      const loss = w
        .sub(cache.get("target")!)
        .add(tf.variable(tf.scalar(0), true))
        .square() as tf.Scalar;
      losses.push(loss);
      return loss;
    }, i === 1);
    if (cost) is(cost, 4);
  }
  is(tf.stack(losses), [16, 4]);
  is(w, 3);
});

await run(live, "gradients are applied by name, after the last use of their variable", () => {
  const kept = tf.variable(tf.scalar(1));
  const unused: tf.Tensor = tf.variable(tf.scalar(1));
  const optimizer = tf.train.sgd(0.5);
  const { grads } = optimizer.computeGradients(() => kept.mul(unused).square() as tf.Scalar);
  optimizer.applyGradients(Object.entries(grads).map(([name, slope]) => ({ name, tensor: slope.clipByValue(-1, 1) })));
  is(kept, 0.5);
});

await run(live, "a variable that is typed as a tensor lasts to the end of its scope", () => {
  const named = (name: string) => tf.variable(tf.scalar(1), true, name);
  const make = (): tf.Tensor3D => tf.variable(tf.ones<tf.Rank.R3>([1, 1, 1]), true, "returned");
  const declared: tf.Tensor = named("declared");
  const cast = named("cast") as tf.Tensor;
  const list: tf.Tensor[] = [named("listed")];
  const returned = make();
  const names = ["declared", "cast", "listed", "returned"];
  assert.equal(declared.size + cast.size + list.length + returned.size, 4);
  assert.deepEqual(Object.keys(tf.engine().registeredVariables).slice(-4), names);
});

await run(live, "tensors in frozen state", () => {
  const frozen = (value: number) => Object.freeze({ tensor: Object.freeze(tf.scalar(value)) as tf.Tensor });
  let state = frozen(1);
  const history = [state];
  state = frozen(2);
  is(state.tensor.add(history[0].tensor), 3);
});

await run(live, "a name outlives its variable, and a wrong name is still an error", () => {
  tf.variable(tf.scalar(1), true, "gone");
  const optimizer = tf.train.sgd(0.5);
  optimizer.applyGradients({ gone: tf.scalar(1) });
  assert.throws(() => optimizer.applyGradients({ misspelt: tf.scalar(1) }));
});

await run(live, "every optimizer frees its state", () => {
  const { train } = tf;
  for (const optimizer of [
    train.adadelta(0.1),
    train.adagrad(1),
    train.adam(),
    train.adamax(),
    train.momentum(0.1, 0.9),
    train.rmsprop(0.1),
    train.sgd(0.1),
  ]) {
    const w = tf.variable(tf.scalar(1));
    const { grads } = tf.variableGrads(() => w.square(), [w]);
    optimizer.applyGradients([{ name: w.name, tensor: grads[w.name] }]);
    optimizer.minimize(() => w.square(), false, [w]);
    assert.ok(w.arraySync() < 1);
  }
});

await run(live, "an optimizer's weights: the first is ours, and the rest keep it alive", async () => {
  const w = tf.variable(tf.scalar(1));
  const snapshot = () => {
    const optimizer = tf.train.momentum(0.1, 0.5);
    optimizer.minimize(() => w.square(), false, [w]);
    return optimizer.getWeights();
  };
  const [step, velocity] = await snapshot();
  await tick();
  is(step.tensor, 1);
  is(velocity.tensor, 2);
  const restored = tf.train.momentum(0.1, 0.5);
  await restored.setWeights([step, velocity]);
  is((await restored.getWeights())[1].tensor, 2);
});

// Layers

const dense = (units: number, inputShape?: number[]) =>
  tf.layers.dense({ units, inputShape, kernelInitializer: "ones" });
const stack = () => tf.sequential({ layers: [dense(2, [3]), dense(1)] });
const batch = () => tf.tensor2d([[1, 2, 3]]);
const predict = (model: tf.LayersModel) => model.predict(batch()) as tf.Tensor;

await run(live, "layers that are never built, or are used alone", () => {
  dense(2);
  tf.sequential();
  is(dense(1).apply(batch()) as tf.Tensor, [[6]]);
  is(tf.layers.dropout({ rate: 0.5 }).call(batch(), {}) as tf.Tensor, [[1, 2, 3]]);
});

await run(live, "weights and layers outlive the last name for their model", async () => {
  const [kernel] = stack().getWeights();
  const bias = stack().layers[1].weights[1].read();
  const layer = stack().getLayer(undefined!, 0);
  await tick();
  is(kernel.sum(), 6);
  is(bias, [0]);
  is(layer.apply(batch()) as tf.Tensor, [[6, 6]]);
});

await run(live, "a functional model keeps the layers between its input and output", () => {
  const tower = (x: tf.SymbolicTensor) => dense(1).apply(dense(2).apply(x)) as tf.SymbolicTensor;
  const build = () => {
    const input = tf.input({ shape: [3] });
    const outputs = tf.layers.add().apply([tower(input), tower(input)]) as tf.SymbolicTensor;
    return tf.model({ inputs: input, outputs });
  };
  is(predict(build()), [[24]]);
});

await run(live, "models that share layers are freed in either order", () => {
  const features = (base: tf.LayersModel) => tf.model({ inputs: base.inputs, outputs: base.layers[0].output });
  const base = stack();
  is(predict(features(base)), [[6, 6]]);
  is(predict(base), [[12]]);
  const kept = features(stack());
  is(predict(kept), [[6, 6]]);
});

await run(live, "nested models, wrappers and recurrent layers", () => {
  const build = () => {
    const model = tf.sequential();
    model.add(tf.layers.reshape({ targetShape: [3, 1], batchInputShape: [1, 3] }));
    model.add(tf.layers.timeDistributed({ layer: dense(2) }));
    model.add(tf.layers.bidirectional({ layer: tf.layers.gru({ units: 2, returnSequences: true }) as tf.RNN }));
    model.add(
      tf.layers.rnn({
        cell: [tf.layers.lstmCell({ units: 2 }), tf.layers.gruCell({ units: 2 })],
        returnSequences: true,
      }),
    );
    model.add(tf.layers.simpleRNN({ units: 3, stateful: true }));
    model.add(stack());
    return model;
  };
  const model = build();
  for (let i = 0; i < 2; i++) assert.ok(Number.isFinite(predict(model).dataSync()[0]));
});

await run(live, "a recurrent layer's dropout masks", () => {
  const layer = tf.layers.lstm({ units: 2, dropout: 0.1, recurrentDropout: 0.1 });
  assert.equal((layer.apply(tf.ones([1, 2, 3]), { training: true }) as tf.Tensor).size, 2);
});

await run(live, "a layer keeps its initial weights until it is built", () => {
  const make = () => tf.layers.dense({ units: 1, useBias: false, weights: [tf.tensor2d([[1], [0], [1]])] });
  is(make().apply(batch()) as tf.Tensor, [[4]]);
});

await run(live, "compiling again, with an optimizer's name or with a shared one", async () => {
  const shared = tf.train.adam(0.1);
  for (let i = 0; i < 2; i++) {
    const model = stack();
    for (const optimizer of ["adam", "rmsprop", shared, "sgd"]) {
      model.compile({ optimizer, loss: "meanSquaredError" });
      assert.ok(((await model.trainOnBatch(batch(), tf.zeros([1, 1]))) as number) > 0);
    }
  }
});

await run(live, "custom losses, metrics, callbacks and validation data", async () => {
  const sizes: number[] = [];
  const build = () => {
    const [model, scale, zero] = [stack(), tf.scalar(0.001), tf.scalar(0)];
    const loss = (want: tf.Tensor, got: tf.Tensor) => got.sub(want).square().mul(scale).mean();
    model.compile({ optimizer: tf.train.sgd(0.1), loss, metrics: [() => zero] });
    return model;
  };
  const start = () => {
    const probe = vector();
    return build().fit(batch(), tf.zeros([1, 1]), {
      epochs: 2,
      verbose: 0,
      validationData: [batch(), tf.zeros([1, 1])],
      callbacks: { onEpochEnd: async () => void sizes.push((await probe.data()).length) },
    });
  };
  const { history } = await start();
  assert.ok((history.val_loss[1] as number) < (history.val_loss[0] as number));
  assert.deepEqual(sizes, [3, 3]);
});

await run(live, "a custom loss or metric may store its arguments", async () => {
  const seen: tf.Tensor[] = [];
  const loss = (want: tf.Tensor, got: tf.Tensor) => (seen.push(want, got), got.sub(want).square().mean());
  const spread = (_: tf.Tensor, got: tf.Tensor) => (seen.push(got), got);
  const sequential = stack();
  const inner = stack();
  for (const model of [sequential, tf.model({ inputs: inner.inputs, outputs: inner.outputs })]) {
    model.compile({ optimizer: tf.train.sgd(0.001), loss, metrics: [spread, tf.metrics.meanSquaredError] });
    const { history } = await model.fit(batch(), tf.zeros([1, 1]), { epochs: 2, verbose: 0 });
    assert.deepEqual(Object.keys(history), ["loss", "spread", "meanSquaredError"]);
    assert.ok((history.loss[1] as number) < (history.loss[0] as number));
    model.evaluate(batch(), tf.zeros([1, 1]));
  }
  assert.equal(seen.map((each) => each.dataSync()[0]).filter(Number.isFinite).length, 18);
});

class Shift extends tf.layers.Layer {
  static className = "Shift";
  private offset = tf.tensor2d([[10, 20, 30]]);
  gain?: tf.LayerVariable;
  readonly inputs: tf.Tensor[] = [];

  override build() {
    this.gain = this.addWeight("gain", [1], "float32", tf.initializers.ones());
  }

  override call(inputs: tf.Tensor | tf.Tensor[]) {
    const x = Array.isArray(inputs) ? inputs[0] : inputs;
    this.inputs.push(x);
    return this.inputs.length % 2 === 1 ? this.offset : x.mul(this.gain!.read()).add(this.offset);
  }
}
tf.serialization.registerClass(Shift);

await run(live, "a custom layer returns a field and stores its input", () => {
  const shift = new Shift({});
  const model = tf.sequential({ layers: [dense(3, [3]), shift, dense(1)] });
  for (const expected of [60, 78, 60, 78]) is(predict(model), [[expected]]);
  is(shift.inputs[0], [[6, 6, 6]]);
  is(shift.apply(batch()) as tf.Tensor, [[10, 20, 30]]);
  is(shift.call(batch()), [[11, 22, 33]]);
});

await run(live, "a custom layer goes at once, and its weight can outlive it", () => {
  const built = () => {
    const shift = new Shift({});
    shift.apply(batch());
    return shift;
  };
  built();
  assert.equal(live(), 0);
  const { gain } = built();
  is(gain!.read(), [1]);
});

class Block extends tf.layers.Layer {
  static className = "Block";
  private inner = dense(1);

  override build() {
    this.addWeight("unused", [3], "float32", tf.initializers.zeros());
  }

  override call(inputs: tf.Tensor | tf.Tensor[]) {
    return (this.inner.apply(inputs) as tf.Tensor).mul(this.getWeights()[0].sum());
  }
}

class Descent extends tf.SGDOptimizer {
  private last: tf.Tensor[] = [];

  override applyGradients(gradients: { name: string; tensor: tf.Tensor }[]) {
    const previous = this.last;
    this.last = gradients.map(({ tensor }) => tensor.clone());
    super.applyGradients(gradients.map(({ name, tensor }, i) => ({ name, tensor: tensor.add(previous[i] ?? 0) })));
  }
}

await run(live, "subclasses: inner layers, what super() keeps, and an optimizer", () => {
  const make = () => new Block({ weights: [vector()] });
  is(make().apply(batch()) as tf.Tensor, [[36]]);
  const w = tf.variable(tf.scalar(8));
  const optimizer = new Descent(0.25);
  for (let i = 0; i < 2; i++) optimizer.minimize(() => w.square(), false, [w]);
  is(w, -2);
});

await run(live, "layer factories under other names", () => {
  const { lstm, timeDistributed: each } = tf.layers;
  const wrap = () => each({ layer: dense(2) });
  is(wrap().apply(tf.ones([1, 1, 3])) as tf.Tensor, [[[3, 3]]]);
  assert.equal((lstm({ units: 2 }).apply(tf.ones([1, 1, 3])) as tf.Tensor).size, 2);
});

await run(live, "uncompiled code lends a model, and frees one that it is given", () => {
  const head = (base: tf.LayersModel) =>
    void predict(tf.model({ inputs: base.inputs, outputs: base.layers[0].output }));
  const compiledStack = () => {
    const model = stack();
    model.compile({ optimizer: "adam", loss: "meanSquaredError" });
    return model;
  };
  assert.deepEqual([lendModel(head), takeModel(compiledStack)], [12, 12]);
});

// Saving loses the scalar that counts the optimizer's steps.
await run(
  live,
  "a saved model is loaded with its optimizer and its custom layer",
  async () => {
    let saved: tf.io.ModelArtifacts | undefined;
    const save = () => {
      const model = tf.sequential({ layers: [dense(3, [3]), new Shift({}), dense(1)] });
      model.compile({ optimizer: "adam", loss: "meanSquaredError" });
      const handler = tf.io.withSaveHandler(async (artifacts) => {
        saved = artifacts;
        return { modelArtifactsInfo: { dateSaved: new Date(), modelTopologyType: "JSON" } };
      });
      return model.save(handler, { includeOptimizer: true });
    };
    await save();
    const model = await tf.loadLayersModel(tf.io.fromMemory(saved!));
    for (const expected of [60, 78, 60]) is(predict(model), [[expected]]);
  },
  1,
);

await run(live, "a graph model asked for an input, a constant and a result", async () => {
  const float = { type: 1 };
  const load = () =>
    tf.loadGraphModelSync({
      modelTopology: {
        node: [
          { name: "x", op: "Placeholder", attr: { dtype: float } },
          { name: "c", op: "Const", attr: { dtype: float } },
          { name: "y", op: "Add", input: ["x", "c"], attr: { T: float } },
        ],
        versions: { producer: 1 },
      },
      weightSpecs: [{ name: "c", shape: [1], dtype: "float32" }],
      weightData: new Float32Array([5]).buffer,
    });
  const model = load();
  for (let i = 0; i < 2; i++) {
    const [x, c, y] = model.execute(vector(), ["x", "c", "y"]) as tf.Tensor[];
    is(tf.concat([x, c, y]), [1, 2, 3, 5, 6, 7, 8]);
  }
  const constant = load().execute(vector(), "c") as tf.Tensor;
  const later = load().executeAsync(vector(), "y");
  is(constant, [5]);
  is(load().weights.c[0], [5]);
  is((await later) as tf.Tensor, [6, 7, 8]);
});

await run(live, "a layer that ends many sequential models keeps none of them", () => {
  const head = dense(1);
  const score = () => (tf.sequential({ layers: [dense(2, [3]), head] }).predict(tf.ones([1, 3])) as tf.Tensor).size;
  score();
  const before = live();
  for (let i = 0; i < 5; i++) score();
  assert.equal(live(), before);
  assert.equal(head.getWeights().length, 2);
});

await run(live, "a layer after a shared one leads back to its inputs when its model has gone", () => {
  const shared = dense(2);
  shared.apply(tf.ones([1, 2]));
  const inputs = tf.input({ shape: [3] });
  const last = () => {
    const layer = dense(1);
    tf.model({ inputs, outputs: layer.apply(shared.apply(dense(2).apply(inputs))) as tf.SymbolicTensor });
    return layer;
  };
  const again = tf.model({ inputs, outputs: last().output });
  assert.deepEqual((again.predict(tf.ones([1, 3])) as tf.Tensor).shape, [1, 1]);
});

await run(live, "the states of a recurrent layer can be saved, replaced and restored", () => {
  const rnn = tf.layers.simpleRNN({ units: 2, stateful: true, batchInputShape: [1, 1, 2] }) as tf.RNN;
  const step = () => (rnn.apply(tf.ones([1, 1, 2])) as tf.Tensor).arraySync();
  const start = [tf.ones([1, 2])];
  step();
  rnn.setStates(start);
  const first = step();
  const saved = rnn.getStates();
  rnn.setStates(start);
  assert.deepEqual(step(), first);
  const second = step();
  rnn.setStates(saved);
  assert.deepEqual(step(), second);
  is(start[0], [[1, 1]]);
});

await run(live, "a masking layer's output has its mask", () => {
  const masked = tf.layers.masking().apply(tf.tensor3d([[[0], [2]]])) as tf.Tensor;
  is(masked.kerasMask!, [[0, 1]]);
});

// Datasets

const scalars = (count: number) => tf.data.array(Array.from({ length: count }, (_, i) => tf.scalar(i)));

await run(live, "a dataset keeps its tensors and its sources", async () => {
  const pairs = tf.data
    .zip<{ a: tf.Tensor; b: tf.Tensor }>({ a: scalars(3), b: scalars(2).concatenate(scalars(2)).skip(1) })
    .repeat(2);
  await tick();
  const rows = await pairs.toArray();
  assert.deepEqual(
    rows.map(({ a, b }) => `${a.dataSync()[0]}${b.dataSync()[0]}`),
    ["01", "10", "21", "01", "10", "21"],
  );
  is((await scalars(4).batch(2).toArray())[1] as tf.Tensor, [2, 3]);
});

await run(live, "map, mapAsync and filter: captures, stored arguments and shared results", async () => {
  const seen: tf.Tensor[] = [];
  const build = () => {
    const ten = tf.scalar(10);
    return scalars(4)
      .filter((x) => x.notEqual(1).dataSync()[0] === 1)
      .map((x) => (seen.push(x), { x: x.mul(ten), ten }))
      .mapAsync(async ({ x, ten }) => (await tick(), x.add(ten)))
      .map((x) => x);
  };
  is(tf.stack(await build().toArray()), [10, 30, 40]);
  is(tf.stack(seen), [0, 2, 3]);
});

await run(live, "forEachAsync with a callback that stores, or that waits", async () => {
  const seen: tf.Tensor[] = [];
  await scalars(2).forEachAsync((x) => void seen.push(x));
  await scalars(2).forEachAsync(async (x) => {
    await tick();
    seen.push(x.add(5));
  });
  await scalars(2).forEachAsync((x) => x.square());
  await tick();
  is(tf.stack(seen), [0, 1, 5, 6]);
});

await run(live, "a generator yields a shared tensor, and is abandoned", async () => {
  const build = () => {
    const shared = tf.scalar(7);
    return tf.data.generator(function* () {
      const local = tf.scalar(1);
      for (let i = 0; i < 3; i++) yield { shared, fresh: local.mul(i) };
    });
  };
  const rows = await build()
    .map(({ shared, fresh }) => shared.add(fresh))
    .toArray();
  is(tf.stack(rows), [7, 8, 9]);
  is((await build().take(1).toArray())[0].shared, 7);
  let count = 0;
  const counted = tf.data.func(() =>
    count++ < 2 ? { value: rows[0], done: false } : { value: undefined, done: true as const },
  );
  is(tf.stack((await counted.toArray()) as tf.Tensor[]), [7, 7]);
});

await run(live, "reading ahead goes on after the reader has stopped", async () => {
  is((await scalars(12).batch(2).prefetch(4).take(1).toArray())[0] as tf.Tensor, [0, 1]);
  assert.equal((await scalars(12).shuffle(5, "seed").take(2).toArray()).length, 2);
});

await run(live, "an iterator keeps its dataset", async () => {
  const iterator = await scalars(3).iterator();
  await tick();
  const first = await iterator.next();
  assert.ok(!first.done);
  is(first.value, 0);
  is(tf.stack(await iterator.toArray()), [1, 2]);
});

await run(live, "fitDataset and evaluateDataset", async () => {
  const examples = () =>
    tf.data.array([1, 2, 3, 4].map((n) => ({ xs: vector().mul(n / 10), ys: tf.zeros([1]) }))).batch(2);
  const model = stack();
  model.compile({ optimizer: "sgd", loss: "meanSquaredError" });
  const { history } = await model.fitDataset(examples(), { epochs: 2, verbose: 0, validationData: examples() });
  const loss = (await model.evaluateDataset(examples() as tf.data.Dataset<{}>, {})) as tf.Scalar;
  assert.equal(loss.arraySync(), history.val_loss[1]);
});

await run(live, "a namespace's member that is chosen by name", () => {
  type ByName<Result> = Record<string, (...args: unknown[]) => Result>;
  const layers = ["dense", "dense"].map((name) =>
    (tf.layers as unknown as ByName<tf.layers.Layer>)[name]({ units: 2, inputShape: [2] }),
  );
  const optimizer = (tf.train as unknown as ByName<tf.Optimizer>)["adam".trim()](0.1);
  const model = tf.sequential({ layers });
  optimizer.minimize(() => (model.apply(tf.ones([1, 2])) as tf.Tensor).sum());
  is((tf.losses as unknown as ByName<tf.Tensor>)["absoluteDifference".trim()](vector(), vector()), 0);
});

await tf.setBackend("wasm");

await run(live, "10,000 passes leave the tensors and the heap flat", () => {
  const target = tf.fill([4096], 3);
  const w = tf.variable(tf.zeros([4096]));
  const optimizer = tf.train.sgd(0.1);
  staysFlat(live, () => void optimizer.minimize(() => w.sub(target).square().sum(), false, [w]));
  assert.equal(w.mean().dataSync()[0].toFixed(3), "3.000");
});
