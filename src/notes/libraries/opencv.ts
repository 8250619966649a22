import { defineNotes, type MemberNote, type Notes, type TypeNote } from "../define.ts";

/** Every class is an Embind handle, and the C++ side counts what they share, so any order of frees is safe. */
const handle: TypeNote = {
  is: (value) => value.$$ !== undefined && typeof value.isAliasOf === "function",
  free: (value) => value.delete(),
  freed: (value) => value.isDeleted(),
  frees: ["delete", "deleteLater"],
  plain: true,
  unique: true,
};

const view: MemberNote = { result: "view" };
const noHandle: MemberNote = { resultType: null };
const mat: MemberNote = { result: "owned", resultType: "Mat" };
const object: MemberNote = { result: "owned", resultType: "EmscriptenEmbindInstance" };

/** Declared, but not in the package's build. Calling one throws, as it does with no compiler. */
const absent = [
  "Affine3.constructor",
  "Algorithm.read",
  "Algorithm.write",
  "CascadeClassifier.getMaskGenerator",
  "CascadeClassifier.getOldCascade",
  "CascadeClassifier.read",
  "CascadeClassifier.setMaskGenerator",
  "HOGDescriptor.groupRectangles",
  "HOGDescriptor.read",
  "HOGDescriptor.write",
  "Mat.begin",
  "Mat.end",
  "Mat.forEach",
  "Mat.getUMat",
  "Mat.push_back",
  "PCA.constructor",
  "RectVector.put",
  "Vec3d.get",
  "Vector.put",
  "imagesFromBlob",
  "testAsyncArray",
];

export const opencv: Notes = defineNotes({
  package: "@techstark/opencv-js",
  versions: "~4.12.0-release.1",
  types: {
    EmscriptenEmbindInstance: handle,
    // These are handles too, though their declarations lack the base class.
    RectVector: handle,
    HOGDescriptor: handle,
    QRCodeDetector: handle,
    QRCodeDetectorAruco: handle,
    QRCodeDetectorAruco_Params: handle,
    Tracker: handle,
  },
  // Embind makes a new handle on each read of a field that is an object.
  defaults: { read: { result: "owned" } },
  members: {
    "Mat.data": view,
    "Mat.data8S": view,
    "Mat.data8U": view,
    "Mat.data16S": view,
    "Mat.data16U": view,
    "Mat.data32S": view,
    "Mat.data32U": view,
    "Mat.data32F": view,
    "Mat.data64F": view,
    "Mat.ptr": view,
    "Mat.charPtr": view,
    "Mat.ucharPtr": view,
    "Mat.shortPtr": view,
    "Mat.ushortPtr": view,
    "Mat.intPtr": view,
    "Mat.floatPtr": view,
    "Mat.doublePtr": view,

    // Declared as giving a `Mat`; they give nothing, or a number.
    "Mat.setTo": noHandle,
    "Mat.copyTo": noHandle,
    "Mat.convertTo": noHandle,
    "Mat.dot": noHandle,

    // Declared as `any`, and handles.
    "EmscriptenEmbindInstance.clone": object,
    "RectVector.clone": object,
    "BFMatcher.create": object,
    "HOGDescriptor.svmDetector": object,
    "HOGDescriptor.getDaimlerPeopleDetector": object,
    "HOGDescriptor.getDefaultPeopleDetector": object,
    estimateAffine2D: mat,
    estimateAffinePartial2D: mat,
    "DescriptorMatcher.clone": object,
    "readNet*": object,

    // Declared as `any`, and plain data or nothing.
    "Mat.elemSize*": noHandle,
    "Mat.step1": noHandle,
    "Mat.total": noHandle,
    "Vector.push_back": noHandle,
    "KeyPointVector.get": noHandle,
    "DMatchVector.get": noHandle,
    "RectVector.is*": noHandle,
    "HOGDescriptor.getDescriptorSize": noHandle,
    "VideoCapture.read": noHandle,
    moments: noHandle,

    // With too much data it would throw the same error after making its matrix, and lose that.
    matFromArray: {
      via: (call) => {
        const [rows, columns, type, data] = call.args;
        const channels = (type >> 3) + 1;
        if (data.length > rows * columns * channels) throw new RangeError("offset is out of bounds");
        return call.invoke();
      },
    },
    flushPendingDeletes: { refuse: "Remove it: handles are freed when their last owner lets go." },
    setDelayFunction: { refuse: "Remove it: handles are freed when their last owner lets go." },

    ...Object.fromEntries(absent.map((key) => [key, noHandle])),
  },
});
