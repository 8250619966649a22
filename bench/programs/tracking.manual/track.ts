// @tsarc manual
// One object over time: its smoothed position, and its last few patches.
import type { Mat } from "@techstark/opencv-js";
import { cv } from "../../../test/corpus/probes/opencv.mjs";
import type { Detection } from "./camera.ts";

interface Sighting {
  frame: number;
  patch: Mat;
}

function blend(old: Mat, seen: Mat, weight: number): Mat {
  const mixed = new cv.Mat();
  cv.addWeighted(old, 1 - weight, seen, weight, 0, mixed);
  return mixed;
}

export class Track {
  private position: Mat;
  private readonly sightings: Sighting[];

  constructor({ patch, position }: Detection, frame: number) {
    this.position = position;
    this.sightings = [{ frame, patch }];
  }

  get lastSeen(): number {
    return this.sightings[this.sightings.length - 1].frame;
  }

  update({ patch, position }: Detection, frame: number): void {
    const blended = blend(this.position, position, 0.5);
    this.position.delete();
    position.delete();
    this.position = blended;
    this.sightings.push({ frame, patch });
    if (this.sightings.length > 3) this.sightings.shift()!.patch.delete();
  }

  /** How far it is from the origin, and how much its look has changed. */
  score(): number {
    const change = new cv.Mat();
    cv.absdiff(this.sightings[0].patch, this.sightings[this.sightings.length - 1].patch, change);
    const score = Math.round(this.position.floatAt(0, 0)) + cv.countNonZero(change);
    change.delete();
    return score;
  }

  dispose(): void {
    this.position.delete();
    for (const { patch } of this.sightings) patch.delete();
  }
}
