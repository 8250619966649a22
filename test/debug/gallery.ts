// The program behind docs/report.png. It has one leak and one cycle, on purpose.
import type { Mat } from "@techstark/opencv-js";
import { bridgeRetained, Managed } from "tsarc";
import { cv } from "../corpus/probes/opencv.mjs";

class Thumbnail extends Managed {
  album?: Album;
  pixels: Mat = new cv.Mat();

  constructor(photo: Mat) {
    super();
    cv.resize(photo, this.pixels, new cv.Size(32, 32));
  }
}

class Album extends Managed {
  thumbnails: Thumbnail[] = [];
}

class Upload extends Managed {
  cover?: Thumbnail;
}

const recent = new Map<number, Mat>();

function develop(seed: number): Mat {
  const raw = new cv.Mat(256, 256, cv.CV_8U, new cv.Scalar(seed));
  const photo = new cv.Mat();
  cv.GaussianBlur(raw, photo, new cv.Size(5, 5), 0);
  return photo;
}

function importAlbum(size: number): void {
  const album = new Album();
  for (let index = 0; index < size; index++) {
    const photo = develop(index);
    recent.set(index % 12, photo);
    const thumbnail = new Thumbnail(photo);
    thumbnail.album = album;
    album.thumbnails.push(thumbnail);
  }
  const upload = new Upload();
  upload.cover = new Thumbnail(develop(size));
  bridgeRetained(upload);
}

for (const size of [20, 45, 30, 70, 25, 55, 40, 60]) {
  importAlbum(size);
  await new Promise((resolve) => setTimeout(resolve, 5));
}
