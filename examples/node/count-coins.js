// Counts the coins in each frame of a made-up video. It frees by hand, and misses two things, as such code does.
import { cv, liveHandles } from "../common/opencv.js";

function photograph(coins) {
  const image = new cv.Mat(120, 320, cv.CV_8UC3, new cv.Scalar(20, 60, 30));
  for (let i = 0; i < coins; i++) {
    cv.circle(image, new cv.Point(25 + i * 45, 40 + (i % 2) * 40), 16, new cv.Scalar(230, 190, 60), cv.FILLED);
  }
  return image;
}

function countCoins(image) {
  const mask = new cv.Mat();
  cv.cvtColor(image, mask, cv.COLOR_RGB2GRAY);
  cv.threshold(mask, mask, 128, 255, cv.THRESH_BINARY);
  // This return skips the frees below.
  if (cv.countNonZero(mask) === 0) return 0;
  const contours = new cv.MatVector();
  const hierarchy = new cv.Mat();
  cv.findContours(mask, contours, hierarchy, cv.RETR_EXTERNAL, cv.CHAIN_APPROX_SIMPLE);
  let coins = 0;
  // Each `get` makes a matrix.
  for (let i = 0; i < contours.size(); i++) if (cv.contourArea(contours.get(i)) > 100) coins++;
  mask.delete();
  contours.delete();
  hierarchy.delete();
  return coins;
}

let total = 0;
for (let frame = 1; frame <= 300; frame++) {
  const image = photograph(frame % 7);
  total += countCoins(image);
  image.delete();
  if (frame % 100 === 0) console.log(`frame ${frame}: ${total} coins so far, ${liveHandles()} live handles`);
}
