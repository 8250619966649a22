// Stand-ins for tensors, and for the layers, models and optimizers that own some.
import type { Handle } from "../../define.ts";
import { after, copyOf, once, tie } from "../stand-ins.ts";
import { engine, isDisposed, isTensor } from "./engine.ts";

const FIELDS = ["isDisposedInternal", "kept", "shape", "dtype", "size", "dataId", "id", "name", "kerasMask"];

/** A free is recorded on the wrapper alone, and a second one would take the buffer from its clones. */
export const tensorStandIn = once((tensor) => {
  const standIn = copyOf(tensor, FIELDS);
  after(tensor, ["dispose", "assign"], () => {
    standIn.isDisposedInternal ||= tensor.isDisposedInternal;
    standIn.dataId = tensor.dataId;
  });
  return standIn;
});

/** The engine's list of variables would keep one from the collector for good, so its entry becomes weak. */
export function variableStandIn(variable: Handle): Handle {
  const standIn = tensorStandIn(variable);
  const registered = engine()?.state.registeredVariables;
  if (registered?.[variable.name] === variable) weaken(registered, new WeakRef(variable), standIn);
  return standIn;
}

/** A function of its own, so that the getter shares no variables with a closure that refers to the original. */
function weaken(registered: Handle, variable: WeakRef<object>, standIn: Handle): void {
  const get = (): unknown => variable.deref() ?? standIn;
  Object.defineProperty(registered, standIn.name, { get, enumerable: true, configurable: true });
}

/** Stands in for an owner of tensors. */
export class Owned {
  tensors: Handle[] = [];
  /** Whatever else it disposes of, which must not lead back to it. */
  others: Handle[] = [];
  /** A layer's own count, which is 0 once it is freed. */
  _refCount: unknown;

  dispose(): void {
    disposeAll(this.tensors.splice(0));
    for (const other of this.others.splice(0)) other?.dispose();
    this._refCount = 0;
  }
}

function tensorsAmong(parts: unknown[]): Handle[] {
  return parts.flat(3).filter(isTensor);
}

export function disposeAll(parts: unknown[]): void {
  for (const tensor of tensorsAmong(parts)) if (!isDisposed(tensor)) tensor.dispose();
}

/** The tensors of an owner, or of its stand-in. */
export function tensorsOf(value: Handle, holdings: Holdings): Handle[] {
  return value instanceof Owned ? value.tensors : tensorsAmong(holdings(value));
}

/** What an owner holds now. Lists in it are flattened, and what is no tensor is left out. */
export type Holdings = (owner: Handle) => unknown[];

export function bytesOf(holdings: Holdings): (value: Handle) => number {
  return (value) =>
    tensorsOf(value, holdings).reduce((sum, tensor) => sum + (isDisposed(tensor) ? 0 : tensor.size * 4), 0);
}

/**
 * Uncompiled code may take a weight and drop its owner, so each tensor keeps the owner from the collector.
 * The stand-in is brought up to date after each of the methods `changedBy`.
 */
export function ownerStandIn(holdings: Holdings, changedBy: string[], others?: Holdings): (owner: Handle) => Owned {
  return once((owner) => {
    const standIn = new Owned();
    const update = (): void => {
      standIn.tensors = tensorsAmong(holdings(owner)).map((tensor) => variableStandIn(tie(tensor, owner)));
      standIn.others = others?.(owner) ?? [];
      standIn._refCount = owner._refCount;
    };
    update();
    after(owner, changedBy, update);
    return standIn;
  });
}
