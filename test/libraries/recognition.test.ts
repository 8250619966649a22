// The run-time words of the notes, tried on the real libraries with no compiler: tests, sizes and stand-ins.
import { createRequire } from "node:module";
import { inspect } from "node:util";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { builtinNotes } from "../../dist/notes/builtin.js";

const require = createRequire(import.meta.url);
// The minified bundle, in which no class has its own name.
const tf = require("@tensorflow/tfjs/dist/tf.es2017.min.js");
tf.enableProdMode();
await tf.setBackend("cpu");
const cv = require("@techstark/opencv-js");
await new Promise((resolve) => (cv.onRuntimeInitialized = resolve));
const ck = await require("canvaskit-wasm")();
const manifold = await (await import("manifold-3d")).default();
manifold.setup();
const qjs = require("quickjs-emscripten");
const engine = await qjs.getQuickJS();
const sitter = await import("web-tree-sitter");
await sitter.Parser.init();
const json = await sitter.Language.load(require.resolve("tree-sitter-json/tree-sitter-json.wasm"));
const mupdf = await import("mupdf");
const jax = await import("@jax-js/jax");
const photon = require("@silvia-odwyer/photon-node");
const parquet = require("parquet-wasm/node");

const notesOf = (name) => builtinNotes.find((notes) => notes.package === name)!;
const typeOf = (name, value) => Object.entries(notesOf(name).types!).find(([, type]) => type.is(value)) ?? [];
const ownersOf = ({ classes = {}, types = {} }, value) => [
  ...Object.keys(classes).filter((name) => classes[name](value)),
  ...Object.keys(types).filter((name) => types[name].is(value)),
];

const dense = () => tf.layers.dense({ units: 2, inputShape: [3] });
const graphModel = () => {
  const node = [{ name: "w", op: "Const", attr: { dtype: { type: 1 }, value: { tensor: { dtype: 1 } } } }];
  const weightSpecs = [{ name: "w", shape: [2], dtype: "float32" }];
  const artifacts = { modelTopology: { node, versions: {} }, weightSpecs, weightData: new ArrayBuffer(8) };
  return tf.loadGraphModelSync(tf.io.fromMemorySync(artifacts));
};
const vm = engine.newContext();
const asyncEngine = await qjs.newQuickJSAsyncWASMModule();
const parser = new sitter.Parser().setLanguage(json);
const tree = parser.parse("[1]")!;
const pdf = new mupdf.PDFDocument();
pdf.insertPage(-1, pdf.addPage([0, 0, 9, 9], 0, {}, ""));
const page = pdf.loadPage(0);
const pixmap = () => new mupdf.Pixmap(mupdf.ColorSpace.DeviceRGB, [0, 0, 4, 4], true);
const recorder = new ck.PictureRecorder();
recorder.beginRecording([0, 0, 1, 1]);
const table = parquet.Table.fromIPCStream(
  require("node:fs").readFileSync(new URL("programs/two-batches.arrows", import.meta.url)),
);
const model = tf.sequential({ layers: [dense()] });
const dataset = tf.data.array([1]);

