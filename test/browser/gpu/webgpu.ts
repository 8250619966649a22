// Doubles numbers on the GPU, with new buffers for each pass.
const code = `@group(0) @binding(0) var<storage, read_write> numbers: array<u32>;
  @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) at: u32) { numbers[at] *= 2; }`;
const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [1, 4, 8, 128];

// oxlint-disable-next-line typescript/no-explicit-any -- Half of the program is untyped.
function commands(device: any, pipeline: any, input: number[], output: unknown) {
  const buffer = device.createBuffer({ size: 8, usage: STORAGE | COPY_SRC | COPY_DST });
  device.queue.writeBuffer(buffer, 0, new Uint32Array(input));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  const entries = [{ binding: 0, resource: { buffer } }];
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(1);
  pass.end();
  encoder.copyBufferToBuffer(buffer, 0, output, 0, 8);
  return encoder.finish();
}

export async function run() {
  const device = await (await navigator.gpu.requestAdapter())!.requestDevice();
  const pipeline = device.createComputePipeline({
    layout: "auto",
    compute: { module: device.createShaderModule({ code }) },
  });
  const results = [];
  for (let pass = 1; pass <= 3; pass++) {
    const output = device.createBuffer({ size: 8, usage: MAP_READ | COPY_DST });
    device.queue.submit([commands(device, pipeline, [pass, 10 * pass], output)]);
    await output.mapAsync(MAP_READ);
    results.push(new Uint32Array(output.getMappedRange()).join());
    output.unmap();
  }
  return results;
}
