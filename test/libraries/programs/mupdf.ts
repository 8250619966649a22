import { run, staysFlat } from "./cases.ts";
import type { Font, PDFAnnotation, PDFDocument, PDFObject, PDFPage, Path, Pixmap } from "mupdf";
import { live, mupdf } from "../../corpus/probes/mupdf.mjs";

const { identity } = mupdf.Matrix;

function create(): PDFDocument {
  const document = new mupdf.PDFDocument();
  const resources = { Font: { F1: document.addSimpleFont(new mupdf.Font("Helvetica")) } };
  const contents = "1 0 0 rg 0 0 48 48 re f 0 g BT /F1 12 Tf 4 20 Td (Hi) Tj ET";
  document.insertPage(-1, document.addPage([0, 0, 48, 48], 0, resources, contents));
  return document;
}

const bytes = create().saveToBuffer("").asUint8Array().slice();
const open = (): PDFDocument => mupdf.Document.openDocument(bytes, "application/pdf").asPDF()!;
const render = (page: PDFPage): Pixmap => page.toPixmap(identity, mupdf.ColorSpace.DeviceRGB);

/** Reuses whatever memory has been freed, so that a dangling handle gives wrong answers. */
function churn(): void {
  for (let index = 0; index < 5; index++) render(create().loadPage(0)).clear(9);
}

function objectNeedsItsDocument() {
  const pages = (): PDFObject => open().getTrailer().get("Root").get("Pages");
  const object = pages();
  churn();
  console.log(object.get("Kids", 0).resolve().get("MediaBox").toString(), object.get("Count").asNumber());
}

function singletonsSurvive() {
  const missing = open().getTrailer().get("Missing");
  const space = render(open().loadPage(0)).getColorSpace()!;
  const spaces = [mupdf.ColorSpace.DeviceRGB, space];
  console.log(missing === mupdf.PDFObject.Null, spaces.map((each) => each.getName()).join());
  spaces.length = 0;
  console.log(new mupdf.Pixmap(mupdf.ColorSpace.DeviceRGB, [0, 0, 1, 1], false).getNumberOfComponents());
}

function putGivesItsArgumentOrANewObject() {
  const document = open();
  const dictionary = document.newDictionary();
  const name = document.newName("Same");
  const same: PDFObject = dictionary.put("a", name);
  const list: PDFObject = dictionary.put("b", [1, 2, [3]]);
  list.push({ c: "(text)" });
  console.log(same === name, name.asName(), dictionary.toString(), JSON.stringify(dictionary.asJS()));
}

function annotationsAreCached() {
  const page = open().loadPage(0);
  page.createAnnotation("Text").setContents("before the cache");
  page.getAnnotations();
  page.createAnnotation("Square").setContents("after it");
  page.createAnnotation("Circle");
  page.deleteAnnotation(page.getAnnotations()[2]);
  console.log(
    page.getAnnotations().map((each) => each.getContents()),
    page.getWidgets().length,
  );
}

function annotationNeedsItsPage() {
  const annotate = (cached: boolean): PDFAnnotation => {
    const page = open().loadPage(0);
    if (!cached) return page.createAnnotation("Square");
    const cache = page.getAnnotations();
    page.createAnnotation("Circle");
    return cache[0];
  };
  for (const annotation of [annotate(true), annotate(false)]) {
    churn();
    annotation.setRect([1, 2, 30, 40]);
    console.log(annotation.getType(), annotation.getRect().join());
  }
}

function viewKeepsItsOwner() {
  const pixels = render(open().loadPage(0)).getPixels();
  const text = new mupdf.Buffer("abc").asUint8Array();
  churn();
  console.log(pixels.subarray(0, 3).join(), text.join());
}

function deviceNeedsItsPixmap() {
  const blank = () =>
    new mupdf.DrawDevice(identity, new mupdf.Pixmap(mupdf.ColorSpace.DeviceRGB, [0, 0, 48, 48], false));
  const device = blank();
  const neighbour = new mupdf.Pixmap(mupdf.ColorSpace.DeviceRGB, [0, 0, 48, 48], false);
  neighbour.clear(7);
  open().loadPage(0).run(device, identity);
  device.close();
  console.log(neighbour.getPixels().every((byte) => byte === 7));
}

function callbacksOwnTheirArguments() {
  const paths: Path[] = [];
  const fonts = new Set<Font>();
  const entries: PDFObject[] = [];
  const visit = () => {
    const page = open().loadPage(0);
    const device = new mupdf.Device({ fillPath: (path) => void paths.push(path), fillText() {} });
    page.run(device, identity);
    device.close();
    page.toStructuredText("").walk({ onChar: (_text, _origin, font) => void fonts.add(font) });
    page.getObject().forEach((value, key) => {
      if (key === "MediaBox") entries.push(value);
    });
    page.getObject().forEach(() => {});
  };
  visit();
  churn();
  const stroke = new mupdf.StrokeState({ lineCap: "Butt", lineJoin: "Round", lineWidth: 2, miterLimit: 1 });
  console.log(
    paths[0].getBounds(stroke, identity).join(),
    [...fonts].map((font) => font.getName()),
    entries.join(),
  );
}

function pages() {
  const document = open();
  staysFlat(live, () => {
    const page = document.loadPage(0);
    render(page).getColorSpace()!.getName();
    page.toStructuredText("").asText();
  });
}

const cases = [
  objectNeedsItsDocument,
  singletonsSurvive,
  putGivesItsArgumentOrANewObject,
  annotationsAreCached,
  annotationNeedsItsPage,
  viewKeepsItsOwner,
  deviceNeedsItsPixmap,
  callbacksOwnTheirArguments,
  pages,
];
for (const each of cases) await run(live, each.name, each);
