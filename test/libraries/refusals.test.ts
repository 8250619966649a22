// Frees, views and casts compile. Only a use after a move does not, and such a line ends with the error's code.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compileSandbox } from "../support/compile.ts";
import { Sandbox } from "../support/sandbox.ts";

const files = {
  "canvaskit.ts": `
    import type { Canvas, CanvasKit, ImageInfo, Surface } from "canvaskit-wasm";
    declare const ck: CanvasKit, info: ImageInfo;
    export const a = (surface: Surface) => surface.getCanvas().delete();
    export const b = (surface: Surface) => surface.dispose();
    export const c = () => ck.Free(ck.Malloc(Uint8Array, 4));
    export const d = () => ck.Malloc(Uint8Array, 4).toTypedArray();
    export const e = (canvas: Canvas) => canvas.readPixels(0, 0, info, ck.Malloc(Uint8Array, 4));
    export const f = (canvas: Canvas) => canvas.readPixels(0, 0, info);
    export const g = () => ck.MakeCanvas(1, 1).getContext("2d");`,
  "quickjs.ts": `
    import { type QuickJSContext, type QuickJSHandle, Scope } from "quickjs-emscripten";
    export const a = (vm: QuickJSContext) => vm.evalCode("1").dispose();
    export const b = (vm: QuickJSContext) => vm.newPromise().dispose();
    export const c = (vm: QuickJSContext) => vm.getOwnPropertyNames(vm.global).unwrap().dispose();
    export const d = (handle: QuickJSHandle) => handle.dispose();
    export const e = () => Scope.withScope(() => 1);
    export const f = (vm: QuickJSContext, handle: QuickJSHandle) => vm.getArrayBuffer(handle).value;`,
  "mupdf.ts": `
    import * as mupdf from "mupdf";
    export const a = (page: mupdf.PDFPage) => page.getAnnotations()[0].destroy();
    export const b = (pixmap: mupdf.Pixmap) => pixmap.getPixels();
    export const c = (outline: mupdf.OutlineIterator) => outline.delete();`,
  "parquet.ts": `
    import * as parquet from "parquet-wasm/node";
    export function a(bytes: Uint8Array) {
      using table = parquet.readParquet(bytes);
    }
    export function b() {
      const builder = new parquet.WriterPropertiesBuilder();
      builder.setCreatedBy("me"); // used-after-move
      return builder.build();
    }`,
  "photon.ts": `
    import * as photon from "@silvia-odwyer/photon-node";
    declare const image: photon.PhotonImage;
    interface Filter { apply(colour: photon.Rgb): void }
    class Base { apply(colour: photon.Rgb) {} }
    class Tint { apply(colour: photon.Rgb) { photon.monochrome_tint(image, colour); } }
    class Derived extends Base {
      override apply(colour: photon.Rgb) { photon.monochrome_tint(image, colour); }
    }
    export const a = (): Filter => new Tint();
    export const b = (all: photon.Rgb[]) => all.forEach((each) => photon.monochrome_tint(image, each));
    export const c = (later: Promise<photon.Rgb>) => later.then((colour) => photon.monochrome_tint(image, colour));
    export async function again(later: Promise<photon.Rgb>) {
      await later.then((colour) => photon.monochrome_tint(image, colour));
      return (await later).get_red();
    }
    export const kept = (job: { later: Promise<photon.Rgb> }) =>
      job.later.then((colour) => photon.monochrome_tint(image, colour));
    export function stored(colour: photon.Rgb, history: photon.Rgb[]) {
      history.push(colour);
      photon.monochrome_tint(image, colour);
    }
    export function d(colour: photon.Rgb) {
      const alias = colour;
      photon.monochrome_tint(image, alias); // used-after-move
      return colour.get_red();
    }`,
  "loose.ts": `
    import * as tf from "@tensorflow/tfjs";
    export const loose: any = tf;`,
  "untyped.ts": `
    import * as tf from "@tensorflow/tfjs";
    import cv from "@techstark/opencv-js";
    import { bridge, bridgeTransfer } from "tsarc";
    import { loose } from "./loose.ts";
    export const a = () => void new (cv as any).Mat();
    export const b = () => (tf as any).ones([1]).print();
    export const c = () => void (tf as any).layers.dense({ units: 1 });
    export const d = () => void (<any>cv)["Mat"].zeros(1, 1, 0);
    export const e = () => void new (cv.Mat as any)(1, 1);
    export const f = () => void (tf.ones as any)([1]);
    export const g = () => void (tf as unknown as any).loadLayersModel("model.json");
    const { Mat, Size } = cv as any;
    export const h = () => void new Mat();
    export const i = () => void loose.zeros([1]);
    let later: any;
    later = cv;
    export const j = () => void later.matFromArray(1, 1, 0, [1]);
    export const k = () => void new (cv as any).Undeclared();
    export const l = (): tf.Tensor => (tf as any).ones([1]);
    export const m = () => [(cv as any).CV_8U, (cv as any).undeclared(1), (tf as any).getBackend(), new Size(1, 1)];
    export const n = () => bridgeTransfer<cv.Mat>(new (cv as any).Undeclared());
    export const o = () => bridge(new (cv as any).Mat()).delete();
    export const p = (other: any) => new other.Mat();
    export function q() {
      const made = new (cv as any).Undeclared();
      made.delete();
      const declared = new (cv as any).Mat();
      declared.delete();
    }`,
  "media.ts": `
    import { bridgeTransfer } from "tsarc";
    export const a = (frame: VideoFrame) => frame.close();
    export const b = (event: MessageEvent<VideoFrame>) => event.data.timestamp;
    export const c = ({ data }: MessageEvent<{ frame: VideoFrame }>) => data.frame.timestamp;
    export const d = (event: MessageEvent): VideoFrame => event.data;
    export const e = (event: MessageEvent<VideoFrame>) => bridgeTransfer(event.data);
    export const f = (event: MessageEvent<{ text: string }>, other: MessageEvent) => [event.data, other.data];
    export const g = (frames: ReadableStream<VideoFrame>) => frames.tee();
    export const h = (bytes: ReadableStream<Uint8Array>) => bytes.tee();`,
};
const sandbox = new Sandbox({
  ...files,
  "no-frames.ts": `
    export async function run(worker: Worker, buffer: ArrayBuffer, context: CanvasRenderingContext2D, response: Response) {
      worker.postMessage({ buffer }, { transfer: [buffer] });
      context.drawImage(new Image(), 0, 0);
      for await (const chunk of response.body!.pipeThrough(new TextDecoderStream())) worker.postMessage(chunk, [buffer]);
    }`,
});
const diagnostics = compileSandbox(sandbox);

test("messages, canvases and streams that carry no frames are left as they are", () => {
  expect(diagnostics.get("no-frames.ts")).toEqual([]);
  expect(readFileSync(sandbox.path("no-frames.js"), "utf8")).not.toContain("tsarc");
});

test.for(Object.keys(files))("%s", (name) => {
  const marked = files[name].split("\n").flatMap((text, index) => {
    const code = /\/\/ ([\w-]+)$/.exec(text)?.[1];
    return code === undefined ? [] : [[index + 1, code]];
  });
  expect(diagnostics.get(name).map(({ line, code }) => [line, code])).toEqual(marked);
});
