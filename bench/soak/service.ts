// An Express service that works on 1080p frames and frees nothing. It tells its parent its port, and stops when that goes.
import type { AddressInfo } from "node:net";
import { setImmediate as nextTask } from "node:timers/promises";
import type { Mat } from "@techstark/opencv-js";
import express from "express";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { cv, live } from "../../test/corpus/probes/opencv-collectable.mjs";

const backdrops = new LRUCache<number, Mat>({ max: 4 });
const limit = pLimit(2);
const app = express();
/** How many matrices were alive as each frame was made. */
const samples: number[] = [];

function flat(shade: number): Mat {
  const frame = new cv.Mat(1080, 1920, cv.CV_8UC4, new cv.Scalar(shade, 0, 0, 255));
  samples.push(live());
  return frame;
}

function backdrop(shade: number): Mat {
  if (!backdrops.has(shade)) backdrops.set(shade, flat(shade));
  return backdrops.get(shade)!;
}

app.get("/samples", (_request, response) => {
  response.json(samples.splice(0));
});

app.use((request, response, next) => {
  response.locals.frame = flat(Number(request.query.shade));
  response.flushHeaders();
  next();
});

app.get("/blend", async (request, response) => {
  const frame: Mat = response.locals.frame;
  const behind = backdrop(Number(request.query.backdrop));
  const blended = await limit(async () => {
    await nextTask();
    const corner = new cv.Rect(0, 0, 64, 64);
    const sum = new cv.Mat();
    cv.add(frame.roi(corner), behind.roi(corner), sum);
    if (request.query.fail === "true") throw new Error("refused");
    return sum;
  });
  response.end(String(blended.data[0]));
});

app.use((error: unknown, _request: express.Request, response: express.Response, _next: express.NextFunction) => {
  response.end(error instanceof Error ? error.message : `OpenCV threw ${String(error)}`);
});

const server = app.listen(0, "127.0.0.1", () => process.send!((server.address() as AddressInfo).port));
process.on("disconnect", () => process.exit());
