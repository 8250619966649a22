// A camera that sees a few moving objects, and reports a patch and a position for each.
import type { Mat } from "@techstark/opencv-js";
import { cv } from "../../../test/corpus/probes/opencv.mjs";

export interface Detection {
  id: number;
  patch: Mat;
  position: Mat;
}

function detect(id: number, frame: number): Detection {
  const patch = new cv.Mat(4, 4, cv.CV_8UC1, new cv.Scalar((id * 31 + frame * 7) % 251));
  return { id, patch, position: cv.matFromArray(2, 1, cv.CV_32F, [id + (frame % 64), id * 2]) };
}

export async function capture(frame: number): Promise<Detection[]> {
  await Promise.resolve();
  return [0, 1, 2, 3].map((index) => detect(index + (frame >> 3), frame));
}
