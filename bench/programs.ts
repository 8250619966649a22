// Whole programs against their twins that are freed by hand: time, peak handles and peak bytes.
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { buildProgram } from "./build.ts";
import { alternate, figures, root, type Row } from "./row.ts";

const ROUNDS = Number(process.env.ROUNDS ?? 7);

export function programsIn(folder: string): string[] {
  const names = readdirSync(join(root, folder)).filter((name) => /^[\w-]+\.ts$/.test(name));
  return names.map((name) => join(folder, name)).filter((file) => file.includes(process.env.ONLY ?? ""));
}

const twin = (file: string, kind = "manual"): Promise<string> => buildProgram(file.replace(/\.ts$/, `.${kind}.ts`));
const timed = (file: string) => (): number => figures([file], { PROBE: "0" }).ms;

export async function timeRows(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const file of [...programsIn("test/corpus/speed"), ...programsIn("bench/programs")]) {
    const [ours, theirs] = alternate(ROUNDS, timed(await buildProgram(file)), timed(await twin(file)));
    rows.push({
      name: `Time of ${basename(file, ".ts")}`,
      against: "by hand",
      ours,
      theirs,
      unit: "ms",
      target: "≤ 1.05",
      met: ours <= 1.05 * theirs,
    });
  }
  return rows;
}

export async function peakRows(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const file of programsIn("test/corpus/programs")) {
    const [ours, theirs] = [await buildProgram(file), await twin(file)].map((each) => figures([each]).peak);
    rows.push({
      name: `Peak of ${basename(file, ".ts")}`,
      against: "by hand",
      ours,
      theirs,
      unit: "handles",
      target: "≤ 1.1, plus 2",
      met: ours <= 1.1 * theirs + 2,
    });
  }
  const chain = "test/corpus/speed/chain.ts";
  const pair = [await buildProgram(chain), await twin(chain, "tidy")];
  const [bytes, tidyBytes] = pair.map((each) => figures([each]).peakBytes / 2 ** 20);
  const [ms, tidyMs] = alternate(ROUNDS, ...pair.map(timed));
  return [
    ...rows,
    {
      name: "Peak bytes of chain",
      against: "tf.tidy",
      ours: bytes,
      theirs: tidyBytes,
      unit: "MiB",
      target: "≤ 0.2",
      met: bytes * 5 <= tidyBytes,
    },
    {
      name: "Time of chain",
      against: "tf.tidy",
      ours: ms,
      theirs: tidyMs,
      unit: "ms",
      target: "≤ 1",
      met: ms <= tidyMs,
    },
  ];
}
