// A print farm: orders wait in a queue, two printers slice them layer by layer, and tall parts are cut in two.
import type { CrossSection, Manifold } from "manifold-3d";
import { live, manifold } from "../corpus/probes/manifold.mjs";

interface Job {
  name: string;
  part: Manifold;
}

class Channel<T> {
  private items: T[] = [];
  private waiting: ((item: T | undefined) => void)[] = [];
  private closed = false;

  send(item: T) {
    const receiver = this.waiting.shift();
    if (receiver) receiver(item);
    else this.items.push(item);
  }
  close() {
    this.closed = true;
    for (const receiver of this.waiting.splice(0)) receiver(undefined);
  }
  receive(): Promise<T | undefined> {
    if (this.items.length > 0 || this.closed) return Promise.resolve(this.items.shift());
    return new Promise((resolve) => this.waiting.push(resolve));
  }
}

const catalogue: Record<string, () => Manifold> = {
  vase: () => manifold.CrossSection.circle(8, 6).extrude(30, 6, 60),
  washer: () => manifold.CrossSection.circle(9, 24).subtract(manifold.CrossSection.circle(4, 24)).extrude(4),
  dice: () => manifold.Manifold.cube(10, true).intersect(manifold.Manifold.sphere(7, 16)),
  ghost: () => manifold.Manifold.cube(2).subtract(manifold.Manifold.cube(9, true)),
};

function* layers(part: Manifold, height: number): Generator<CrossSection> {
  const { min, max } = part.boundingBox();
  for (let z = min[2] + height / 2; z < max[2]; z += height) yield part.slice(z);
}

async function printer(queue: Channel<Job>, log: string[]) {
  for (let job = await queue.receive(); job; job = await queue.receive()) {
    try {
      if (job.part.isEmpty()) throw new Error("nothing to print");
      let widest: CrossSection | undefined;
      for (const layer of layers(job.part, 2)) {
        if (!widest || layer.area() > widest.area()) widest = layer;
        await new Promise((resolve) => setImmediate(resolve));
      }
      log.push(`${job.name}: brim ${widest!.offset(1, "Miter").area().toFixed(0)}`);
    } catch (error) {
      log.push(`${job.name}: ${(error as Error).message}`);
    }
  }
}

async function main() {
  const queue = new Channel<Job>();
  const log: string[] = [];
  const printers = [printer(queue, log), printer(queue, log)];
  for (const [name, make] of Object.entries(catalogue)) {
    const part = make();
    const pieces = part.boundingBox().max[2] > 20 ? part.splitByPlane([0, 0, 1], 16) : [part];
    pieces.forEach((piece, i) => queue.send({ name: `${name} ${i + 1}/${pieces.length}`, part: piece }));
  }
  queue.close();
  await Promise.all(printers);
  console.log(log.sort().join("\n"));
}

await main();
console.log("live", live());
