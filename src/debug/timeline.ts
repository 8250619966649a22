// Live objects and their bytes over time, for each type, in bounded memory however long the program runs.

const MAX_SAMPLES = 512;

/** How many objects there are, and the native memory that they hold. */
export interface Amount {
  count: number;
  bytes: number;
}

/** An amount that changes, with the most that each of its figures has been. */
export class Gauge {
  readonly now: Amount = { count: 0, bytes: 0 };
  readonly peak: Amount = { count: 0, bytes: 0 };

  add(count: number, bytes: number): void {
    this.now.count += count;
    this.now.bytes += bytes;
    raise(this.peak, this.now);
  }
}

function raise(most: Amount, amount: Amount): Amount {
  most.count = Math.max(most.count, amount.count);
  most.bytes = Math.max(most.bytes, amount.bytes);
  return most;
}

export class Series extends Gauge {
  /** The most in each interval, so that no peak is lost between samples. */
  samples: Amount[];

  constructor(length: number) {
    super();
    this.samples = Array.from({ length }, () => ({ count: 0, bytes: 0 }));
  }
}

export class Timeline {
  readonly total = new Series(0);
  readonly types = new Map<string, Series>();
  /** Milliseconds per sample. Doubles whenever the samples fill up. */
  interval = 0.01;
  /** Milliseconds from the first object to the latest `advance`. */
  elapsed = 0;
  #start: number | undefined;
  /** A test's fake clock must not reach this. */
  readonly #clock = performance.now.bind(performance);

  change(type: string, count: number, bytes: number): void {
    this.#start ??= this.#clock();
    this.advance();
    if (!this.types.has(type)) this.types.set(type, new Series(this.total.samples.length));
    for (const series of [this.total, this.types.get(type)!]) {
      series.add(count, bytes);
      raise(series.samples.at(-1)!, series.now);
    }
  }

  /** Brings the samples up to the present. */
  advance(): void {
    if (this.#start === undefined) return;
    this.elapsed = this.#clock() - this.#start;
    while (this.elapsed >= this.total.samples.length * this.interval) {
      const isFull = this.total.samples.length === MAX_SAMPLES;
      for (const series of [this.total, ...this.types.values()]) {
        if (isFull) series.samples = halved(series.samples);
        else series.samples.push({ ...series.now });
      }
      if (isFull) this.interval *= 2;
    }
  }
}

function halved(samples: Amount[]): Amount[] {
  return Array.from({ length: samples.length / 2 }, (_, index) => raise(samples[2 * index]!, samples[2 * index + 1]!));
}