/** For each library: its root, a value of each type, and a value for each other owner that its notes name. */
const libraries = {
  "@techstark/opencv-js": {
    root: cv,
    types: [["EmscriptenEmbindInstance", new cv.Mat(), new cv.MatVector(), new cv.ORB()]],
    owners: { Mat: new cv.Mat() },
  },
  "@tensorflow/tfjs": {
    root: tf,
    types: [
      ["Tensor", tf.scalar(1)],
      ["Variable", tf.variable(tf.scalar(1))],
      ["Optimizer", tf.train.adam()],
      ["Layer", dense(), model],
      ["LayerVariable", model.weights[0]],
      ["SymbolicTensor", tf.input({ shape: [1] })],
      ["GraphModel", graphModel()],
      ["GPUData", { tensorRef: tf.scalar(1), buffer: {} }],
      ["Dataset", dataset],
      ["LazyIterator", await dataset.iterator()],
    ],
    owners: {
      Engine: tf.engine(),
      EngineState: tf.engine().state,
      MathBackendCPU: tf.backend(),
      MathBackendWebGL: tf.MathBackendWebGL.prototype,
      Serializable: tf.initializers.ones(),
      TensorBuffer: tf.buffer([1]),
      Sequential: model,
      LayersModel: model,
      Container: model,
      RNN: tf.layers.lstm({ units: 1 }),
      Node: model.inboundNodes[0],
      BaseCallback: tf.callbacks.earlyStopping(),
      CallbackList: new tf.CallbackList(),
      CustomCallback: new tf.CustomCallback({}),
      CSVDataset: tf.data.csv("file:///none.csv"),
      GradConfig: tf.getGradient("Add"),
      layers: tf.layers,
    },
    // These need a microphone, a camera or a running tape, or are only declared.
    unseen: ["MicrophoneIterator", "WebcamIterator", "TapeNode", "SerializableConstructor"],
  },
  "canvaskit-wasm": {
    root: ck,
    types: [
      ["Surface", ck.MakeSurface(2, 2)],
      ["Canvas", ck.MakeSurface(2, 2).getCanvas()],
      ["EmbindObject", new ck.Paint(), new ck.Path(), ck.Shader.MakeColor(ck.RED, ck.ColorSpace.SRGB)],
      ["MallocObj", ck.Malloc(Uint8Array, 4)],
      ["EmulatedCanvas2D", ck.MakeCanvas(1, 1)],
    ],
    owners: {
      CanvasKit: ck,
      ColorSpaceEnumValues: ck.ColorSpace,
      Image: ck.MakeSurface(2, 2).makeImageSnapshot(),
      ImageFilterFactory: ck.ImageFilter,
      ImageFilter: ck.ImageFilter.MakeOffset(1, 1, null),
      ContourMeasure: new ck.ContourMeasureIter(ck.Path.MakeFromSVGString("M0 0L1 1"), false, 1).next(),
      Font: new ck.Font(),
      Typeface: Object.create(ck.Typeface.prototype),
      Vertices: ck.MakeVertices(ck.VertexMode.Triangles, [0, 0, 1, 0, 0, 1]),
      Paint: new ck.Paint(),
      ParagraphBuilder: ck.ParagraphBuilder.MakeFromFontProvider(
        new ck.ParagraphStyle({ textStyle: {} }),
        ck.TypefaceFontProvider.Make(),
      ),
      PathBuilder: new ck.PathBuilder(),
      PictureRecorder: recorder,
      RuntimeEffect: ck.RuntimeEffect.Make("half4 main(float2 p) { return half4(1); }"),
      RuntimeEffectFactory: ck.RuntimeEffect,
      ShaderFactory: ck.Shader,
      SkPicture: recorder.finishRecordingAsPicture(),
    },
    // Not in the default build.
    unseen: ["WebGPUCanvasContext", "SlottableTextProperty", "SkottieAnimation"],
  },
  "manifold-3d": {
    root: manifold,
    types: [
      ["Manifold", manifold.Manifold.cube()],
      ["CrossSection", manifold.CrossSection.square()],
      ["ExecutionContext", new manifold.ExecutionContext()],
    ],
    owners: { Manifold: manifold.Manifold },
  },
  "quickjs-emscripten": {
    root: qjs,
    types: [
      ["QuickJSContext", vm],
      ["QuickJSRuntime", vm.runtime],
      ["Scope", new qjs.Scope()],
      ["UsingDisposable", vm.newObject(), vm.evalCode("1"), vm.evalCode("("), vm.newPromise(), vm.newHostRef({})],
    ],
    owners: {
      QuickJSWASMModule: engine,
      QuickJSAsyncWASMModule: asyncEngine,
      TestQuickJSWASMModule: new qjs.TestQuickJSWASMModule(engine),
      QuickJSAsyncContext: asyncEngine.newContext(),
      QuickJSIterator: vm.getIterator(vm.newArray()).unwrap(),
      ContextMemory: vm.memory,
      HostRef: vm.newHostRef({}),
      DisposableFail: vm.evalCode("("),
      DisposableSuccess: vm.evalCode("1"),
      AbstractDisposableResult: qjs.DisposableResult,
      Lifetime: vm.newObject(),
      Scope: qjs.Scope,
    },
    // Only declarations have these.
    unseen: ["AsyncRuntimeOptions", "Disposable$1"],
  },
  "web-tree-sitter": {
    root: sitter,
    types: [
      ["Parser", parser],
      ["Tree", tree],
      ["Query", new sitter.Query(json, "(number) @n")],
      ["LookaheadIterator", json.lookaheadIterator(1)],
      ["TreeCursor", tree.walk()],
      ["Node", tree.rootNode],
    ],
    owners: {},
  },
  mupdf: {
    root: mupdf,
    types: [
      ["Buffer", new mupdf.Buffer()],
      ["DisplayList", page.toDisplayList()],
      ["Image", new mupdf.Image(pixmap())],
      ["Pixmap", pixmap()],
      ["StructuredText", page.toStructuredText()],
      ["Userdata", pdf, page, pdf.getTrailer(), page.createAnnotation("Text")],
    ],
    owners: {
      Device: new mupdf.Device({}),
      Document: mupdf.Document,
      DocumentWriter: new mupdf.DocumentWriter(new mupdf.Buffer(), "pdf", ""),
      OutlineIterator: pdf.outlineIterator(),
      PDFAnnotation: page.getAnnotations()[0],
      PDFDocument: pdf,
      PDFObject: pdf.getTrailer(),
      PDFPage: page,
      Page: page,
      Path: new mupdf.Path(),
      Text: new mupdf.Text(),
    },
  },
  "@jax-js/jax": {
    root: jax,
    types: [
      ["Tracer", jax.numpy.array([1])],
      ["OwnedFunction", jax.jit((x) => x)],
      ["ClosedJaxpr", jax.makeJaxpr((x) => x)(jax.numpy.array([1])).jaxpr],
    ],
    owners: { Array: jax.numpy.array([1]), tree: jax.tree },
  },
  "@silvia-odwyer/photon-node": {
    root: photon,
    types: [
      ["PhotonImage", new photon.PhotonImage(new Uint8Array(4), 1, 1)],
      ["Rgb", new photon.Rgb(1, 2, 3)],
      ["Rgba", new photon.Rgba(1, 2, 3, 4)],
    ],
    owners: {},
  },
  "parquet-wasm": {
    root: parquet,
    types: [
      ["Table", table],
      ["Schema", table.schema],
      ["RecordBatch", table.recordBatch(0)],
      ["FFIStream", table.toFFI()],
      ["FFIData", table.recordBatch(0).toFFI()],
      ["FFISchema", table.schema.toFFI()],
      ["WriterPropertiesBuilder", new parquet.WriterPropertiesBuilder()],
      ["WriterProperties", new parquet.WriterPropertiesBuilder().build()],
    ],
    owners: {},
    // It needs a Blob that is read asynchronously.
    unseen: ["ParquetFile"],
  },
};

