import type { io } from "@tensorflow/tfjs";

export const classifier: io.IOHandler;
export const segmenter: io.IOHandler;
