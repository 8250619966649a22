// Live objects of each type over time, in bounded memory however long the program runs.

const MAX_SAMPLES = 512;

export interface Sample {
  total: number;
  /** By index in `types`. Types that came later are absent. */
  counts: number[];
}

export class Timeline {
  readonly types: string[] = [];
  /** Each is the fullest moment of its interval, so that no peak is lost between samples. */
  samples: Sample[] = [];
  /** Milliseconds per sample. Doubles whenever the samples fill up. */
  interval = 0.01;
  readonly now: Sample = { total: 0, counts: [] };
  #start: number | undefined;
  readonly #clock = performance.now.bind(performance);

  indexOf(type: string): number {
    if (!this.types.includes(type)) {
      this.types.push(type);
      this.now.counts.push(0);
    }
    return this.types.indexOf(type);
  }

  change(type: number, by: 1 | -1): void {
    this.#advance();
    this.now.counts[type]! += by;
    this.now.total += by;
    if (this.now.total > this.samples.at(-1)!.total) this.samples[this.samples.length - 1] = this.#snapshot();
  }

  /** Brings the samples up to the present. Time starts at the first call. */
  #advance(): void {
    const time = this.#clock();
    const elapsed = time - (this.#start ??= time);
    while (elapsed >= this.samples.length * this.interval) {
      if (this.samples.length === MAX_SAMPLES) this.#halve();
      else this.samples.push(this.#snapshot());
    }
  }

  #snapshot(): Sample {
    return { total: this.now.total, counts: this.now.counts.slice() };
  }

  #halve(): void {
    const old = this.samples;
    this.samples = Array.from({ length: old.length / 2 }, (_, index) => {
      const [first, second] = [old[2 * index]!, old[2 * index + 1]!];
      return second.total > first.total ? second : first;
    });
    this.interval *= 2;
  }
}
