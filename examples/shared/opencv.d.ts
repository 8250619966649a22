import type { CV } from "@techstark/opencv-js";

export const cv: CV;

/** How many of OpenCV's objects have been made and not yet deleted. */
export function liveHandles(): number;
