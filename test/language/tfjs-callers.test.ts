// Compiling a module changes nothing for the TensorFlow.js code around it that frees by hand.
import { expect, test } from "vitest";
import { compileSandbox } from "../support/compile.ts";
import { Sandbox } from "../support/sandbox.ts";

const TF = 'import * as tf from "@tensorflow/tfjs";\n';

const sandbox = new Sandbox({
  "compiled.ts": `${TF}
    let cached: tf.Tensor | undefined;
    export const norm = (x: tf.Tensor) => x.square().sum().sqrt();
    export const parts = (x: tf.Tensor) => ({ low: x.neg().min(), both: [x.add(1).max(), x] });
    export async function later(x: tf.Tensor) { const half = x.div(2); await half.data(); return half.sum(); }
    export const shared = () => (cached ??= tf.scalar(2).add(5));
    export function forget() { cached = undefined; }`,
  "caller.js": `${TF}
    import { forget, later, norm, parts, shared } from "./compiled.js";
    tf.enableProdMode();
    const say = (label, ...values) => console.log(label, ...values.map((each) => each.arraySync()), "live", tf.memory().numTensors);
    const pause = () => new Promise((resolve) => setTimeout(resolve));
    const x = tf.tensor([3, 4]);
    const [length, { low, both }, sum] = [norm(x), parts(x), await later(x)];
    await pause();
    say("held", length, low, both[0], sum);
    tf.dispose([length, low, both[0], sum]);
    say("freed by hand");
    const kept = tf.tidy(() => norm(x).add(parts(x).low).add(shared()));
    await pause();
    say("tidy", kept, shared());
    tf.dispose([kept, x]);
    forget();
    // The caller has seen the shared tensor, so the collector has the last word on it.
    for (let pass = 0; pass < 3; pass++) await pause().then(() => gc());
    await pause();
    say("end");`,
  "by-hand.js": `${TF}
    const weights = [];
    export const scale = (x) => tf.tidy(() => x.mul(2).add(1));
    export async function slow(x) { const half = x.div(2); await half.data(); const sum = half.sum(); half.dispose(); return sum; }
    export const weight = () => (weights[0] ??= tf.scalar(10));
    export const within = (body) => tf.tidy(body);
    export const close = () => tf.dispose(weights);`,
  "by-hand.d.ts": `import type { Tensor } from "@tensorflow/tfjs";
    /** @returnsRetained */
    export function scale(x: Tensor): Tensor;
    export function slow(x: Tensor): Promise<Tensor>;
    /** @returnsNotRetained */
    export function weight(): Tensor;
    export function within(body: () => void): void;
    export function close(): void;`,
  "measured.ts": `${TF}
    export const norm = (x: tf.Tensor) => x.square().sum().sqrt();
    export const later = async (x: tf.Tensor) => x.neg();`,
  "user.ts": `${TF}
    import { bridge, bridgeTransfer } from "tsarc";
    import { later, norm } from "./measured.js";
    import { close, scale, slow, weight, within } from "./by-hand.js";
    tf.enableProdMode();
    const kept: tf.Tensor[] = [];
    async function main() {
      const x = tf.tensor([3, 4]);
      const [scaled, sum] = [scale(bridge(x)), bridgeTransfer(await slow(bridge(x)))];
      within(() => void kept.push(tf.scalar(1).add(1)));
      await new Promise((resolve) => setTimeout(resolve));
      console.log(scaled.sum().add(sum).add(weight()).add(kept[0]).arraySync(), x.arraySync());
      kept.length = 0;
    }
    await main();
    async function measure(untyped: any) {
      const x = tf.tensor([3, 4]);
      norm(x);
      for (let pass = 0; pass < 2; pass++) {
        const before = tf.memory().numTensors;
        norm(x);
        x.square();
        untyped(x);
        await later(x);
        console.log("measured", before, tf.memory().numTensors - before);
      }
    }
    await measure(norm);
    console.log("live", tf.memory().numTensors, weight().arraySync());
    close();
    console.log("live", tf.memory().numTensors);`,
});

test("an uncompiled caller frees by hand, uses tidy and holds results across an await, and the reverse", () => {
  expect([...compileSandbox(sandbox).values()].flat()).toEqual([]);
  expect(sandbox.node("--expose-gc", "caller.js")).toMatchObject({
    status: 0,
    stdout: "held 5 -4 5 3.5 live 5\nfreed by hand live 1\ntidy 8 7 live 3\nend live 0\n",
  });
  expect(sandbox.node("user.js")).toMatchObject({
    status: 0,
    stdout: "31.5 [ 3, 4 ]\nmeasured 2 4\nmeasured 2 4\nlive 1 10\nlive 0\n",
  });
});
