// What the libraries made with Embind have in common.
import type { Handle } from "../define.ts";
import { after, copyOf, tie } from "./stand-ins.ts";

/** Embind keeps a handle's state in one record. Minifiers rename it and most of its fields, but not `count`. */
function recordName(value: Handle): string | undefined {
  return Object.getOwnPropertyNames(value).find((name) => typeof value[name]?.count?.value === "number");
}

function doNothing(): void {}

/** The stand-in shares the record, so a free of either shows on both. */
export function embindStandIn(value: Handle): Handle {
  const name = recordName(value);
  if (name === undefined) return { delete: doNothing, isDeleted: Boolean };
  // A CanvasKit surface has the address of its pixels in a field of its own.
  const numbers = Object.keys(value).filter((key) => typeof value[key] === "number");
  const standIn = copyOf(value, [name, ...numbers]);
  const record = value[name];
  // Newer builds have a finalizer for smart pointers, whose records name two types. A second free is harmless if the
  // count is then below zero, but it would take the reference of a clone.
  if (Object.values<Handle>(record).filter((field) => typeof field?.name === "string").length > 1) {
    if (record.count.value > 1) Object.defineProperty(standIn, "delete", { value: doNothing });
    after(value, ["clone"], (clone) => tie(clone, value));
  }
  return standIn;
}
