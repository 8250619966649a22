// Notes every frame and bitmap that a thread is given, and holds them, so that the collector cannot hide a leak.
const seen = new Set();
const isOpen = (value) =>
  value instanceof ImageBitmap ? value.width > 0 : value.format !== null || value.codedWidth > 0;

function note(value) {
  if (value instanceof VideoFrame || value instanceof AudioData || value instanceof ImageBitmap) seen.add(value);
  else if (value instanceof Promise) value.then(note, () => {});
  else if (value?.constructor === Object) Object.values(value).forEach(note);
  return value;
}

const { VideoFrame, AudioData } = globalThis;
for (const name of ["VideoFrame", "AudioData"]) {
  globalThis[name] = new Proxy(globalThis[name], { construct: (Class, args) => note(new Class(...args)) });
}
for (const name of ["VideoDecoder", "AudioDecoder"]) {
  globalThis[name] = new Proxy(globalThis[name], {
    construct: (Class, [{ output, error }]) => new Class({ error, output: (value) => output(note(value)) }),
  });
}
for (const [owner, name] of [
  [globalThis, "createImageBitmap"],
  [globalThis, "structuredClone"],
  [VideoFrame.prototype, "clone"],
  [OffscreenCanvas.prototype, "transferToImageBitmap"],
  [ImageDecoder.prototype, "decode"],
  [ReadableStreamDefaultReader.prototype, "read"],
]) {
  owner[name] = new Proxy(owner[name], { apply: (fn, self, args) => note(fn.apply(self, args)) });
}
const data = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "data");
Object.defineProperty(MessageEvent.prototype, "data", {
  get() {
    return note(data.get.call(this));
  },
});

globalThis.filmed = () => {
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("2d");
  context.fillStyle = "lime";
  setInterval(() => context.fillRect(0, 0, 9, 9), 10);
  return canvas.captureStream();
};

/** A stream that the browser fills, as it does for a camera. */
globalThis.camera = () => {
  const [track] = filmed().getVideoTracks();
  const reader = new MediaStreamTrackProcessor({ track }).readable.getReader();
  const pull = async (controller) => controller.enqueue(note((await reader.read()).value));
  return new ReadableStream({ pull }, { highWaterMark: 0 });
};

globalThis.census = async () => {
  await new Promise((resolve) => setTimeout(resolve));
  return { made: seen.size, open: [...seen].filter(isOpen).length };
};
