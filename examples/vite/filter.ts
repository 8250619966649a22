// The filter. It makes four matrices for each frame, and frees none.
import type { CV } from "@techstark/opencv-js";

export function drawEdges(cv: CV, frame: ImageData, canvas: HTMLCanvasElement): void {
  const gray = new cv.Mat();
  cv.cvtColor(cv.matFromImageData(frame), gray, cv.COLOR_RGBA2GRAY);
  const smooth = new cv.Mat();
  cv.GaussianBlur(gray, smooth, new cv.Size(5, 5), 0);
  const edges = new cv.Mat();
  cv.Canny(smooth, edges, 30, 90);
  cv.imshow(canvas, edges);
}
