// Tiles are loaded and blurred by async functions, four at a time.
import type { Mat } from "@techstark/opencv-js";
import { cv } from "../../test/corpus/probes/opencv.mjs";

async function load(seed: number): Promise<Mat> {
  await Promise.resolve();
  return new cv.Mat(16, 16, cv.CV_8UC1, new cv.Scalar(seed % 251));
}

function blur(tile: Mat): Mat {
  const soft = new cv.Mat();
  cv.blur(tile, soft, new cv.Size(3, 3));
  return soft;
}

async function work(steps: number): Promise<number> {
  let checksum = 0;
  for (let step = 0; step < steps; step++) {
    const tiles = await Promise.all([0, 1, 2, 3].map((index) => load(step + index).then(blur)));
    for (const tile of tiles) checksum += tile.data[0];
  }
  return checksum;
}

await work(3_000); // warm-up
const start = performance.now();
const checksum = await work(12_000);
console.error("ms", Math.round(performance.now() - start));
console.log("checksum", checksum);
