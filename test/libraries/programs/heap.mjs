// Measures all WebAssembly memory. Import it before the library.
const memories = new Set();

const { instantiate, Instance, Memory } = WebAssembly;

function watch(instance) {
  for (const value of Object.values(instance.exports)) if (value instanceof Memory) memories.add(value);
  return instance;
}

WebAssembly.instantiate = async (...args) => {
  const result = await instantiate(...args);
  watch(result.instance ?? result);
  return result;
};
WebAssembly.Instance = new Proxy(Instance, { construct: (target, args) => watch(new target(...args)) });
WebAssembly.Memory = new Proxy(Memory, {
  construct(target, args) {
    const memory = new target(...args);
    memories.add(memory);
    return memory;
  },
});

export function heapBytes() {
  if (memories.size === 0) throw new Error("no WebAssembly memory was seen");
  return [...memories].reduce((sum, memory) => sum + memory.buffer.byteLength, 0);
}
