// @tsarc manual
// Each 1 MB matrix is in a cycle: its frame has a callback that captures the frame.
import type { Mat } from "@techstark/opencv-js";
import { cv } from "../../test/corpus/probes/opencv.mjs";

class Frame {
  readonly image: Mat;
  readonly brightness = (): number => cv.countNonZero(this.image);

  constructor(seed: number) {
    this.image = new cv.Mat(1024, 1024, cv.CV_8UC1, new cv.Scalar(seed % 251));
  }
}

async function work(steps: number): Promise<number> {
  let checksum = 0;
  for (let step = 0; step < steps; step++) {
    const frame = new Frame(step);
    checksum += frame.brightness();
    frame.image.delete();
  }
  return checksum;
}

await work(200); // warm-up
const start = performance.now();
const checksum = await work(800);
console.error("ms", Math.round(performance.now() - start));
console.log("checksum", checksum);
