// @tsarc manual
import { Worker, isMainThread, workerData } from "node:worker_threads";
import { autorelease, autoreleasepool } from "tsarc";
import { Probe, mark } from "./probe.ts";

function work(giftName: string, exited: Int32Array): void {
  Probe.named("worker-no-pool");
  autoreleasepool(() => {
    Probe.named("worker-pooled");
    autorelease(new Probe(giftName));
    mark("worker closes its pool");
  });
  mark("worker exits");
  process.on("exit", () => {
    Atomics.store(exited, 0, 1);
    Atomics.notify(exited, 0);
  });
}

if (isMainThread) {
  autoreleasepool(() => {
    Probe.named("main-pooled");
    const exited = new Int32Array(new SharedArrayBuffer(4));
    new Worker(new URL(import.meta.url), { workerData: { giftName: "made-on-main", exited } });
    Atomics.wait(exited, 0, 0);
    mark("main closes its pool");
  });
  mark("end");
} else {
  work(workerData.giftName, workerData.exited);
}
