// Samples programs and shrinks those that fail. `fc.assert` would try one at a time, and opening a project costs as much
// as compiling a hundred programs, so both steps drive the arbitrary in batches.
import fc from "fast-check";
import { check, type OracleOptions, type Verdict } from "./oracle.ts";
import type { Program } from "./program.ts";

export type Sample = fc.Value<Program>;

export interface Outcome {
  sample: Sample;
  verdict: Verdict;
}

/** Gives another arbitrary's values with the context that shrinking them needs. */
class Samples extends fc.Arbitrary<Sample> {
  readonly #programs: fc.Arbitrary<Program>;

  constructor(programs: fc.Arbitrary<Program>) {
    super();
    this.#programs = programs;
  }
  generate(random: fc.Random): fc.Value<Sample> {
    return new fc.Value(this.#programs.generate(random, undefined), undefined);
  }
  canShrinkWithoutContext(_value: unknown): _value is Sample {
    return false;
  }
  shrink(): fc.Stream<fc.Value<Sample>> {
    return fc.Stream.nil();
  }
}

export function draw(programs: fc.Arbitrary<Program>, seed: number, count: number): Sample[] {
  return fc.sample(new Samples(programs), { seed, numRuns: count });
}

export async function tryAll(samples: Sample[], options?: OracleOptions): Promise<Outcome[]> {
  const verdicts = await check(
    samples.map((sample) => sample.value),
    options,
  );
  return samples.map((sample, i) => ({ sample, verdict: verdicts[i] }));
}

export function failed({ verdict }: Outcome): boolean {
  return verdict.kind !== "pass" && verdict.kind !== "ill-typed";
}

export function sizeOf(sample: Sample): number {
  return sample.value.source("").length;
}

const CANDIDATES_PER_ROUND = 24;

/** Shrinks all the failures side by side, each to a program that fails in the same way. */
export async function shrink(
  programs: fc.Arbitrary<Program>,
  failures: Outcome[],
  options?: OracleOptions,
): Promise<Outcome[]> {
  const candidatesOf = ({ sample }: Outcome): Sample[] => {
    const size = sizeOf(sample);
    const all = [...programs.shrink(sample.value, sample.context).take(2000)];
    const distinct = new Map(all.map((candidate) => [candidate.value.source(""), candidate]));
    return [...distinct]
      .filter(([source]) => source.length < size)
      .sort(([a], [b]) => a.length - b.length)
      .map(([, candidate]) => candidate);
  };
  const searches = failures.map((best) => ({ best, queue: candidatesOf(best) }));
  while (searches.some(({ queue }) => queue.length > 0)) {
    const rounds = searches.map(({ queue }) => queue.splice(0, CANDIDATES_PER_ROUND));
    const outcomes = await tryAll(rounds.flat(), options);
    for (const [i, search] of searches.entries()) {
      const better = outcomes
        .splice(0, rounds[i].length)
        .find(({ verdict }) => verdict.kind === search.best.verdict.kind);
      if (better) Object.assign(search, { best: better, queue: candidatesOf(better) });
    }
  }
  return searches.map(({ best }) => best);
}

export function describeOutcome({ sample, verdict }: Outcome): string {
  return `${verdict.kind} (${sample.value.flavour}, ${sample.value.style}): ${verdict.detail}\n${sample.value.source("")}\n`;
}
