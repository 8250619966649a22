// Clusters points with k-means, tries several values of k, and keeps the best model.
import * as tf from "@tensorflow/tfjs";
import { live } from "../corpus/probes/tfjs.mjs";

interface Step {
  centres: tf.Tensor2D;
  labels: tf.Tensor1D;
  inertia: number;
}

function blobs(): tf.Tensor2D {
  const middles = [
    [0, 0],
    [6, 6],
    [-6, 5],
  ];
  const clouds = middles.map((middle, i) => tf.randomNormal([30, 2], 0, 0.8, "float32", i + 1).add(middle));
  return tf.concat(clouds) as tf.Tensor2D;
}

function distances(points: tf.Tensor2D, centres: tf.Tensor2D) {
  return points.expandDims(1).sub(centres.expandDims(0)).square().sum(2);
}

function* lloyd(points: tf.Tensor2D, k: number): Generator<Step, never> {
  let centres = tf.gather(points, tf.range(0, k, 1, "int32").mul(tf.scalar(Math.floor(89 / k), "int32")));
  while (true) {
    const far = distances(points, centres);
    const labels = far.argMin<tf.Tensor1D>(1);
    yield { centres, labels, inertia: far.min(1).sum().dataSync()[0] };
    const members = tf.oneHot(labels, k).toFloat();
    centres = members.transpose().matMul(points).div(members.sum(0).maximum(1).expandDims(1));
  }
}

class KMeans {
  private constructor(
    readonly fitted: Step,
    readonly rounds: number,
  ) {}

  static fit(points: tf.Tensor2D, k: number): KMeans {
    let previous: Step | undefined;
    let rounds = 0;
    for (const step of lloyd(points, k)) {
      if (++rounds === 20 || (previous && previous.inertia - step.inertia < 0.01)) return new KMeans(step, rounds);
      previous = step;
    }
    throw new Error("unreachable");
  }

  get sizes(): number[] {
    const { labels, centres } = this.fitted;
    return tf.oneHot(labels, centres.shape[0]).sum(0).arraySync() as number[];
  }

  predict(points: number[][]) {
    return distances(tf.tensor2d(points), this.fitted.centres).argMin(1);
  }
}

function main() {
  const points = blobs();
  const models = new Map([2, 3, 4, 5].map((k) => [k, KMeans.fit(points, k)] as const));
  const cost = (k: number) => models.get(k)!.fitted.inertia + 40 * k;
  for (const [k, model] of models) console.log(k, model.fitted.inertia.toFixed(0), model.sizes.join("/"));
  const best = [...models.keys()].reduce((a, b) => (cost(b) < cost(a) ? b : a));
  for (const k of models.keys()) if (k !== best) models.delete(k);
  console.log(
    "best",
    best,
    models
      .get(best)
      ?.predict([
        [5, 5],
        [0, 1],
        [-7, 4],
      ])
      .arraySync(),
  );
}

main();
console.log("live", live());
