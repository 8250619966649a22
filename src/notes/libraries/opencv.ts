import { defineNotes, type MemberNote, type Notes, type TypeNote } from "../define.ts";

/** Every class is an Embind handle, and the C++ side counts what they share, so any order of frees is safe. */
const handle: TypeNote = {
  is: (value) => value.$$ !== undefined && typeof value.isAliasOf === "function",
  free: (value) => value.delete(),
  freed: (value) => value.isDeleted(),
  frees: ["delete", "deleteLater"],
  plain: true,
};

const view: MemberNote = { result: "view" };
const noHandle: MemberNote = { resultType: null };
const mat: MemberNote = { result: "owned", resultType: "Mat" };
const object: MemberNote = { result: "owned", resultType: "EmscriptenEmbindInstance" };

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

    // Declared as `any`.
    "EmscriptenEmbindInstance.clone": object,
    "RectVector.clone": object,
    "BFMatcher.create": object,
    "HOGDescriptor.svmDetector": object,
    "HOGDescriptor.getDaimlerPeopleDetector": object,
    "HOGDescriptor.getDefaultPeopleDetector": object,
    estimateAffine2D: mat,
    estimateAffinePartial2D: mat,
    createCLAHE: object,
    "readNet*": object,
  },
});
