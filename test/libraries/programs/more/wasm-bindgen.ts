import { staysFlat } from "../cases.ts";
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
// It counts every object that wasm-bindgen registers, so those of tiktoken too.
import { live } from "../../../corpus/libraries/support/resvg.mjs";
import * as resvg from "@resvg/resvg-wasm";
import * as tiktoken from "tiktoken";
import { runAll } from "./cases.ts";

await resvg.initWasm(readFileSync(createRequire(import.meta.url).resolve("@resvg/resvg-wasm/index_bg.wasm")));

const square = (side: number) =>
  new resvg.Resvg(
    `<svg xmlns="http://www.w3.org/2000/svg" width="${side}" height="${side}"><rect width="2" height="2" fill="red"/></svg>`,
  );
/** It knows only the tokens "a", "b" and "ab". */
const tinyEncoder = () => new tiktoken.Tiktoken("YQ== 0\nYg== 1\nYWI= 2\n", {}, "\\w+");

function resultsOutliveTheirMakers() {
  const box = square(4).getBBox()!;
  const { pixels } = square(3).render();
  const tokens = tinyEncoder().encode("aba");
  assert.deepEqual([live(), box.width, pixels.subarray(0, 4).join(), tokens.join()], [1, 2, "255,0,0,255", "2,0"]);
}

function freesLeftIn() {
  const [document, encoder] = [square(2), tinyEncoder()];
  try {
    assert.equal(document.render().width, 2);
  } finally {
    document.free();
    encoder.free();
  }
  assert.equal(live(), 0);
}

function badges() {
  staysFlat(live, (index) => {
    assert.equal(square(8).render().pixels.length, 256);
    if (index % 100 === 0) assert.equal(tinyEncoder().encode("ab").join(), "2");
  });
}

await runAll(live, [resultsOutliveTheirMakers, freesLeftIn, badges]);
