// A value that a call frees may have other names, as long as none is used again.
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
  "an alias that is used again is still an owner": [
    tinting(`const a = red(); const b = a; try { ${mix("a")} } catch { mark("refused"); } mark(String(b.get_red()));`),
    "refused | 200 | 0 | live 0",
  ],
});
