// A film recommender in several files: a model, a generic cache, and a service that announces each answer.
import { live } from "../corpus/probes/tfjs.mjs";
import { factorise } from "./tfjs-recommender/model.js";
import { Recommender } from "./tfjs-recommender/service.js";

async function main() {
  const ratings = [
    [5, 3, 0, 1],
    [4, 0, 0, 1],
    [1, 1, 0, 5],
    [1, 0, 2, 4],
    [0, 1, 5, 4],
  ];
  const service = new Recommender(
    factorise(ratings, (step, error) => console.log(step, error.dataSync()[0].toFixed(1))),
  );
  let served = 0;
  service.addEventListener("served", () => served++);
  const answers = [0, 2, 0, 9, 4, 2].map((user) =>
    service.recommend(user).then(
      (picks) => `user ${user}: ${picks.join(", ")}`,
      (error: Error) => error.message,
    ),
  );
  console.log((await Promise.all(answers)).join("\n"));
  console.log("served", served, "misses", service.cache.misses);
}

await main();
console.log("live", live());
