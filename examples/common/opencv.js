// Starts OpenCV.js and counts its handles. It knows nothing of tsarc, so it counts the same with it and without.
import opencv from "@techstark/opencv-js";

// The module is a thenable that resolves to itself, so awaiting it would never end.
await new Promise((ready) => opencv.then(() => ready()));
delete opencv.then;

export const cv = opencv;

// Embind's record of each handle. Holding the handle itself would keep the JavaScript collector from dropping it.
const records = new Set();
const everyHandle = Object.getPrototypeOf(cv.Mat.prototype);
const { create } = Object;

// Embind makes each handle with `Object.create`, and offers no other way to see it happen.
Object.create = (prototype, properties) => {
  const object = create(prototype, properties);
  if (properties?.$$ && everyHandle.isPrototypeOf(object)) records.add(object.$$);
  return object;
};

export function liveHandles() {
  for (const record of records) if (!record.ptr) records.delete(record);
  return records.size;
}

export function heapMegabytes() {
  return Math.round(cv.HEAPU8.length / 1e6);
}
