// Evolves a tiny network that computes XOR: a population of genomes that share layers with their parents.
import * as tf from "@tensorflow/tfjs";
import { live } from "../corpus/probes/tfjs.mjs";

type Genome = Record<"hidden" | "bias" | "output", tf.Tensor>;
interface Scored {
  genome: Genome;
  loss: number;
}

let seed = 1;
const noise = (shape: number[], spread: number) => tf.randomNormal(shape, 0, spread, "float32", seed++);

const randomGenome = (): Genome => ({ hidden: noise([2, 4], 1.5), bias: noise([4], 1), output: noise([4, 1], 1.5) });

function forward({ hidden, bias, output }: Genome, inputs: tf.Tensor) {
  return inputs.matMul(hidden).add(bias).tanh().matMul(output).sigmoid();
}

function mutate(genome: Genome, gene: keyof Genome): Genome {
  return { ...genome, [gene]: genome[gene].add(noise(genome[gene].shape, 0.6)) };
}

function makeJudge() {
  const inputs = tf.tensor2d([
    [0, 0],
    [0, 1],
    [1, 0],
    [1, 1],
  ]);
  const wanted = tf.tensor2d([[0], [1], [1], [0]]);
  return {
    async score(genome: Genome): Promise<Scored> {
      const [loss] = await tf.losses.meanSquaredError(wanted, forward(genome, inputs)).data();
      return { genome, loss };
    },
    answers: (genome: Genome) => forward(genome, inputs).round().flatten(),
  };
}

class HallOfFame<T extends { loss: number }> {
  readonly members: T[] = [];
  constructor(private readonly seats: number) {}

  offer(candidate: T) {
    const place = this.members.findIndex((member) => candidate.loss < member.loss);
    this.members.splice(place < 0 ? this.members.length : place, 0, candidate);
    this.members.length = Math.min(this.members.length, this.seats);
  }
}

async function main() {
  const judge = makeJudge();
  const hall = new HallOfFame<Scored>(3);
  const genes = ["hidden", "bias", "output"] as const;
  let population = Array.from({ length: 9 }, randomGenome);
  for (let generation = 1; generation <= 24; generation++) {
    for (const scored of await Promise.all(population.map((genome) => judge.score(genome)))) hall.offer(scored);
    population = hall.members.flatMap(({ genome }) => genes.map((gene) => mutate(genome, gene)));
    if (generation % 6 === 0) console.log(`generation ${generation}: loss ${hall.members[0].loss.toFixed(3)}`);
  }
  const champion = hall.members[0].genome;
  for (const [name, weights] of Object.entries(champion)) console.log(name, weights.shape.join("x"));
  console.log("answers", await judge.answers(champion).array());
}

await main();
console.log("live", live());
