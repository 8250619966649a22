// @tsarc manual
// Each 1 MB matrix is given to code that is not compiled, one in each task, and so becomes GC-owned.
import { setImmediate } from "node:timers/promises";
import { cv } from "../../test/corpus/probes/opencv.mjs";
import { show } from "./viewer.mjs";

async function work(steps: number): Promise<number> {
  let checksum = 0;
  for (let step = 0; step < steps; step++) {
    const image = new cv.Mat(1024, 1024, cv.CV_8UC1, new cv.Scalar(step % 251));
    checksum += show(image) + cv.countNonZero(image);
    image.delete();
    await setImmediate();
  }
  return checksum;
}

await work(200); // warm-up
const start = performance.now();
const checksum = await work(800);
console.error("ms", Math.round(performance.now() - start));
console.log("checksum", checksum);
