// A value that a call frees may have other names and other owners. Using one afterwards fails as it does uncompiled.
import { compiledCases } from "../objc/cases.ts";

const tinting = (body: string) => `
  import type { Rgb } from "@silvia-odwyer/photon-node";
  import { live, photon } from "../../test/corpus/probes/photon.mjs";
  function main() {
    const image = new photon.PhotonImage(new Uint8Array(16), 2, 2);
    const red = () => new photon.Rgb(200, 0, 0);
    ${body}
    mark(String(image.get_raw_pixels()[0]));
  }
  main(); mark("live " + live());`;
const mix = (colour: string) => `photon.mix_with_colour(image, ${colour}, 0.5);`;
const later = (body: string) =>
  tinting(body).replace("function main", "async function main").replace("main(); ", "await main(); await 0; ");
const remember = "const history: Rgb[] = []; const remember = (colour: Rgb) => void history.push(colour);";
const read = (colour: string) => `try { mark(String((${colour}).get_red())); } catch { mark("moved"); }`;
const tint = `(c) => { ${mix("c")} }`;
const moved = "moved | 100 | live 0";
const done = "100 | live 0";

compiledCases({
  "a dead alias": [tinting(`const a = red(); const b = a; const c = b; ${mix("c")}`), done],
  "the original, beside a dead alias": [tinting(`const a = red(); const b = a; b.get_red(); ${mix("a")}`), done],
  "an alias of a parameter": [tinting(`function f(a: Rgb) { const b = a; ${mix("b")} } f(red());`), done],
  "an alias given to a consuming function": [
    tinting(`function f(a: Rgb) { ${mix("a")} } let a = red(); a = red(); const b = a; f(b);`),
    done,
  ],
  "an alias that a call gives back": [tinting(`const same = (x: Rgb) => x; const a = red(); ${mix("same(a)")}`), done],
  "in a function where nothing is plain memory": [
    tinting(`const a = red(); const w: Weak<Rgb> = a; const b = a; ${mix("b")}`),
    done,
  ],
  "an alias that is used again": [tinting(`const a = red(); const b = a; ${mix("a")} ${read("b")}`), moved],
  "a parameter that a helper stored": [
    tinting(`${remember} function f(a: Rgb) { remember(a); ${mix("a")} } f(red()); ${read("history[0]")}`),
    moved,
  ],
  "a parameter that a helper stored, on its way to another function": [
    tinting(`${remember} function g(a: Rgb) { ${mix("a")} } function f(a: Rgb) { remember(a); g(a); }
      f(red()); ${read("history[0]")}`),
    moved,
  ],
  "a parameter that is stored once its caller has let go": [
    later(`${remember} async function f(a: Rgb) { await 0; remember(a); ${mix("a")} }
      const start = () => f(red()); await start(); ${read("history[0]")}`),
    moved,
  ],
  "a parameter that a helper stored and let go": [
    tinting(`${remember} function f(a: Rgb) { remember(a); history.pop(); ${mix("a")} } f(red());`),
    done,
  ],
  "a parameter that passes through functions that own it": [
    later(`async function h(a: Rgb) { await 0; ${mix("a")} } function g(a: Rgb) { const b = a; return h(b); }
      async function f(a: Rgb) { await 0; await g(a); } const a = red(); await f(a);`),
    done,
  ],
  "a shared local, beside a parameter": [
    tinting(`${remember} function f(a: Rgb) { const b = red(); remember(b); ${mix("b")} }
      f(red()); ${read("history[0]")}`),
    moved,
  ],
  "the result of a promise that is read again": [
    later(`const p = (async () => red())(); const get = () => all[0], all = [p];
      await get().then(${tint}); ${read("await p")}`),
    moved,
  ],
  "the result of a promise that was read before": [
    later(`const p = Promise.resolve(red()); const a = await p; await p.then(${tint}); ${read("a")}`),
    moved,
  ],
  "the result of a promise that another has adopted": [
    later(`const p = Promise.resolve(red()); const outer = async () => p;
      await outer().finally(() => {}).then(${tint}); ${read("await p")}`),
    moved,
  ],
  "the result of a promise with a later reaction": [
    later(`const p = Promise.resolve(red()); const alias = [p][0]; const first = alias.then(${tint}); const second = p.then((c) => c.get_red());
      await first; await second.catch(() => mark("moved"));`),
    moved,
  ],
  "the result of a promise, under a name that is not used again": [
    later(
      `const a = red(); const f = (p: Promise<Rgb>) => p.then(${tint}); await f(Promise.resolve(a).then((c) => c));`,
    ),
    done,
  ],
  "the result of a new promise": [
    later(`${remember} const p = new Promise<Rgb>((resolve) => resolve(red())); await p.then(${tint});
      await new Promise<Rgb>((resolve) => (remember(red()), resolve(history[0]))).then(${tint});
      ${read("history[0]")}`),
    "moved | 150 | live 0",
  ],
  "the result of a temporary promise": [
    later(`const make = async () => red(); const outer = async () => make();
      await outer().then((c) => c).finally(() => {}).then(${tint});`),
    done,
  ],
  "the result of a promise that is not used again": [
    later(`const p = Promise.resolve(red()); void p.then((c) => c.get_red()); const alias = p;
      await alias.then(async (c) => { await 0; ${mix("c")} });`),
    done,
  ],
  "the result of a promise that is a parameter": [
    later(`const f = (p: Promise<Rgb>) => p.then(${tint}); const p = Promise.resolve(red()); await f(p);`),
    done,
  ],
});
