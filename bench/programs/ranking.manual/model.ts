// @tsarc manual
// A small network that scores items for a user.
import * as tf from "@tensorflow/tfjs";
import { WIDTH } from "./embeddings.ts";

class Dense {
  private readonly weights: tf.Tensor;
  private readonly bias: tf.Tensor;

  constructor(inputs: number, outputs: number) {
    const values = Array.from({ length: inputs * outputs }, (_, index) => ((index * 7) % 11) / 10 - 0.3);
    this.weights = tf.tensor2d(values, [inputs, outputs]);
    this.bias = tf.fill([outputs], 0.1);
  }

  apply(input: tf.Tensor): tf.Tensor {
    const product = input.matMul(this.weights);
    const sum = product.add(this.bias);
    const output = sum.relu();
    product.dispose();
    sum.dispose();
    return output;
  }

  dispose(): void {
    this.weights.dispose();
    this.bias.dispose();
  }
}

export class Model {
  private readonly layers = [new Dense(WIDTH, 4), new Dense(4, 1)];

  async score(user: tf.Tensor, items: tf.Tensor[]): Promise<number[]> {
    const stacked = tf.stack(items);
    const pairs = stacked.mul(user);
    stacked.dispose();
    const scores = this.layers.reduce((input, layer) => {
      const output = layer.apply(input);
      input.dispose();
      return output;
    }, pairs);
    const values = await scores.data();
    scores.dispose();
    return Array.from(values);
  }

  dispose(): void {
    for (const layer of this.layers) layer.dispose();
  }
}
