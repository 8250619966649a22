// The long campaign: `npm run fuzz -- --help`.
import { Command, Option } from "commander";
import { describeOutcome, draw, failed, shrink, sizeOf, tryAll } from "./campaign.ts";
import { modelPrograms } from "./model/programs.ts";
import { languagePrograms } from "./program.ts";

const families = { language: languagePrograms, model: modelPrograms };

const options = new Command("fuzz")
  .option("--programs <count>", "how many programs to try", Number, 10_000)
  .option("--seed <number>", "the seed of the first batch; each batch adds one", Number, Date.now() % 1e9)
  .option("--batch <count>", "programs per project", Number, 1000)
  .option("--shrink <count>", "how many failures of a batch to shrink and show", Number, 5)
  .option("--keep-going", "do not stop at the first batch that fails")
  .addOption(
    new Option("--family <name>", "by default, every fifth seed is the model's").choices(Object.keys(families)),
  )
  .parse()
  .opts<{
    programs: number;
    seed: number;
    batch: number;
    shrink: number;
    keepGoing?: true;
    family?: keyof typeof families;
  }>();

const totals: Record<string, number> = {};
for (let done = 0, seed = options.seed; done < options.programs; done += options.batch, seed++) {
  const family = options.family ?? (seed % 5 === 0 ? "model" : "language");
  const outcomes = await tryAll(draw(families[family], seed, Math.min(options.batch, options.programs - done)));
  for (const { verdict } of outcomes) totals[verdict.kind] = (totals[verdict.kind] ?? 0) + 1;
  console.log(`seed ${seed} (${family}), so far: ${JSON.stringify(totals)}`);

  const failures = outcomes.filter(failed).sort((a, b) => sizeOf(a.sample) - sizeOf(b.sample));
  if (failures.length === 0) continue;
  process.exitCode = 1;
  for (const outcome of await shrink(families[family], failures.slice(0, options.shrink)))
    console.log(describeOutcome(outcome));
  if (!options.keepGoing) break;
}
