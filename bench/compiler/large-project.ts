// Writes a project of many files that import each other: classes, closures, generics and async code, all on tensors.
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { root } from "../row.ts";

const OPERATIONS = ["relu", "tanh", "sigmoid", "abs", "square", "neg", "softplus"];

const COMMON = `import type { Tensor } from "@tensorflow/tfjs";

export interface Layer {
  readonly name: string;
  forward(input: Tensor): Tensor;
}

export interface Batch {
  inputs: Tensor;
  labels: Tensor;
}

export type Listener = (step: number, loss: number) => void;

export class Queue<T> {
  #items: T[] = [];
  get size(): number {
    return this.#items.length;
  }
  put(item: T): void {
    this.#items.push(item);
  }
  take(): T | undefined {
    return this.#items.shift();
  }
}
`;

function moduleText(n: number): string {
  const op = (offset: number): string => OPERATIONS[(n + offset) % OPERATIONS.length];
  const [near, far] = [n - 1, Math.floor(n / 2) - 1];
  return `import * as tf from "@tensorflow/tfjs";
import { type Batch, type Layer, type Listener, Queue } from "./common.ts";
${near >= 0 ? `import { Block${near}, normalise${near} } from "./model${near}.ts";` : ""}
${far >= 0 ? `import { schedule${far} } from "./model${far}.ts";` : ""}

export interface Options${n} {
  width: number;
  rate: number;
  label?: string;
}

export interface Report${n} {
  mean: tf.Tensor;
  spread: tf.Tensor;
  steps: number;
}

export function normalise${n}(input: tf.Tensor, epsilon = 1e-5): tf.Tensor {
  const { mean, variance } = tf.moments(input, -1, true);
  const centred = input.sub(mean);
  return centred.div(variance.add(epsilon).sqrt());
}

export function schedule${n}(rate: number, warmup: number): (step: number) => number {
  const floor = rate / ${n + 10};
  return (step) => {
    if (step < warmup) return (rate * (step + 1)) / warmup;
    return Math.max(floor, rate * Math.pow(0.99, step - warmup));
  };
}

/** A dense layer with a residual path. */
export class Block${n} implements Layer {
  readonly name: string;
  private weights: tf.Tensor;
  private bias: tf.Tensor;
  private last: tf.Tensor | undefined;
  private readonly cache = new Map<string, tf.Tensor>();

  constructor(options: Options${n}) {
    this.name = options.label ?? "block${n}";
    this.weights = tf.randomNormal([options.width, options.width]).mul(0.0${n + 1});
    this.bias = tf.zeros([options.width]);
  }

  get size(): number {
    return this.weights.size + this.bias.size;
  }

  forward(input: tf.Tensor): tf.Tensor {
    const hidden = tf.matMul(input, this.weights).add(this.bias).${op(0)}();
    this.last = hidden;
    return normalise${n}(hidden.add(input));
  }

  mask(length: number): tf.Tensor {
    const key = \`mask:\${length}\`;
    let mask = this.cache.get(key);
    if (mask === undefined) {
      mask = tf.ones([length, length]).${op(1)}();
      this.cache.set(key, mask);
    }
    return mask;
  }

  nudge(gradient: tf.Tensor, rate: number): void {
    this.weights = this.weights.sub(gradient.mul(rate));
    if (this.last !== undefined) this.bias = this.bias.sub(this.last.mean(0).mul(rate));
  }
}

function stack${n}(options: Options${n}, depth: number): Layer[] {
  const layers: Layer[] = [];
  for (let index = 0; index < depth; index++) {
    layers.push(index % 2 === 0 ? new Block${n}(options) : new Block${Math.max(near, 0)}(options));
  }
  return layers;
}

export function lossOf${n}(target: tf.Tensor): (output: tf.Tensor) => tf.Tensor {
  const smoothed = target.mul(0.9).add(0.05);
  return (output) => normalise${Math.max(near, 0)}(output).sub(smoothed).square().mean();
}

export function* batches${n}(data: tf.Tensor, size: number): Generator<Batch> {
  for (let start = 0; start + size <= data.shape[0]; start += size) {
    const inputs = data.slice(start, size);
    yield { inputs, labels: inputs.${op(2)}() };
  }
}

export function summarise${n}(losses: readonly tf.Tensor[]): Report${n} {
  const all = tf.stack([...losses]);
  const mean = all.mean();
  const deviations = losses.map((loss) => loss.sub(mean).abs());
  const spread = deviations.reduce((sum, each) => sum.add(each), tf.scalar(0));
  return { mean, spread, steps: losses.length };
}

export class Trainer${n} {
  private readonly layers: Layer[];
  private readonly pending = new Queue<Batch>();
  private readonly listeners: Listener[] = [];
  private readonly rateAt: (step: number) => number;
  private best: tf.Tensor | undefined;

  constructor(options: Options${n}) {
    this.layers = stack${n}(options, ${(n % 4) + 2});
    this.rateAt = schedule${far >= 0 ? far : n}(options.rate, 10);
  }

  listen(listener: Listener): void {
    this.listeners.push(listener);
  }

  predict(input: tf.Tensor): tf.Tensor {
    let output = input;
    for (const layer of this.layers) output = layer.forward(output);
    return output;
  }

  async fit(data: tf.Tensor): Promise<Report${n}> {
    for (const batch of batches${n}(data, 8)) this.pending.put(batch);
    const losses: tf.Tensor[] = [];
    for (let batch = this.pending.take(); batch !== undefined; batch = this.pending.take()) {
      const loss = lossOf${n}(batch.labels)(this.predict(batch.inputs));
      const [value] = await loss.data();
      if (!Number.isFinite(value)) throw new RangeError(\`step \${losses.length} diverged\`);
      losses.push(loss.mul(this.rateAt(losses.length)));
      this.best = this.best === undefined ? loss : tf.minimum(this.best, loss);
      this.listeners.forEach((listener) => listener(losses.length, value));
    }
    return summarise${n}(losses);
  }

  async evaluate(inputs: tf.Tensor[]): Promise<number> {
    try {
      const scores = await Promise.all(inputs.map(async (input) => (await this.predict(input).max().data())[0]));
      return scores.reduce((sum, score) => sum + score, 0) / scores.length;
    } catch (error) {
      console.error("evaluation failed", error instanceof Error ? error.message : "");
      return Number.NaN;
    }
  }
}
`;
}