const valuesOf = ({ root, types, owners }) => [root, ...types.flatMap(([, ...each]) => each), ...Object.values(owners)];

describe.for(Object.keys(libraries))("%s", (name) => {
  const notes = notesOf(name);
  const { root, types, owners, unseen = [] } = libraries[name];

  test("its root and types are recognised, the most specific first", () => {
    expect(notes.root!(root)).toBe(true);
    for (const [type, ...values] of types) {
      for (const value of values) {
        const [found, note] = typeOf(name, value);
        expect(found).toBe(type);
        expect(note.freed?.(value) ?? false, type).toBe(false);
        expect(note.bytes?.(value) ?? 0, type).toBeGreaterThanOrEqual(0);
      }
    }
  });

  test("every owner of a member is found at run time", () => {
    for (const [owner, value] of Object.entries(owners)) expect(ownersOf(notes, value)).toContain(owner);
    const found = new Set([...valuesOf(libraries[name]).flatMap((value) => ownersOf(notes, value)), ...unseen]);
    const missing = Object.entries(notes.members!)
      // These only correct a declaration.
      .filter(([, note]) => !("resultType" in note) || "via" in note)
      .map(([key]) => key.split("."))
      .filter(([owner, member]) => member !== undefined && !found.has(owner))
      // A constructor is found by the name that its class is exported under.
      .filter(([owner, member]) => member !== "constructor" || !(owner in root || owner in (root.errors ?? {})));
    expect(missing).toEqual([]);
  });

  test("nothing of another library's, and nothing ordinary, passes its tests", () => {
    const others = Object.keys(libraries).filter((other) => other !== name);
    const disposable = { alive: true, dispose() {}, delete() {}, destroy() {}, free() {}, pointer: 1, 0: 1 };
    const ordinary = [{}, [], Object.create(null), new Map(), new Uint8Array(1), () => {}, Map, disposable, globalThis];
    const strangers = [...others.flatMap((other) => valuesOf(libraries[other])), ...ordinary];
    for (const value of strangers) expect([notes.root!(value), ...ownersOf(notes, value)]).toEqual([false]);
  });

  test("its tests accept the prototypes of its own classes without throwing", () => {
    for (const value of valuesOf(libraries[name])) {
      for (let level = value; level !== null; level = Object.getPrototypeOf(level))
        expect(() => ownersOf(notes, level)).not.toThrow();
    }
  });
});

