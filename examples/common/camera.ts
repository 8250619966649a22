// A made-up camera, and a screen for its frames.
import type { Mat } from "@techstark/opencv-js";
import { cv } from "./opencv.js";

export interface Frame {
  number: number;
  pixels: Mat;
}

export function capture(number: number): Frame {
  const pixels = new cv.Mat(1080, 1920, cv.CV_8UC4, new cv.Scalar(23, 37, 84, 255));
  const centre = new cv.Point(960 + 700 * Math.sin(number / 40), 540 + 350 * Math.cos(number / 27));
  cv.circle(pixels, centre, 160, new cv.Scalar(45, 212, 191, 255), cv.FILLED);
  pixels.data32S[0] = number;
  return { number, pixels };
}

/** Each frame has its number in its first pixel, so one that was freed early cannot pass. */
export function isIntact({ number, pixels }: Frame): boolean {
  return !pixels.isDeleted() && pixels.data32S[0] === number;
}

export function draw({ pixels }: Frame, canvas: HTMLCanvasElement): void {
  const small = new cv.Mat();
  cv.resize(pixels, small, new cv.Size(480, 270), 0, 0, cv.INTER_NEAREST);
  cv.imshow(canvas, small);
}
