import assert from "node:assert/strict";
import * as tf from "@tensorflow/tfjs";
import * as segmentation from "@tensorflow-models/body-segmentation";
import * as knn from "@tensorflow-models/knn-classifier";
import * as mobilenet from "@tensorflow-models/mobilenet";
import { live } from "../../../corpus/probes/tfjs.mjs";
import { countStaysFlat, nextTask, runAll } from "./cases.ts";
import * as tiny from "./tiny-models.mjs";

const net = await mobilenet.load({ version: 1, alpha: 1, modelUrl: tiny.classifier, inputRange: [0, 255] });
const segmenter = await segmentation.createSegmenter(segmentation.SupportedModels.MediaPipeSelfieSegmentation, {
  runtime: "tfjs",
  modelUrl: tiny.segmenter,
});
const image = (level: number, side = 224) => tf.fill<tf.Rank.R3>([side, side, 3], level);

function trained() {
  const classifier = knn.create();
  classifier.addExample(tf.tensor1d([1, 0]), "across");
  classifier.addExample(tf.tensor1d([0, 1]), "up");
  return classifier;
}

async function resultsAreOwned() {
  const before = live();
  assert.equal(net.infer(image(7)).max().arraySync(), 7);
  assert.equal((await net.classify(image(1), 2)).length, 2);
  assert.equal(live(), before);
}

async function tensorKeepsItsMask() {
  const maskOf = async (level: number) => (await segmenter.segmentPeople(image(level, 8)))[0].mask.toTensor();
  const mask = await maskOf(255);
  await nextTask();
  assert.deepEqual([mask.shape, mask.max().arraySync()], [[8, 8, 4], 1]);
  await segmenter.segmentPeople(image(1, 8));
}

async function datasetKeepsItsClassifier() {
  const copy = knn.create();
  copy.setClassifierDataset(trained().getClassifierDataset());
  await nextTask();
  assert.equal((await copy.predictClass(tf.tensor1d([1, 9]), 1)).label, "up");
}

async function freesLeftIn() {
  const classifier = trained();
  const logits = net.infer(image(1));
  (await (await segmenter.segmentPeople(image(1, 8)))[0].mask.toTensor()).dispose();
  logits.dispose();
  classifier.dispose();
}

function examples() {
  countStaysFlat(live, (index) => knn.create().addExample(tf.tensor1d([index, 1]), "a"));
}

await runAll(live, [resultsAreOwned, tensorKeepsItsMask, datasetKeepsItsClassifier, freesLeftIn, examples]);
