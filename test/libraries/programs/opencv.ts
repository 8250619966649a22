import { run, staysFlat } from "./cases.ts";
import assert from "node:assert/strict";
import type { BFMatcher, Mat } from "@techstark/opencv-js";
import { cv, live } from "../../corpus/probes/opencv.mjs";

const filled = (value: number, size = 4) => new cv.Mat(size, size, cv.CV_8UC1, new cv.Scalar(value));

/** Reuses freed memory, so that a view of a freed matrix shows 255. */
function scribble() {
  const mats: Mat[] = [];
  for (let i = 0; i < 8; i++) mats.push(filled(255));
  assert.equal(mats.length, 8);
}

await run(live, "each MatVector.get is a handle of its own, and survives the vector", () => {
  const second = () => {
    const vector = new cv.MatVector();
    vector.push_back(filled(1));
    vector.push_back(filled(2));
    assert.equal(vector.get(0).data[0], 1);
    assert.equal(vector.get(9) === undefined, true);
    return vector.get(1);
  };
  const mat = second();
  scribble();
  assert.equal(live(), 1);
  assert.equal(mat.data[0], 2);
});

await run(live, "a region, a row and a clone survive their parent", () => {
  const parts = () => {
    const parent = filled(7);
    return [parent.roi(new cv.Rect(0, 0, 2, 2)), parent.row(1), parent.clone(), new cv.Mat(parent)];
  };
  const kept = parts();
  scribble();
  assert.deepEqual(
    kept.map((mat) => mat.ucharAt(0, 0)),
    [7, 7, 7, 7],
  );
});

await run(live, "a view keeps its matrix", () => {
  const pixels = filled(3).data;
  const row = filled(4).ucharPtr(1, 0);
  const named = filled(5);
  const last = named.ptr(0);
  scribble();
  assert.deepEqual([pixels[15], row[0], last[0]], [3, 4, 5]);
});

await run(live, "members that are declared to give a matrix and give none", () => {
  const [source, target] = [filled(2), new cv.Mat()];
  source.setTo(new cv.Scalar(3));
  source.copyTo(target);
  target.convertTo(target, cv.CV_32F);
  assert.equal(Number(target.dot(target)), 144);
  assert.equal(source.data[0], 3);
});

await run(live, "zeros, ones, t and mul give matrices", () => {
  const ones = cv.Mat.ones(2, 3, cv.CV_8UC1);
  assert.equal(ones.mul(ones, 5).t().ucharAt(2, 1), 5);
  assert.equal(cv.Mat.zeros(2, 2, cv.CV_8UC1).data[3], 0);
});

await run(live, "handles whose declarations lack the base class", () => {
  const rects = new cv.RectVector();
  rects.push_back(new cv.Rect(1, 2, 3, 4));
  assert.equal(rects.get(0).width, 3);
  assert.equal(new cv.HOGDescriptor().nbins, 9);
  assert.equal(new cv.QRCodeDetector().detect(filled(0, 32), new cv.Mat()), false);
});

await run(live, "a property read makes a handle", () => {
  const hog = new cv.HOGDescriptor();
  for (let i = 0; i < 3; i++) assert.equal(hog.svmDetector.size(), 0);
});

await run(live, "results declared as any", () => {
  const from = cv.matFromArray(3, 1, cv.CV_32FC2, [0, 0, 1, 0, 0, 1]);
  const to = cv.matFromArray(3, 1, cv.CV_32FC2, [2, 0, 3, 0, 2, 1]);
  const transform: Mat = cv.estimateAffine2D(from, to);
  scribble();
  assert.equal(Math.round(transform.doubleAt(0, 2)), 2);
  assert.equal(cv.moments(filled(1)).m00, 16);
});

await run(live, "matches are nested vectors", () => {
  const matcher: BFMatcher = new cv.BFMatcher(cv.NORM_HAMMING, false);
  const matches = new cv.DMatchVectorVector();
  matcher.knnMatch(filled(1), filled(3), matches, 2);
  for (let i = 0; i < matches.size(); i++) assert.equal(matches.get(i).get(0).distance, 4);
  assert.equal(matches.size(), 4);
});

await run(live, "a C++ exception, which is a number, frees the operands", () => {
  let thrown = "";
  try {
    cv.add(filled(1, 2), filled(1, 5), new cv.Mat());
  } catch (error) {
    thrown = typeof error;
  }
  assert.equal(thrown, "number");
});

await run(live, "matFromArray with too much data throws and leaves nothing", () => {
  assert.throws(() => void cv.matFromArray(1, 1, cv.CV_8UC1, [1, 2, 3]), RangeError);
  assert.deepEqual([...cv.matFromArray(1, 2, cv.CV_32SC1, [-1, 2]).data32S], [-1, 2]);
});

await run(live, "10,000 passes leave the handles and the heap flat", () => {
  staysFlat(live, (i) => {
    const frame = new cv.Mat(128, 128, cv.CV_8UC4, new cv.Scalar(i % 256, 0, 0, 255));
    const channels = new cv.MatVector();
    cv.split(frame, channels);
    const mask = new cv.Mat();
    cv.threshold(channels.get(0).roi(new cv.Rect(0, 0, 8, 8)), mask, 127, 1, cv.THRESH_BINARY);
    assert.equal(cv.countNonZero(mask), i % 256 > 127 ? 64 : 0);
  });
});
