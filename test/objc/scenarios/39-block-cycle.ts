import type { Weak } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

class Task extends Probe {
  action?: () => void;

  captureStrongly(): void {
    this.action = () => mark(`action sees ${nameOf(this)}`);
  }

  captureWeakly(): void {
    const weakSelf: Weak<Task> = this;
    this.action = () => mark(`action sees ${nameOf(weakSelf)}`);
  }
}

function main(): void {
  let task: Task | undefined = new Task("weakly");
  task.captureWeakly();
  const action = task.action!;
  action();
  mark(`dropping ${nameOf(task)}`);
  task = undefined;
  action();
  task = new Task("strongly");
  task.captureStrongly();
  const leaked: Weak<Task> = task;
  task = undefined;
  mark(`leaked ${nameOf(leaked)}`);
  leaked.action = undefined;
  mark("end");
}
main();
