// A paint program's document: commands with undo and redo, a bounded history, and a preview that listens for changes.
import { EventEmitter } from "node:events";
import type { Mat } from "@techstark/opencv-js";
import { cv, live } from "../corpus/probes/opencv.mjs";

abstract class Command {
  abstract run(image: Mat): Mat;
}

class Fill extends Command {
  constructor(
    private readonly box: [number, number, number, number],
    private readonly shade: number,
  ) {
    super();
  }
  run(image: Mat) {
    const [x, y, width, height] = this.box;
    if (x + width > image.cols) throw new RangeError("outside the canvas");
    const next = new cv.Mat();
    image.copyTo(next);
    next.roi(new cv.Rect(x, y, width, height)).setTo(new cv.Scalar(this.shade));
    return next;
  }
}

class Sharpen extends Command {
  #kernel = cv.matFromArray(3, 3, cv.CV_32F, [0, -1, 0, -1, 5, -1, 0, -1, 0]);
  run(image: Mat) {
    const next = new cv.Mat();
    cv.filter2D(image, next, -1, this.#kernel);
    return next;
  }
}

class Picture {
  readonly events = new EventEmitter();
  private past: Mat[] = [];
  private future: Mat[] = [];
  constructor(public image: Mat) {}

  apply(command: Command) {
    const next = command.run(this.image);
    if (this.past.push(this.image) > 3) this.past.shift();
    this.future = [];
    this.show(next, command.constructor.name);
  }
  travel(direction: "undo" | "redo") {
    const [from, to] = direction === "undo" ? [this.past, this.future] : [this.future, this.past];
    const image = from.pop();
    if (!image) return console.log(`nothing to ${direction}`);
    to.push(this.image);
    this.show(image, direction);
  }
  private show(image: Mat, cause: string) {
    this.image = image;
    this.events.emit("change", cause);
  }
}

function main() {
  const picture = new Picture(cv.Mat.zeros(32, 32, cv.CV_8UC1));
  let preview: Mat | undefined;
  const refresh = (cause: string) => {
    preview = new cv.Mat();
    cv.resize(picture.image, preview, new cv.Size(8, 8), 0, 0, cv.INTER_AREA);
    console.log(cause, cv.mean(preview)[0].toFixed(2));
  };
  picture.events.on("change", refresh);
  const sharpen = new Sharpen();
  for (const command of [
    new Fill([0, 0, 16, 16], 80),
    sharpen,
    new Fill([30, 0, 8, 8], 9),
    new Fill([8, 8, 20, 20], 140),
    sharpen,
  ]) {
    try {
      picture.apply(command);
    } catch (error) {
      console.log("refused:", (error as Error).message);
    }
  }
  for (const step of ["undo", "undo", "undo", "undo", "redo"] as const) picture.travel(step);
  picture.events.off("change", refresh);
  picture.apply(new Fill([0, 0, 32, 32], 255));
  picture.travel("redo");
  console.log("last preview", preview?.ucharAt(0, 0));
}

main();
console.log("live", live());
