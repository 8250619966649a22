// Whole programs against their twins that are freed by hand: time, peak handles and peak bytes.
import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildProgram, nameOf, programsIn, twinOf } from "./build.ts";
import { alternate, atMost, root, ROUNDS, type Row, run } from "./row.ts";

/** A busy machine disturbs processor time less, but that also counts the engine's other threads. */
const CPU_CLOCK = `performance.now = () => { const { user, system } = process.cpuUsage(); return (user + system) / 1000; };`;
const preload = (code: string): string => `--import=data:text/javascript,${encodeURIComponent(code)}`;

/** The median time of each build of one program, which must all print the same. */
function times(...builds: string[]): number[] {
  const clock = process.env.CLOCK === "cpu" ? [preload(CPU_CLOCK)] : [];
  let expected: string | undefined;
  const measures = builds.map((file) => (): number => {
    const { stdout, figures } = run([...clock, file], { PROBE: "0" });
    if (stdout !== (expected ??= stdout)) throw new Error(`${file} printed ${stdout} in place of ${expected}`);
    return figures.ms;
  });
  return alternate(ROUNDS, ...measures);
}

/** A build that freed nothing would look fast, so the program's probe counts what it leaves. */
function checkFrees(file: string): void {
  const entry = join(root, file);
  const files = basename(entry) === "main.js" ? readdirSync(dirname(entry)) : [basename(entry)];
  const text = files.map((name) => readFileSync(join(dirname(entry), name), "utf8")).join();
  const probe = new URL(/"([./]+[\w/]*probes\/[^"]+)"/.exec(text)![1], pathToFileURL(entry));
  const report = `import { live } from "${probe.href}"; process.on("exit", () => console.error("left", live()));`;
  const { left } = run([preload(report), file]).figures;
  if (left !== 0) throw new Error(`${file} left ${left} handles alive.`);
}

const byHand = (program: string, kind?: string): string =>
  buildProgram(twinOf(program, kind), "uncompiled", { uncompiled: true });

export const timedPrograms = (names?: string[]): string[] =>
  ["test/corpus/speed", "bench/programs"].flatMap((folder) => programsIn(folder, names));

export type Form = "typed" | "untyped" | "frees";

/** The forms share one set of runs of the twin. */
export function* timeRows(names: string[], forms: Form[]): Generator<Row> {
  for (const program of timedPrograms(names)) {
    const ways = {
      typed: { label: "", limit: 1.05, source: program },
      untyped: { label: ", types stripped", limit: 1.25, source: program },
      frees: { label: ", the twin compiled", limit: 1.05, source: twinOf(program) },
    };
    const builds = forms.map((form) => buildProgram(ways[form].source, form, { untyped: form === "untyped" }));
    builds.forEach(checkFrees);
    const [theirs, ...ours] = times(byHand(program), ...builds);
    for (const [index, form] of forms.entries()) {
      const name = `Time of ${nameOf(program)}${ways[form].label}`;
      yield atMost(ways[form].limit, { name, against: "by hand", ours: ours[index], theirs, unit: "ms" });
    }
  }
}

export function* plainRows(names: string[]): Generator<Row> {
  for (const program of programsIn("bench/plain", names)) {
    const [theirs, typed, untyped] = times(
      buildProgram(program, "uncompiled", { uncompiled: true }),
      buildProgram(program, "typed"),
      buildProgram(program, "untyped", { untyped: true }),
    );
    const row = { name: `Plain computation, ${nameOf(program)}`, against: "uncompiled", theirs, unit: "ms" };
    yield atMost(1.02, { ...row, ours: typed });
    yield atMost(1.02, { ...row, name: `${row.name}, types stripped`, ours: untyped });
  }
}

export function* largeRows(names: string[]): Generator<Row> {
  for (const program of programsIn("bench/large", names)) {
    const [theirs, ours] = times(byHand(program), buildProgram(program, "typed"));
    yield atMost(1.25, { name: `1 MB matrices, ${nameOf(program)}`, against: "by hand", ours, theirs, unit: "ms" });
  }
}

export function* peakRows(names: string[]): Generator<Row> {
  for (const program of programsIn("test/corpus/programs", names)) {
    const [ours, theirs] = [buildProgram(program, "typed"), byHand(program)].map((each) => run([each]).figures.peak);
    const row = { name: `Peak of ${nameOf(program)}`, against: "by hand", ours, theirs, unit: "handles" };
    yield { ...row, target: "≤ 1.1, plus 2", met: ours <= 1.1 * theirs + 2 };
  }
  if (names.length > 0 && !names.includes("chain")) return;
  const chain = "test/corpus/speed/chain.ts";
  const pair = [buildProgram(chain, "typed"), byHand(chain, "tidy")];
  const [ours, theirs] = pair.map((each) => run([each]).figures.peakBytes / 2 ** 20);
  yield atMost(0.2, { name: "Peak bytes of chain", against: "tf.tidy", ours, theirs, unit: "MiB" });
}
