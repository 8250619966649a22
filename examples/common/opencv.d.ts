import type { CV } from "@techstark/opencv-js";

export const cv: CV;

/** How many of OpenCV's objects have been made and not yet deleted. */
export function liveHandles(): number;

/** The size of OpenCV's WebAssembly memory. It never shrinks, so it is at least the peak. */
export function heapMegabytes(): number;
