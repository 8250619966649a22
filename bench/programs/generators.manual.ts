// @tsarc manual
// Frames stream through a pipeline of generators.
import type { Mat } from "@techstark/opencv-js";
import { cv } from "../../test/corpus/probes/opencv.mjs";

function* frames(count: number): Generator<Mat> {
  for (let index = 0; index < count; index++) yield new cv.Mat(16, 16, cv.CV_8UC1, new cv.Scalar((index * 37) % 251));
}

function* differences(source: Iterable<Mat>): Generator<Mat> {
  let previous: Mat | undefined;
  for (const frame of source) {
    if (previous) {
      const change = new cv.Mat();
      cv.absdiff(frame, previous, change);
      previous.delete();
      yield change;
    }
    previous = frame;
  }
  previous?.delete();
}

function* masks(source: Iterable<Mat>): Generator<Mat> {
  for (const change of source) {
    const mask = new cv.Mat();
    cv.threshold(change, mask, 100, 255, cv.THRESH_BINARY);
    change.delete();
    yield mask;
  }
}

function work(steps: number): number {
  let checksum = 0;
  for (const mask of masks(differences(frames(steps)))) {
    checksum += cv.countNonZero(mask);
    mask.delete();
  }
  return checksum;
}

work(15_000); // warm-up
const start = performance.now();
const checksum = work(80_000);
console.error("ms", Math.round(performance.now() - start));
console.log("checksum", checksum);
