import { defineNotes, type Handle, type MemberNote, type Notes, type TypeNote } from "../define.ts";
import { embindStandIn } from "./embind.ts";
import { has } from "./recognise.ts";
import { tie } from "./stand-ins.ts";

const VIEWS = ["data", "data8S", "data8U", "data16S", "data16U", "data32S", "data32U", "data32F", "data64F"];
const ROWS = ["ptr", "charPtr", "ucharPtr", "shortPtr", "ushortPtr", "intPtr", "floatPtr", "doublePtr"];

/** Only the name of its C++ class tells a handle from one of another library that is made with Embind. */
const CLASS_NAMES = [
  /^(Mat|Rect|Int|Char|Float|Double|String|DMatch|(Key)?Point(\d[fd])?)(Vector)+$/,
  /^(aruco|barcode|dnn|face|mcc|segmentation|ximgproc)_/,
  /^(Align|BackgroundSubtractor|Calibrate|Face(Detector|Recognizer)|Merge|QRCode|SimpleBlob|Tonemap|Tracker|Usac)/,
  /(Feature|GFTT|GraphicalCode)Detector$|^(BF|Descriptor)Matcher$/,
  /^(Algorithm|A?KAZE|BRISK|CLAHE|CascadeClassifier|Feature2D|FontFace|HOGDescriptor|MSER|ORB|SIFT|Stereo(BM|SGBM))$/,
];
const isOpenCvClass = (name: unknown): boolean =>
  name === "Mat" || (typeof name === "string" && CLASS_NAMES.some((pattern) => pattern.test(name)));

const isMat = has("$$", "matSize", "ucharPtr");

/** Uncompiled code may keep a view and drop its matrix. These make each view that it reads keep the matrix. */
const tyingViews: PropertyDescriptorMap = Object.fromEntries([
  ...VIEWS.map((name) => {
    const get = function (this: Handle): unknown {
      return tie(Reflect.get(Object.getPrototypeOf(this), name, this), this);
    };
    return [name, { get, configurable: true }];
  }),
  ...ROWS.map((name) => {
    const value = function (this: Handle, ...args: unknown[]): unknown {
      return tie(Object.getPrototypeOf(this)[name].apply(this, args), this);
    };
    return [name, { value, writable: true, configurable: true }];
  }),
]);

function bytes(value: Handle): number {
  if (value.isDeleted()) return 0;
  if (isMat(value)) return Math.max(value.rows * value.cols * value.elemSize(), 0);
  if (value.constructor.name !== "MatVector" || value.size() === 0) return 0;
  // Reading an element makes a handle, so the first stands for all.
  const first = value.get(0);
  const each = bytes(first);
  first.delete();
  return each * value.size();
}

function standIn(value: Handle): Handle {
  for (const name in isMat(value) ? tyingViews : {})
    if (name in value) Reflect.defineProperty(value, name, tyingViews[name]);
  return embindStandIn(value);
}

/** Every class is an Embind handle, and the C++ side counts what they share, so any order of frees is safe. */
const handle: TypeNote = {
  is: (value) => isOpenCvClass(value.$$?.ptrType?.registeredClass?.name),
  free: (value) => value.delete(),
  freed: (value) => value.isDeleted() || value.$$?.deleteScheduled === true,
  frees: ["delete", "deleteLater"],
  bytes,
  standIn,
  plain: true,
  unique: true,
};

const view: MemberNote = { result: "view", typedArray: true };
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
  versions: ">=4.9.0-0 <5.1.0-0",
  globals: ["cv"],
  // Both are there before the module has started.
  root: has("matFromArray", "matFromImageData"),
  classes: {
    Mat: isMat,
    // The classes themselves, many of which are not declared.
    ClassHandle: (value) =>
      typeof value === "function" && "isAliasOf" in (value.prototype ?? {}) && isOpenCvClass(value.name),
    VideoCapture: (value) => has("video", "read")(value) && Object.keys(value).length === 2,
  },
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
    ...Object.fromEntries([...VIEWS, ...ROWS].map((name) => [`Mat.${name}`, view])),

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
    "Mat.charAt": noHandle,
    "Mat.doubleAt": noHandle,
    "Mat.ucharAt": noHandle,
    "Mat.step1": noHandle,
    "Mat.total": noHandle,
    "Vector.push_back": noHandle,
    "KeyPointVector.get": noHandle,
    "DMatchVector.get": noHandle,
    "RectVector.is*": noHandle,
    "HOGDescriptor.getDescriptorSize": noHandle,
    "VideoCapture.read": noHandle,
    moments: noHandle,

    // With too much data, this throws after making its matrix, and would leak that.
    matFromArray: {
      spares: ["Mat"],
      via: (call) => {
        const { receiver: cv, args } = call;
        const Mat = cv?.Mat;
        if (!(args[3]?.length > args[0] * args[1]) || typeof Mat !== "function") return call.invoke();
        const construct = (_: unknown, given: unknown[]): object => call.own(new Mat(...given));
        Reflect.set(cv, "Mat", new Proxy(Mat, { construct }));
        try {
          return call.invoke();
        } finally {
          Reflect.set(cv, "Mat", Mat);
        }
      },
    },
    setDelayFunction: { args: ["collected"] },

    ...Object.fromEntries(absent.map((key) => [key, noHandle])),
  },
});
