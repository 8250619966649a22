import { heapBytes } from "../heap.mjs";
import assert from "node:assert/strict";
import * as ort from "onnxruntime-web";
import type { InferenceSession } from "onnxruntime-web";
import { live } from "../../../corpus/libraries/support/onnx.mjs";
import { elementwise } from "../../../corpus/libraries/support/onnx-models.mjs";
import { nextTask, runAll } from "./cases.ts";

const times = (gain: number) => ort.InferenceSession.create(elementwise("Mul", [gain, gain]));
const input = () => ({ x: new ort.Tensor("float32", [1, 2], [2]) });
const apply = async (session: InferenceSession) => (await session.run(input())).y.data.join();

async function runsKeepTheirSession() {
  const start = async (gain: number) => [(await times(gain)).run(input())];
  const [running] = await start(3);
  assert.equal((await running).y.data.join(), "3,6");
}

async function outputsOutliveTheirSession() {
  const compute = async () => (await (await times(5)).run(input())).y;
  const output = await compute();
  await nextTask();
  assert.deepEqual([live(), output.data.join()], [0, "5,10"]);
}

async function failuresLoseNothing() {
  await assert.rejects(ort.InferenceSession.create(new Uint8Array([1, 2, 3])));
  const outcome = await (await times(1)).run({}).catch(() => "refused");
  assert.equal(outcome, "refused");
}

async function sessionThatIsNeverAwaitedGoes() {
  void times(2);
  await times(3);
}

async function freesLeftIn() {
  async function byHand() {
    const session = await times(2);
    const { y } = await session.run(input());
    y.dispose();
    await session.release();
    // This one takes the same address, which a second release would free.
    return await times(4);
  }
  assert.equal(await apply(await byHand()), "4,8");
}

async function inferences() {
  let session = await times(1);
  let before;
  for (let index = 0; index < 10_100; index++) {
    if (index % 100 === 0) session = await times(index);
    if (index === 100) before = [live(), heapBytes()];
    const gain = index - (index % 100);
    assert.equal(await apply(session), `${gain},${2 * gain}`);
  }
  assert.deepEqual([live(), heapBytes()], before);
}

await runAll(live, [
  runsKeepTheirSession,
  outputsOutliveTheirSession,
  failuresLoseNothing,
  sessionThatIsNeverAwaitedGoes,
  freesLeftIn,
  inferences,
]);
