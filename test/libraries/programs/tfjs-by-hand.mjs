// Uncompiled callers, which free what they make or are given.
import * as tf from "@tensorflow/tfjs";

function finish(model) {
  const result = tf.tidy(() => model.predict(tf.tensor2d([[1, 2, 3]])).dataSync()[0]);
  model.dispose();
  return result;
}

export function lendModel(use) {
  const dense = (options) => tf.layers.dense({ ...options, kernelInitializer: "ones" });
  const model = tf.sequential({ layers: [dense({ units: 2, inputShape: [3] }), dense({ units: 1 })] });
  use(model);
  return finish(model);
}

export const takeModel = (make) => finish(make());
