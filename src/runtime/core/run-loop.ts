// The event loop is the run loop: this work runs after the current task's promise jobs, never inside user code.
import { shared } from "./shared.ts";

/** The phases, in the order in which they run: each can make work for the later ones. */
const PHASES = ["thrown", "parked", "pool", "handlers", "spared", "cycles", "watch", "collector"] as const;
type Phase = (typeof PHASES)[number];

const state = shared("run-loop", { scheduled: false, hooked: false, work: {} as { [P in Phase]?: () => void } });

interface NodeProcess {
  versions?: { node?: string };
  nextTick(callback: () => void): void;
  once(event: "exit", callback: () => void): void;
}

export function atTaskEnd(phase: Phase, work: () => void): void {
  state.work[phase] = work;
  if (!state.scheduled) schedule();
}

function schedule(): void {
  state.scheduled = true;
  const node = (globalThis as { process?: NodeProcess }).process;
  if (node?.versions?.node === undefined) return void setTimeout(finishTask);
  void Promise.resolve().then(() => node.nextTick(finishTask));
  // A thread that calls `process.exit` never reaches the end of its task.
  if (!state.hooked) node.once("exit", finishTask);
  state.hooked = true;
}

/** Drains the outermost pool and collects cycles, until neither has anything left. */
export function finishTask(): void {
  const errors: unknown[] = [];
  for (let phase: Phase | undefined; (phase = PHASES.find((each) => state.work[each]));) {
    const work = state.work[phase]!;
    state.work[phase] = undefined;
    try {
      work();
    } catch (error) {
      errors.push(error);
    }
  }
  state.scheduled = false;
  if (errors.length > 0) throw errors[0];
}
