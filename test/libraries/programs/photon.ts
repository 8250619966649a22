import { run, staysFlat } from "./cases.ts";
import type { PhotonImage, Rgb } from "@silvia-odwyer/photon-node";
import { live, photon } from "../../corpus/probes/photon.mjs";

const grey = (level: number, side = 2): PhotonImage =>
  new photon.PhotonImage(new Uint8Array(side * side * 4).fill(level), side, side);
const corner = (image: PhotonImage): string => image.get_raw_pixels().subarray(0, 4).join();

function coloursAreMoved() {
  const image = grey(100);
  const dark = new photon.Rgb(0, 0, 60);
  console.log(dark.get_blue());
  photon.duotone(image, dark, new photon.Rgb(250, 250, 0));
  console.log(corner(image), corner(photon.padding_left(image, 1, new photon.Rgba(1, 2, 3, 4))));
}

function movedThroughAParameter() {
  const tint = (image: PhotonImage, colour: Rgb) => photon.mix_with_colour(image, colour, 0.5);
  const image = grey(0);
  for (const red of [100, 200]) tint(image, new photon.Rgb(red, 0, 0));
  console.log(corner(image));
}

function movedOnOnePathOnly() {
  for (const use of [true, false]) {
    const image = grey(10);
    const colour = new photon.Rgb(90, 90, 90);
    if (use) photon.monochrome_tint(image, colour);
    console.log(corner(image));
  }
}

function imageIsMoved() {
  const image = grey(50);
  photon.selective_greyscale(image, new photon.Rgb(1, 2, 3));
  console.log(live());
}

function sharedValueIsMovedAndNotFreedAgain() {
  const palette = [new photon.Rgb(9, 8, 7)];
  const image = grey(0);
  const first = () => palette[0];
  photon.mix_with_colour(image, first(), 1);
  console.log(image.get_raw_pixels()[0]);
}

function pixelsAreACopy() {
  const pixels = () => grey(33).get_raw_pixels();
  const kept = pixels();
  grey(44);
  console.log(kept.join());
}

function thumbnails() {
  staysFlat(live, (index) => {
    const framed = photon.padding_uniform(grey(index % 256, 8), 1, new photon.Rgba(0, 0, 0, 255));
    photon.mix_with_colour(photon.crop(framed, 0, 0, 4, 4), new photon.Rgb(1, 2, 3), 0.5);
  });
}

const cases = [
  coloursAreMoved,
  movedThroughAParameter,
  movedOnOnePathOnly,
  imageIsMoved,
  sharedValueIsMovedAndNotFreedAgain,
  pixelsAreACopy,
  thumbnails,
];
for (const each of cases) await run(live, each.name, each);
