// @tsarc manual
// Image pyramids go through records, arrays, a Map and instances.
import type { Mat } from "@techstark/opencv-js";
import { cv } from "../../test/corpus/probes/opencv.mjs";

interface Level {
  image: Mat;
  scale: number;
}

class Pyramid {
  levels: Level[] = [];

  constructor(seed: number) {
    let image = new cv.Mat(32, 32, cv.CV_8UC1, new cv.Scalar(seed % 251));
    for (let scale = 1; scale < 8; scale *= 2) {
      const smaller = new cv.Mat();
      cv.pyrDown(image, smaller);
      this.levels.push({ image, scale });
      image = smaller;
    }
    this.levels.push({ image, scale: 8 });
  }

  dispose(): void {
    for (const { image } of this.levels) image.delete();
  }
}

function work(steps: number): number {
  const cache = new Map<number, Pyramid>();
  let checksum = 0;
  for (let step = 0; step < steps; step++) {
    const key = (step * step) % 97;
    const pyramid = cache.get(key) ?? new Pyramid(key);
    cache.delete(key);
    cache.set(key, pyramid);
    if (cache.size > 8) {
      const [oldest] = cache.keys();
      cache.get(oldest)!.dispose();
      cache.delete(oldest);
    }
    for (const { image, scale } of pyramid.levels) checksum += cv.countNonZero(image) * scale;
  }
  for (const pyramid of cache.values()) pyramid.dispose();
  return checksum;
}

work(4_000); // warm-up
const start = performance.now();
const checksum = work(25_000);
console.error("ms", Math.round(performance.now() - start));
console.log("checksum", checksum);
