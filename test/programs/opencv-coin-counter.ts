// Counts coins on a tray: a pipeline of stages, each a closure, and a crop of every coin, filed by its size.
import type { Mat } from "@techstark/opencv-js";
import { cv, live } from "../corpus/probes/opencv.mjs";

type Stage = (image: Mat) => Mat;
interface Coin {
  area: number;
  crop: Mat;
}

function photograph(radii: number[]): Mat {
  const tray = cv.Mat.zeros(90, 320, cv.CV_8UC1);
  radii.forEach((radius, i) => cv.circle(tray, new cv.Point(32 + i * 56, 45), radius, new cv.Scalar(150 + i * 15), -1));
  return tray;
}

function stage(apply: (source: Mat, target: Mat) => void): Stage {
  return (image) => {
    const result = new cv.Mat();
    apply(image, result);
    return result;
  };
}

function opening(size: number): Stage {
  const kernel = cv.getStructuringElement(cv.MORPH_ELLIPSE, new cv.Size(size, size));
  return stage((source, target) => cv.morphologyEx(source, target, cv.MORPH_OPEN, kernel));
}

function pipeline(...stages: Stage[]): Stage {
  return (image) => stages.reduce((current, next) => next(current), image);
}

function* coinsIn(photo: Mat, mask: Mat): Generator<Coin> {
  const contours = new cv.MatVector();
  cv.findContours(mask, contours, new cv.Mat(), cv.RETR_EXTERNAL, cv.CHAIN_APPROX_SIMPLE);
  for (let i = 0; i < contours.size(); i++) {
    const outline = contours.get(i);
    const area = cv.contourArea(outline);
    if (area < 60) continue;
    yield { area, crop: photo.roi(cv.boundingRect(outline)) };
  }
}

function main() {
  const segment = pipeline(
    stage((source, target) => cv.GaussianBlur(source, target, new cv.Size(3, 3), 0)),
    stage((source, target) => cv.threshold(source, target, 90, 255, cv.THRESH_BINARY)),
    opening(3),
  );
  const purse = new Map<string, Coin[]>();
  for (const radii of [[10, 20, 3, 11], [22, 21], [], [9, 15, 16, 23, 2]]) {
    const photo = photograph(radii);
    for (const coin of coinsIn(photo, segment(photo))) {
      const size = coin.area < 500 ? "small" : coin.area < 1000 ? "medium" : "large";
      purse.set(size, [...(purse.get(size) ?? []), coin]);
    }
  }
  for (const [size, coins] of [...purse].sort(([a], [b]) => a.localeCompare(b))) {
    const [best] = coins.toSorted((a, b) => b.area - a.area);
    console.log(size, coins.length, `best ${best.crop.cols}x${best.crop.rows}`, cv.mean(best.crop)[0].toFixed(1));
  }
  const sample = photograph([12, 18]);
  const [first] = coinsIn(sample, segment(sample));
  console.log("first", first.area);
}

main();
console.log("live", live());
