// The long campaign: `npm run fuzz -- --help`.
import { Command, Option } from "commander";
import { describeOutcome, draw, failed, shrink, sizeOf, tryAll } from "./campaign.ts";
import { modelPrograms } from "./model/programs.ts";
import type { OracleOptions } from "./oracle.ts";
import { languagePrograms, STYLES } from "./program.ts";

const families = {
  ...Object.fromEntries(STYLES.map((style) => [style, languagePrograms([style])])),
  library: languagePrograms(undefined, false),
  model: modelPrograms,
};

/** The families of successive seeds. Its length shares no factor with the periods below, so each meets every setting. */
const ROTA = [...STYLES, ...STYLES, "model", "library", "library"];
const NAIVE_EVERY = 5;
/** Programs with helpers of their own take twice as long. */
const ISOLATED_EVERY = 4;
const MOST_SHOWN = 10;

const options = new Command("fuzz")
  .option("--programs <count>", "how many programs to try", Number, 10_000)
  .option("--seed <number>", "the seed of the first batch; each batch adds one", Number, Date.now() % 1e9)
  .option("--batch <count>", "programs per project", Number, 1000)
  .option("--shrink <count>", "how many failures of a batch to shrink", Number, 5)
  .option("--keep-going", "do not stop at the first batch that fails")
  .addOption(new Option("--family <name>", "by default, the seed chooses").choices(Object.keys(families)))
  .addOption(new Option("--build <name>", "by default, every fifth seed is naive").choices(["naive", "optimised"]))
  .parse()
  .opts<{
    programs: number;
    seed: number;
    batch: number;
    shrink: number;
    keepGoing?: true;
    family?: string;
    build?: "naive" | "optimised";
  }>();

process.env.TSARC_VERIFY = "1";
const totals: Record<string, number> = {};
for (let done = 0, seed = options.seed; done < options.programs; seed++) {
  const family = options.family ?? ROTA[seed % ROTA.length];
  const build = options.build ?? (seed % NAIVE_EVERY === 0 ? "naive" : "optimised");
  const oracle: OracleOptions = { builds: [build], sharesHelpers: seed % ISOLATED_EVERY !== 0 };
  const outcomes = await tryAll(draw(families[family], seed, Math.min(options.batch, options.programs - done)), oracle);
  done += outcomes.length;
  for (const { verdict } of outcomes) totals[verdict.kind] = (totals[verdict.kind] ?? 0) + 1;
  const rate = Math.round(done / process.uptime());
  console.log(`seed ${seed} (${family}, ${build}), so far: ${JSON.stringify(totals)}, ${rate} a second`);

  const failures = outcomes.filter(failed).sort((a, b) => sizeOf(a.sample) - sizeOf(b.sample));
  if (failures.length === 0) continue;
  process.exitCode = 1;
  const shrunk = await shrink(families[family], failures.slice(0, options.shrink), oracle);
  for (const outcome of [...shrunk, ...failures.slice(options.shrink, MOST_SHOWN)])
    console.log(describeOutcome(outcome));
  if (!options.keepGoing) break;
}
