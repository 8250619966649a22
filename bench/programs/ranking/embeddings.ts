// Embeddings are fetched once, and the cache holds their promises so that two requests share one fetch.
import * as tf from "@tensorflow/tfjs";

export const WIDTH = 8;

async function fetchEmbedding(id: number): Promise<tf.Tensor> {
  await Promise.resolve();
  const raw = tf.tensor1d(Array.from({ length: WIDTH }, (_, index) => ((id + 3) * (index + 1)) % 17));
  return raw.div(raw.max().add(1));
}

export class Embeddings {
  private readonly cache = new Map<number, Promise<tf.Tensor>>();

  get(id: number): Promise<tf.Tensor> {
    let embedding = this.cache.get(id);
    if (embedding === undefined) this.cache.set(id, (embedding = fetchEmbedding(id)));
    return embedding;
  }

  /** Forgets the oldest embeddings. */
  trim(size: number): void {
    for (const id of this.cache.keys()) {
      if (this.cache.size <= size) break;
      this.cache.delete(id);
    }
  }
}
