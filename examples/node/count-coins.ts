// Counts the coins in each frame of a made-up video. Nothing here frees anything.
import type { Mat } from "@techstark/opencv-js";
import { cv, liveHandles } from "../shared/opencv.js";

function photograph(coins: number): Mat {
  const image = new cv.Mat(120, 320, cv.CV_8UC3, new cv.Scalar(20, 60, 30));
  for (let i = 0; i < coins; i++) {
    cv.circle(image, new cv.Point(25 + i * 45, 40 + (i % 2) * 40), 16, new cv.Scalar(230, 190, 60), cv.FILLED);
  }
  return image;
}

function countCoins(image: Mat): number {
  const gray = new cv.Mat();
  cv.cvtColor(image, gray, cv.COLOR_RGB2GRAY);
  const mask = new cv.Mat();
  cv.threshold(gray, mask, 128, 255, cv.THRESH_BINARY);
  const contours = new cv.MatVector();
  cv.findContours(mask, contours, new cv.Mat(), cv.RETR_EXTERNAL, cv.CHAIN_APPROX_SIMPLE);
  let coins = 0;
  for (let i = 0; i < contours.size(); i++) if (cv.contourArea(contours.get(i)) > 100) coins++;
  return coins;
}

let total = 0;
for (let frame = 1; frame <= 300; frame++) {
  total += countCoins(photograph(frame % 7));
  if (frame % 100 === 0) console.log(`frame ${frame}: ${total} coins so far, ${liveHandles()} live handles`);
}
