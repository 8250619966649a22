import { bridgeTransfer } from "tsarc";

/** Answers a frame with a bitmap of half its size. */
addEventListener("message", async (event) => {
  const { frame } = bridgeTransfer<{ frame: VideoFrame }>(event.data);
  await new Promise((resolve) => setTimeout(resolve));
  const bitmap = await createImageBitmap(frame, { resizeWidth: frame.displayWidth / 2 });
  postMessage(bitmap, { transfer: [bitmap] });
});
