import * as tf from "@tensorflow/tfjs";
import { Lru } from "./lru.js";
import type { Factors } from "./model.js";

export class Recommender extends EventTarget {
  readonly cache = new Lru<number, tf.Tensor>(2);
  constructor(private readonly factors: Factors) {
    super();
  }

  async recommend(user: number): Promise<number[]> {
    const { users, films } = this.factors;
    if (user >= users.shape[0]) throw new Error(`no user ${user}`);
    const scores = this.cache.get(user, (row) => users.slice([row, 0], [1, 2]).matMul(films, false, true).flatten());
    const { indices } = tf.topk(scores, 2);
    const picks = Array.from(await indices.data());
    this.dispatchEvent(new Event("served"));
    return picks;
  }
}
