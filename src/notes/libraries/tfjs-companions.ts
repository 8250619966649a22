// The packages that are built on TensorFlow.js. They extend its notes, so their results are owned too.
import { defineNotes, type Handle, type MemberNote, type Notes, type TypeNote } from "../define.ts";
import { each } from "../standard/collections.ts";
import { either, has } from "./recognise.ts";

const untilSettled: MemberNote = { receiver: "untilSettled", rest: "untilSettled" };

/** With the same path, several models share one session, which the last of them frees. */
const savedModel: TypeNote = {
  is: has("jsid", "sessionId", "outputNodeNames"),
  free: (model) => model.dispose(),
  freed: (model) => model.disposed,
  frees: ["dispose"],
};

export const tfjsNode: Notes = defineNotes({
  package: "@tensorflow/tfjs",
  also: ["@tensorflow/tfjs-node", "@tensorflow/tfjs-node-gpu", "@tensorflow/tfjs-backend-wasm"],
  classes: { SummaryFileWriter: has("histogram", "scalar", "flush") },
  types: { TFSavedModel: savedModel },
  members: { encodeJpeg: untilSettled, encodePng: untilSettled },
});

/** The tensor inside a mask or a depth map. A map that holds an image has none, and makes a new tensor when asked. */
function tensorIn(map: Handle): Handle {
  return map.getUnderlyingType() === "tensor" ? (map.mask ?? map.depthTensor) : undefined;
}

const imageMap: TypeNote = {
  is: has("getUnderlyingType", "toTensor", "toImageData"),
  free: (map) => tensorIn(map)?.dispose(),
  freed: (map) => tensorIn(map)?.isDisposed !== false,
  bytes: (map) => 4 * (tensorIn(map)?.size ?? 0),
  plain: true,
};

const givesTensor: MemberNote = {
  receiver: "untilSettled",
  via: (call) => {
    call.depend(tensorIn(call.receiver), call.receiver);
    return call.invoke();
  },
};

const MODELS = {
  MobileNet: has("infer", "classify"),
  UniversalSentenceEncoder: has("embed", "loadModel"),
  ObjectDetection: has("detect", "buildDetectedObjects"),
  BlazeFaceModel: has("estimateFaces", "getBoundingBoxes"),
  SemanticSegmentation: has("segment", "predict", "dispose"),
  PoseDetector: has("estimatePoses", "reset"),
  HandDetector: has("estimateHands", "reset"),
  FaceDetector: has("estimateFaces", "reset"),
  FaceLandmarksDetector: has("estimateFaces", "reset"),
  BodySegmenter: has("segmentPeople", "reset"),
  DepthEstimator: has("estimateDepth", "reset"),
};

const PACKAGES =
  "mobilenet knn-classifier universal-sentence-encoder coco-ssd blazeface deeplab pose-detection hand-pose-detection face-detection face-landmarks-detection body-segmentation depth-estimation";

export const tfjsModels: Notes = defineNotes({
  package: "@tensorflow/tfjs",
  also: PACKAGES.split(" ").map((name) => `@tensorflow-models/${name}`),
  root: either(has("KNNClassifier", "create"), has("createSegmenter", "toBinaryMask")),
  classes: MODELS,
  types: {
    Mask: imageMap,
    DepthMap: imageMap,
    KNNClassifier: {
      is: has("classDatasetMatrices", "predictClass"),
      free: (classifier) => classifier.dispose(),
      frees: ["dispose"],
    },
  },
  members: {
    ...each(Object.keys(MODELS).join(" "), "*", untilSettled),
    ...each("BlazeFaceModel SemanticSegmentation", "constructor", { rest: "keptByResult" }),
    ...each("Mask DepthMap", "toImageData toCanvasImageSource", untilSettled),
    ...each("Mask DepthMap", "toTensor", givesTensor),
    ...each("", "toBinaryMask toColoredMask drawBokehEffect blurBodyPart drawMask drawPixelatedMask", untilSettled),
    toSegmentationImage: untilSettled,
    "KNNClassifier.predictClass": untilSettled,
    // The classifier frees a class's matrix whenever it gets another example of that class.
    "KNNClassifier.getClassifierDataset": { result: "dependent" },
    "KNNClassifier.setClassifierDataset": {
      args: ["freedByReceiver"],
      // The matrices may be another classifier's, which must then last as long.
      holds: "dataset",
    },
  },
});
