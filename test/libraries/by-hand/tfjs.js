// Each of TensorFlow.js's ways to free by hand.
import * as tf from "@tensorflow/tfjs";
import { live } from "../../corpus/probes/tfjs.mjs";

await tf.setBackend("cpu");
const state = {};
const dense = (units, inputShape) => tf.layers.dense({ units, inputShape, kernelInitializer: "ones" });

function scopes() {
  const result = tf.tidy("named", () => {
    state.stored = tf.ones([2]).mul(2);
    state.kept = tf.keep(state.stored.add(1));
    return { inner: tf.tidy(() => (state.passed = state.kept.square())) };
  });
  console.log(state.stored.isDisposed, state.kept.isDisposed, state.passed.isDisposed, result.inner.dataSync()[0]);
  tf.dispose([result, state.kept]);
  try {
    tf.tidy(() => {
      state.thrown = tf.ones([1]);
      throw new Error("stop");
    });
  } catch (error) {
    console.log(error.message, state.thrown.isDisposed, result.inner.isDisposed);
  }
}

async function engineScopes() {
  const engine = tf.engine();
  engine.startScope();
  const held = tf.ones([2]);
  const kept = engine.keep(held.neg());
  await held.data();
  state.inner = engine.tidy(() => (state.dropped = held.add(1)).add(1));
  console.log(state.dropped.isDisposed, state.inner.isDisposed);
  engine.endScope();
  console.log(held.isDisposed, state.inner.isDisposed, kept.dataSync()[0]);
  const twin = kept.clone();
  engine.disposeTensor(kept);
  return twin;
}

function training() {
  const weight = tf.tidy(() => tf.variable(tf.scalar(0)));
  const optimizer = tf.train.adam(0.5);
  for (let step = 0; step < 3; step++) optimizer.minimize(() => tf.tidy(() => weight.sub(3).square()), true).dispose();
  console.log(weight.dataSync()[0].toFixed(3));
  optimizer.dispose();
  const snapshot = weight.clone();
  tf.disposeVariables();
  return snapshot;
}

async function models() {
  const model = tf.sequential({ layers: [dense(2, [3]), dense(1)] });
  model.compile({ optimizer: "adam", loss: "meanSquaredError" });
  const [xs, ys] = [tf.ones([2, 3]), tf.ones([2, 1])];
  await model.fit(xs, ys, { epochs: 1, verbose: 0 });
  const [kernel] = model.getWeights();
  console.log(
    tf.tidy(() => model.predict(xs).dataSync()[0].toFixed(2)),
    model.dispose(),
    kernel.isDisposed,
  );
  tf.dispose({ xs, ys });
}

async function datasets() {
  const rows = tf.data.array([1, 2, 3]).map((n) => tf.tidy(() => tf.scalar(n).square()));
  for (const row of await rows.toArray()) {
    console.log(row.dataSync()[0]);
    row.dispose();
  }
}

function gradients() {
  const x = tf.scalar(3);
  const { value, grads } = tf.engine().gradients(() => x.square(), [x]);
  console.log(value.dataSync()[0], grads[0].dataSync()[0], tf.memory().numTensors);
  tf.dispose([x, value, grads]);
}

scopes();
for (const each of [await engineScopes(), training()]) {
  console.log(each.dataSync()[0].toFixed(3));
  each.dispose();
}
await models();
await datasets();
gradients();
await new Promise((resolve) => setTimeout(resolve));
console.log("live", live());
