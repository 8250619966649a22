// Sends requests to a service that it starts on this machine. Some fail, and some are aborted; memory must stay level.
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import pLimit from "p-limit";
import { root, type Row } from "./row.ts";

const REQUESTS = Number(process.env.REQUESTS ?? 10_000);
const CLIENTS = 4;
const TIME_LIMIT_MS = 30 * 60_000;

/** Whether the answer is the right one. The service sends its headers before it starts the work. */
async function ask(base: string, index: number, signal: AbortSignal): Promise<boolean> {
  const [shade, backdrop, fail] = [index % 200, (index >> 3) % 7, index % 10 === 3];
  const response = await fetch(`${base}/blend?shade=${shade}&backdrop=${backdrop}&fail=${fail}`, { signal });
  if (index % 10 !== 7) return (await response.text()) === (fail ? "refused" : String(shade + backdrop));
  await response.body!.cancel();
  return true;
}

export async function soakRows(): Promise<Row[]> {
  const service = fork(join(root, "dist/cli/main.js"), ["run", "bench/soak/service.ts"], {
    cwd: root,
    execArgv: [],
    timeout: TIME_LIMIT_MS,
  });
  const deadline = Date.now() + TIME_LIMIT_MS;
  const timeLeft = (): AbortSignal => AbortSignal.timeout(Math.max(0, Math.min(60_000, deadline - Date.now())));
  try {
    const [port] = (await once(service, "message", { signal: timeLeft() })) as [number];
    const base = `http://127.0.0.1:${port}`;
    const limit = pLimit(CLIENTS);
    const peaks: number[] = [];
    const means: number[] = [];
    let wrong = 0;
    for (let tenth = 0; tenth < 10; tenth++) {
      const indices = Array.from({ length: REQUESTS / 10 }, (_, index) => (tenth * REQUESTS) / 10 + index);
      const answers = await limit.map(indices, (index) => ask(base, index, timeLeft()));
      wrong += answers.filter((isRight) => !isRight).length;
      const samples = (await (await fetch(`${base}/samples`, { signal: timeLeft() })).json()) as number[];
      peaks.push(Math.max(...samples));
      means.push(samples.reduce((sum, each) => sum + each) / samples.length);
      console.error(`Soak: ${tenth + 1} of 10, ${wrong} wrong so far, peak ${peaks[tenth]}`);
    }
    return [
      {
        name: "Soak: wrong answers",
        against: "requests",
        ours: wrong,
        theirs: REQUESTS,
        unit: "requests",
        target: "0",
        met: wrong === 0,
      },
      {
        name: "Soak: peak of the last tenth",
        against: "the first",
        ours: peaks[9],
        theirs: peaks[0],
        unit: "matrices",
        target: "≤ 1",
        met: peaks[9] <= peaks[0],
      },
      // A peak moves by one with the timing of a single request. The mean shows drift without that noise.
      {
        name: "Soak: mean of the last tenth",
        against: "the first",
        ours: means[9],
        theirs: means[0],
        unit: "matrices",
      },
    ];
  } finally {
    service.kill();
  }
}
