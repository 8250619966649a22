// Measures all WebAssembly memory. Import it before the library.
const memories = new Set();

const { instantiate, Memory } = WebAssembly;
WebAssembly.instantiate = async (...args) => {
  const result = await instantiate(...args);
  for (const value of Object.values((result.instance ?? result).exports)) {
    if (value instanceof Memory) memories.add(value);
  }
  return result;
};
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
