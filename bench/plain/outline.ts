// Numbers are read out of a matrix, and the rest is geometry on plain points.
import type { Mat } from "@techstark/opencv-js";
import { cv } from "../../test/corpus/probes/opencv.mjs";

interface Point {
  x: number;
  y: number;
}

function brightPoints(image: Mat): Point[] {
  const { cols, data } = image;
  const points: Point[] = [];
  for (let y = 0; y < image.rows; y++)
    for (let x = 0; x < cols; x++) if (data[y * cols + x] > 200) points.push({ x: x - cols / 2, y: data[y * cols] });
  return points;
}

const turn = (a: Point, b: Point, c: Point): number => (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);

function halfHull(points: Point[]): Point[] {
  const hull: Point[] = [];
  for (const point of points) {
    while (hull.length > 1 && turn(hull[hull.length - 2], hull[hull.length - 1], point) <= 0) hull.pop();
    hull.push(point);
  }
  return hull;
}

function scaled(points: Point[], width: number, step: number): Point[] {
  const moved = points.map(({ x, y }) => ({ x: (x * step) % width, y }));
  return moved.sort((a, b) => a.x - b.x || a.y - b.y);
}

function measure(image: Mat, steps: number): number {
  let checksum = 0;
  for (let step = 1; step <= steps; step++) checksum += halfHull(scaled(brightPoints(image), image.cols, step)).length;
  return checksum;
}

function paint(image: Mat): void {
  for (let index = 0; index < image.data.length; index++) image.data[index] = (index * 7919) % 251;
}

function work(steps: number): number {
  const image = new cv.Mat(64, 64, cv.CV_8UC1);
  paint(image);
  const checksum = measure(image, steps);
  image.delete();
  return checksum;
}

work(100); // warm-up
const start = performance.now();
const checksum = work(500);
console.error("ms", Math.round(performance.now() - start));
console.log("checksum", checksum);
