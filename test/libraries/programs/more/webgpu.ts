import assert from "node:assert/strict";
import * as probe from "./gpu-probe.mjs";
import { run } from "../cases.ts";
import { countStaysFlat, nextTask, runAll } from "./cases.ts";

const { device, live } = probe;
const [MAP_READ, COPY_SRC, COPY_DST, VERTEX, STORAGE] = [1, 4, 8, 32, 128];
const RENDER_ATTACHMENT = 16;
const format = "rgba8unorm";

const buffer = (usage = COPY_SRC | COPY_DST | STORAGE | VERTEX) => device.createBuffer({ size: 16, usage });
const texture = () => device.createTexture({ size: [4, 4], format, usage: RENDER_ATTACHMENT });

/** Commands that use a destroyed resource fail at this point, with no exception. */
async function submit(commands: GPUCommandBuffer) {
  await nextTask();
  device.pushErrorScope("validation");
  device.queue.submit([commands]);
  assert.equal((await device.popErrorScope())?.message, undefined);
}

function record(body: (encoder: GPUCommandEncoder) => void): GPUCommandBuffer {
  const encoder = device.createCommandEncoder();
  body(encoder);
  return encoder.finish();
}

async function commandsKeepTheirBuffers() {
  await submit(record((encoder) => encoder.copyBufferToBuffer(buffer(), 0, buffer(), 0, 16)));
}

async function bindGroupKeepsWhatItsDescriptorNamed() {
  const code = "@group(0) @binding(0) var<storage, read_write> n: u32; @compute @workgroup_size(1) fn main() { n++; }";
  const pipeline = device.createComputePipeline({
    layout: "auto",
    compute: { module: device.createShaderModule({ code }) },
  });
  function groups() {
    const resource = { buffer: buffer() };
    const descriptor = { layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource }] };
    const first = device.createBindGroup(descriptor);
    resource.buffer = buffer();
    return [first, device.createBindGroup(descriptor)];
  }
  const commands = record((encoder) => {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    for (const group of groups()) {
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(1);
    }
    pass.end();
  });
  assert.equal(live(), 2);
  await submit(commands);
}

async function passKeepsItsViewsAndBundles() {
  function bundle() {
    const encoder = device.createRenderBundleEncoder({ colorFormats: [format] });
    encoder.setVertexBuffer(0, buffer());
    return encoder.finish();
  }
  const commands = record((encoder) => {
    const view = texture().createView();
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] });
    pass.executeBundles([bundle()]);
    pass.end();
  });
  assert.equal(live(), 2);
  await submit(commands);
}

async function mappingKeepsItsBuffer() {
  await buffer(MAP_READ | COPY_DST).mapAsync(MAP_READ);
  async function read() {
    const mapped = buffer(MAP_READ | COPY_DST);
    await mapped.mapAsync(MAP_READ);
    return new Uint32Array(mapped.getMappedRange());
  }
  const words = await read();
  await nextTask();
  assert.equal(words.length, 4);
}

async function unmappedBufferGoes() {
  const staging = buffer(MAP_READ | COPY_DST);
  await staging.mapAsync(MAP_READ);
  assert.equal(staging.getMappedRange().byteLength, 16);
  staging.unmap();
}

async function freesLeftIn() {
  const [source, target] = [buffer(), texture()];
  await submit(record((encoder) => encoder.clearBuffer(source)));
  source.destroy();
  target.destroy();
  assert.equal(live(), 0);
}

async function frames() {
  device.pushErrorScope("validation");
  countStaysFlat(live, () => {
    const source = buffer();
    device.queue.writeBuffer(source, 0, new Uint32Array(4));
    device.queue.submit([record((encoder) => encoder.copyBufferToBuffer(source, 0, buffer(), 0, 16))]);
  });
  assert.equal(await device.popErrorScope(), null);
}

await runAll(live, [
  commandsKeepTheirBuffers,
  bindGroupKeepsWhatItsDescriptorNamed,
  passKeepsItsViewsAndBundles,
  unmappedBufferGoes,
  freesLeftIn,
  frames,
]);
await run(live, "a buffer that stays mapped is left to the browser", mappingKeepsItsBuffer, 2);
// Dawn would keep the process alive.
process.exit();
