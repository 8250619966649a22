// Stitches overlapping shots that arrive from a slow, unreliable camera.
import type { Mat } from "@techstark/opencv-js";
import { cv, live } from "../corpus/probes/opencv.mjs";

const sleep = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms));

class Camera {
  private readonly scene: Mat;
  private attempts = 0;

  constructor() {
    let seed = 7;
    const pixels = Array.from({ length: 24 * 200 }, () => (seed = (seed * 75 + 74) % 65537) % 256);
    this.scene = cv.matFromArray(24, 200, cv.CV_8UC1, pixels);
  }

  shoot(x: number): Promise<Mat> {
    const shot = new cv.Mat();
    this.scene.roi(new cv.Rect(x, 0, 60, 24)).copyTo(shot);
    const blurred = ++this.attempts % 3 === 0;
    return new Promise((resolve, reject) => {
      setTimeout(() => (blurred ? reject(new Error(`blurred at ${x}`)) : resolve(shot)), 1);
    });
  }
}

async function retry<T>(attempt: () => Promise<T>, times: number): Promise<T> {
  try {
    return await attempt();
  } catch (error) {
    if (times === 0) throw error;
    console.log("again:", (error as Error).message);
    await sleep(1);
    return retry(attempt, times - 1);
  }
}

async function* sweep(camera: Camera, step: number) {
  for (let x = 0; x <= 140; x += step) yield await retry(() => camera.shoot(x), 2);
}

function join(left: Mat, right: Mat): Mat {
  const scores = new cv.Mat();
  cv.matchTemplate(left, right.roi(new cv.Rect(0, 0, 12, right.rows)), scores, cv.TM_SQDIFF);
  const seam = scores.data32F.indexOf(Math.min(...scores.data32F));
  const parts = new cv.MatVector();
  parts.push_back(left.roi(new cv.Rect(0, 0, seam, left.rows)));
  parts.push_back(right);
  const joined = new cv.Mat();
  cv.hconcat(parts, joined);
  return joined;
}

async function main() {
  const camera = new Camera();
  let panorama: Mat | null = null;
  for await (const shot of sweep(camera, 35)) {
    panorama = panorama ? join(panorama, shot) : shot;
    console.log("width", panorama.cols);
    if (panorama.cols > 150) break;
  }
  console.log("brightness", cv.mean(panorama!)[0].toFixed(2));

  const burst = await Promise.allSettled([0, 10, 20].map((x) => camera.shoot(x)));
  for (const shot of burst) console.log(shot.status === "fulfilled" ? shot.value.ucharAt(0, 0) : "lost");
}

await main();
console.log("live", live());
