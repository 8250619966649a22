// TensorFlow.js on a GPU backend, with no frees. Each result is compared with one worked out in plain numbers.
import * as tf from "@tensorflow/tfjs";
import "@tensorflow/tfjs-backend-webgpu";
import type { WebGPUBackend, WebGPUProgram } from "@tensorflow/tfjs-backend-webgpu";

const settle = () => new Promise((resolve) => setTimeout(resolve));

/** Large enough that the backend does not hand the work to the CPU. */
const filled = (value: number) => tf.fill([32, 32], value);

async function sums() {
  const results: number[] = [];
  for (let pass = 1; pass <= 3; pass++) results.push((await filled(pass).matMul(filled(2)).add(1).data())[0]);
  return results;
}

/** No variable holds the tensors while they are read, and others are made meanwhile. */
async function overlappingReads() {
  const reads = [1, 2, 3].map((value) => filled(value).square().array());
  filled(9).mul(9);
  return ((await Promise.all(reads)) as number[][][]).map((rows) => rows[31][31]);
}

async function training() {
  const weight = tf.variable(filled(0));
  const optimizer = tf.train.sgd(0.25);
  for (let step = 0; step < 3; step++) optimizer.minimize(() => weight.sub(8).square().sum());
  return (await weight.data())[0];
}

async function model() {
  const dense = tf.layers.dense({ units: 32, inputShape: [32], kernelInitializer: "ones" });
  return (await (tf.sequential({ layers: [dense] }).predict(filled(0.5)) as tf.Tensor).data())[0];
}

/** What holds a result on the GPU must not be given to another tensor while it is in use. */
function resources() {
  const resourceOf = (value: number) => {
    const { buffer, texture } = filled(value).mul(2).dataToGPU();
    return buffer ?? texture;
  };
  return new Set([1, 2, 3, 4].map(resourceOf)).size;
}

/** Triples a tensor with a shader of the program's own. */
function tripled(input: tf.Tensor): tf.TensorInfo {
  const backend = tf.backend();
  const shapes = { variableNames: ["X"], outputShape: [32, 32] };
  if (backend instanceof tf.MathBackendWebGL) {
    const userCode = "void main() { setOutput(getXAtOutCoords() * 3.0); }";
    return backend.compileAndRun({ ...shapes, userCode }, [input]);
  }
  const program: WebGPUProgram = {
    ...shapes,
    shaderKey: "triple",
    dispatchLayout: { x: [0, 1] },
    dispatch: [16, 1, 1],
    workgroupSize: [64, 1, 1],
    size: true,
    getUserCode: () =>
      "fn main(index: i32) { if (index < uniforms.size) { setOutputAtIndex(index, getXByOutputIndex(index) * 3.0); } }",
  };
  return (backend as WebGPUBackend).runWebGPUProgram(program, [input], "float32");
}

async function customProgram() {
  const output = tf.engine().makeTensorFromTensorInfo(tripled(filled(2).add(1)));
  // This would take the input's buffer, if that had been freed too soon.
  filled(5).add(1);
  return (await output.data())[0];
}

export async function run(backend: string) {
  if (!(await tf.setBackend(backend))) throw new Error(`${backend} did not start`);
  const values = [await sums(), await overlappingReads(), await training(), await model(), resources()];
  const custom = await customProgram();
  await settle();
  const counts = new Set([tf.memory().numTensors]);
  for (let pass = 0; pass < 200; pass++) {
    if ((await filled(pass).add(1).relu().data())[7] !== pass + 1) throw new Error(`pass ${pass} is wrong`);
    counts.add(tf.memory().numTensors);
  }
  return { backend: tf.getBackend(), values, custom, counts: [...counts] };
}
