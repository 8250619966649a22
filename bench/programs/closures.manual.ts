// @tsarc manual
// A network is a list of closures over its weights, folded over the input, and is rebuilt as it runs.
import * as tf from "@tensorflow/tfjs";
import "../../test/corpus/probes/tfjs.mjs";

type Layer = { run: (x: tf.Tensor) => tf.Tensor; dispose: () => void };

function dense(seed: number): Layer {
  const weights = tf.fill([8, 8], 0.01 * seed);
  const run = (x: tf.Tensor): tf.Tensor => {
    const product = x.matMul(weights);
    const result = product.tanh();
    product.dispose();
    return result;
  };
  return { run, dispose: () => weights.dispose() };
}

function work(steps: number): number {
  const input = tf.ones([1, 8]);
  let checksum = 0;
  for (let step = 0; step < steps; step++) {
    const layers = [1, 2, 3].map((seed) => dense(seed + (step % 5)));
    const output = layers.reduce((x, layer) => {
      const next = layer.run(x);
      if (x !== input) x.dispose();
      return next;
    }, input);
    checksum += output.dataSync()[0];
    output.dispose();
    layers.forEach((layer) => layer.dispose());
  }
  input.dispose();
  return Math.round(checksum);
}

work(3_000); // warm-up
const start = performance.now();
const checksum = work(15_000);
console.error("ms", Math.round(performance.now() - start));
console.log("checksum", checksum);
