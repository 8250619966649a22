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
    return input.matMul(this.weights).add(this.bias).relu();
  }
}

export class Model {
  private readonly layers = [new Dense(WIDTH, 4), new Dense(4, 1)];

  async score(user: tf.Tensor, items: tf.Tensor[]): Promise<number[]> {
    const pairs = tf.stack(items).mul(user);
    const scores = this.layers.reduce((input, layer) => layer.apply(input), pairs);
    return Array.from(await scores.data());
  }
}
