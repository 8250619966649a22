// @tsarc manual
// A service ranks items with tiny tensors, which it takes from a cache of promises.
import "../../../test/corpus/probes/tfjs.mjs";
import { Embeddings } from "./embeddings.ts";
import { Model } from "./model.ts";

class Service {
  private readonly embeddings = new Embeddings();
  private readonly model = new Model();

  async best(userId: number, itemIds: number[]): Promise<number> {
    const user = await this.embeddings.get(userId);
    const items = await Promise.all(itemIds.map((id) => this.embeddings.get(id)));
    const scores = await this.model.score(user, items);
    this.embeddings.trim(32);
    return itemIds[scores.indexOf(Math.max(...scores))];
  }

  dispose(): void {
    this.embeddings.trim(0);
    this.model.dispose();
  }
}

async function work(requests: number): Promise<number> {
  const service = new Service();
  let checksum = 0;
  for (let request = 0; request < requests; request++) {
    const items = [1, 2, 3, 4].map((rank) => ((request >> 2) + rank * 3) % 100);
    checksum += await service.best(100 + ((request * request) % 23), items);
  }
  service.dispose();
  return checksum;
}

await work(1_500); // warm-up
const start = performance.now();
const checksum = await work(6_000);
console.error("ms", Math.round(performance.now() - start));
console.log("checksum", checksum);