const embindHandle = (Class) => ({ $$: { ptrType: { registeredClass: { name: Class.name } } } });
const minifiedHandle = (Class) => Object.create(Class.prototype);

test.for([
  ["@techstark/opencv-js", "4.12", () => [cv], embindHandle],
  ["@techstark/opencv-js", "5", async () => [await require("opencv-js-5")], embindHandle],
  ["canvaskit-wasm", "0.42", () => [ck], minifiedHandle],
  ["canvaskit-wasm", "0.39", async () => [await require("canvaskit-wasm-0.39")()], minifiedHandle],
])("every class in the build of %s %s is a type", async ([name, , start, instance]) => {
  // In a list, because one module is a thenable that resolves to itself.
  const [root] = await start();
  expect(notesOf(name).root!(root)).toBe(true);
  const classes = Object.keys(root).filter((key) => root[key]?.prototype?.isAliasOf && !key.startsWith("_"));
  expect(classes.length).toBeGreaterThan(20);
  expect(classes.filter((key) => typeOf(name, instance(root[key])).length === 0)).toEqual([]);
});

const tensors = () => tf.memory().numTensors;
const trained = () => {
  const optimizer = tf.train.adam();
  const weight = tf.tidy(() => tf.variable(tf.scalar(1)));
  optimizer.minimize(() => weight.square());
  weight.dispose();
  return optimizer;
};
const built = () => {
  const layer = dense();
  tf.tidy(() => void layer.apply(tf.ones([1, 3])));
  return layer;
};

/** The library, how to make one, and its size. */
const standIns = {
  matrix: ["@techstark/opencv-js", () => new cv.Mat(4, 4, cv.CV_8UC3), 48],
  detector: ["@techstark/opencv-js", () => new cv.ORB(), 0],
  paint: ["canvaskit-wasm", () => new ck.Paint(), 0],
  surface: ["canvaskit-wasm", () => ck.MakeSurface(4, 4), 64],
  solid: ["manifold-3d", () => manifold.Manifold.cube(), 0],
  tensor: ["@tensorflow/tfjs", () => tf.ones([3]), 12],
  variable: ["@tensorflow/tfjs", () => tf.tidy(() => tf.variable(tf.ones([3]))), 12],
  layer: ["@tensorflow/tfjs", built, 32],
  optimizer: ["@tensorflow/tfjs", trained, 16],
  "graph model": ["@tensorflow/tfjs", graphModel, 8],
  handle: ["quickjs-emscripten", () => vm.newObject(), 0],
  result: ["quickjs-emscripten", () => vm.evalCode("({})"), 0],
  pixmap: ["mupdf", pixmap, 64],
  tree: ["web-tree-sitter", () => parser.parse("1"), 0],
  image: ["@silvia-odwyer/photon-node", () => new photon.PhotonImage(new Uint8Array(4), 1, 1), 4],
};