const TSCONFIG = JSON.stringify({ extends: join(root, "test/corpus/tsconfig.json") });

/** Replaces `directory` with a project of these files. */
export function writeProject(directory: string, files: Record<string, string>): void {
  rmSync(directory, { recursive: true, force: true });
  mkdirSync(join(directory, "node_modules"), { recursive: true });
  symlinkSync(root, join(directory, "node_modules/tsarc"), "junction");
  const all = { "tsconfig.json": TSCONFIG, "package.json": `{ "type": "module" }`, ...files };
  for (const [name, text] of Object.entries(all)) writeFileSync(join(directory, name), text);
}

/** Files named `model0.ts`, `model1.ts` and so on, with at least `lines` lines in all. */
export function largeProject(lines: number): Record<string, string> {
  const files: Record<string, string> = { "common.ts": COMMON };
  for (let n = 0, written = 0; written < lines; n++) {
    files[`model${n}.ts`] = moduleText(n);
    written += files[`model${n}.ts`].split("\n").length - 1;
  }
  return files;
}

/** The same in JavaScript, with more files to make up the lines. TypeScript is to check it without asking for types. */
export function untypedProject(lines: number): Record<string, string> {
  const strip = (text: string): string => transformSync(text, { loader: "ts" }).code.replaceAll('.ts"', '.js"');
  const compilerOptions = { allowJs: true, checkJs: true, strict: false };
  const files: Record<string, string> = {
    "tsconfig.json": JSON.stringify({ ...JSON.parse(TSCONFIG), compilerOptions }),
    "common.js": strip(COMMON),
  };
  for (let n = 0, written = 0; written < lines; n++) {
    files[`model${n}.js`] = strip(moduleText(n));
    written += files[`model${n}.js`].split("\n").length - 1;
  }
  return files;
}
