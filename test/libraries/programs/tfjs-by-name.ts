// The program keeps no reference to its named variable. The one with no name is freed as usual.
import * as tf from "@tensorflow/tfjs";
import { live } from "../../corpus/probes/tfjs.mjs";

const variable = (name: string) => tf.engine().registeredVariables[name] ?? tf.variable(tf.scalar(0), true, name);

function step(): void {
  const steps = variable("steps");
  steps.assign(steps.add(tf.variable(tf.scalar(1))));
}

step();
step();
const steps = variable("steps").arraySync();
console.log(steps, "live", live());