setFlagsFromString("--expose-gc");
const gc = runInNewContext("gc");
async function collect() {
  for (let round = 0; round < 2; round++) {
    await new Promise((resolve) => setTimeout(resolve));
    gc();
  }
}

describe("stand-ins", () => {
  test.for(Object.keys(standIns))("that of a %s shows a later free, and changes nothing that is printed", (key) => {
    const [name, make, bytes] = standIns[key];
    const value = make();
    const [, type] = typeOf(name, value);
    const printed = inspect(value, { depth: 1 });
    const standIn = type.standIn(value);
    expect(inspect(value, { depth: 1 })).toBe(printed);
    expect([type.freed(standIn), type.bytes?.(value) ?? 0, type.bytes?.(standIn) ?? 0]).toEqual([false, bytes, bytes]);
    value[type.frees.at(key === "surface" ? -1 : 0)]();
    expect([type.freed(value), type.freed(standIn)]).toEqual([true, true]);
  });

  test("each lets the collector drop its original, and then frees it", async () => {
    const before = tensors();
    const made = Object.entries(standIns).map(([key, [name, make]]) => {
      const value = make();
      const [, type] = typeOf(name, value);
      return { key, type, standIn: type.standIn(value), original: new WeakRef(value) };
    });
    await collect();
    expect(made.filter(({ original }) => original.deref()).map(({ key }) => key)).toEqual([]);
    for (const { type, standIn } of made) type.free(standIn);
    expect(made.filter(({ key, type, standIn }) => key !== "optimizer" && !type.freed(standIn))).toEqual([]);
    expect(tensors()).toBe(before);
  });

  test("a tensor's shows the free of a tidy, and a variable's that of disposeVariables", () => {
    const { Tensor, Variable } = notesOf("@tensorflow/tfjs").types!;
    let standIn;
    tf.tidy(() => void (standIn = Tensor.standIn!(tf.ones([1]))));
    expect(Tensor.freed!(standIn)).toBe(true);
    const variable = tf.variable(tf.ones([1]));
    standIn = Variable.standIn!(variable);
    variable.assign(tf.zeros([1]));
    expect(standIn.dataId).toBe(variable.dataId);
    tf.disposeVariables();
    expect([Variable.freed!(variable), Variable.freed!(standIn)]).toEqual([true, true]);
  });

  test("a weight, a view or a canvas that is read from the original keeps it from the collector", async () => {
    const reads = { layer: (it) => it.getWeights()[0], matrix: (it) => it.data, surface: (it) => it.getCanvas() };
    const made = Object.entries(reads).map(([key, read]) => {
      const [name, make] = standIns[key];
      const value = make();
      typeOf(name, value)[1].standIn(value);
      return { key, part: read(value), original: new WeakRef(value) };
    });
    await collect();
    expect(made.filter(({ original }) => !original.deref()).map(({ key }) => key)).toEqual([]);
  });
});

test("a QuickJS handle counts as freed once its context has been disposed of", () => {
  const runtime = engine.newRuntime();
  const context = runtime.newContext();
  const number = context.newNumber(1);
  const [, type] = typeOf("quickjs-emscripten", number);
  const standIn = type.standIn(number);
  expect(type.freed(number)).toBe(false);
  context.dispose();
  expect([type.freed(number), type.freed(standIn)]).toEqual([true, true]);
});
