// Objects that cross from one library to another, to the platform, or to uncompiled code.
import { run } from "./cases.ts";
import assert from "node:assert/strict";
import * as tf from "@tensorflow/tfjs";
import { collect } from "../../corpus/probes/collector.mjs";
import { cv, live as matrices } from "../../corpus/probes/opencv-collectable.mjs";
import { live as tensors } from "../../corpus/probes/tfjs.mjs";
import { keepLayer, keepView, keepWeight, look, readAll } from "./keeper.mjs";

// This backend keeps the arrays that it is given.
await tf.setBackend("cpu");

const live = () => matrices() + tensors();
const filled = (value: number) => new cv.Mat(2, 2, cv.CV_32F, new cv.Scalar(value));
const bytes = (value: number) => new cv.Mat(2, 2, cv.CV_8U, new cv.Scalar(value));
/** Reuses freed memory. */
const scribble = () => [1, 2, 3, 4].map(() => [filled(99), bytes(99)]).length;

function trained() {
  const dense = (inputShape?: number[]) => tf.layers.dense({ units: 1, inputShape, kernelInitializer: "ones" });
  const model = tf.sequential({ layers: [dense([1]), dense()] });
  model.compile({ optimizer: "adam", loss: "meanSquaredError" });
  return model;
}

await run(live, "a tensor made from a view outlives the matrix", () => {
  const made = [
    tf.tensor(filled(1).data32F),
    tf.reshape(filled(2).data32F, [2, 2]),
    tf.buffer([4], "float32", filled(3).data32F).toTensor(),
  ];
  scribble();
  assert.deepEqual(
    made.map((each) => each.dataSync()[3]),
    [1, 2, 3],
  );
});

await run(live, "the backend reads a tensor by its dataId", () => {
  assert.equal(tf.backend().readSync(tf.scalar(4).square().dataId)[0], 16);
});

await run(live, "ArrayBuffer.isView only looks, and a Response copies", async () => {
  const check = () => ArrayBuffer.isView(bytes(1).data) && !ArrayBuffer.isView(filled(1));
  assert.ok(check());
  const response = new Response(bytes(7).data as BodyInit);
  assert.equal(live(), 0);
  scribble();
  assert.deepEqual([...new Uint8Array(await response.arrayBuffer())], [7, 7, 7, 7]);
});

await run(live, "each branch of a stream can use a chunk after the other is done with it", async () => {
  const source = new ReadableStream<tf.Tensor>({
    start(controller) {
      for (const value of [1, 2]) controller.enqueue(tf.scalar(value));
      controller.close();
    },
  });
  const seen: number[] = [];
  for (const branch of source.tee()) for await (const chunk of branch) seen.push(chunk.dataSync()[0]);
  assert.deepEqual(seen, [1, 2, 1, 2]);
});

await run(live, "a trained model that uncompiled code drops is collected, with its optimizer", async () => {
  const give = async () => {
    const model = trained();
    look(model);
    await model.fit(tf.ones([1, 1]), tf.ones([1, 1]), { verbose: 0 });
  };
  await give();
  await collect();
});

await run(live, "what uncompiled code reads out of a model or a matrix outlives it", async () => {
  const give = () => {
    keepWeight(trained());
    keepLayer(trained());
    keepView(bytes(5));
  };
  give();
  await collect();
  scribble();
  assert.deepEqual(readAll(), [1, 1, 5]);
  await collect();
});
