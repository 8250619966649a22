// Why a free stays, in the words that `tsarc migrate --why` prints.
import type { Node } from "typescript/ast";

/** `#` stands for the line of the reason's node. */
const texts = {
  argument: "the value comes from a caller, which may still hold it or may not be compiled",
  field: "the value is in a field of an object that may outlive the call",
  callers: "not all the calls of its function can be followed (#)",
  shared: "the value comes from a place that outlives this code (#)",
  opaqueResult: "the value comes from code that cannot be followed (#)",
  dependent: "the value belongs to another object (#)",
  stored: "the value is stored where it outlives this code (#)",
  given: "the value is given to code that may keep it (#)",
  handedOut: "the value is returned, yielded or thrown (#)",
  addressed: "the program takes the value's address (#)",
  counted: "the library keeps its own count of the value (#)",
  used: "the value is used after it is freed (#)",
  held: "the value is still held afterwards (#), past code that could tell",
  crowded: "many such values are still held afterwards (#), while new ones pile up",
  concurrent: "the value is shared by tasks that run side by side (#)",
  cycle: "the value is held by a cycle, so tsarc would free it later",
  watched: "tsarc would free the value sooner, and a call in between could tell (#)",
  leftovers: "it may free what another function leaves behind (#)",
  measured: "this function asks how much is alive",
  caught: "it throws if the value is missing, and a catch would see that",
  untyped: "the value's type is not known to be a library's",
  shape: "its result, or an argument that says how to free, is used",
  unreached: "it is never seen to free anything",
  complex: "its function is too complex to follow",
  typeError: "without it, the project would have a new type error",
} as const;

export interface Reason {
  kind: keyof typeof texts;
  at?: Node;
  detail?: string;
}

export function describe({ kind, at, detail }: Reason, placeOf: (node: Node) => string): string {
  const text: string = at ? texts[kind].replace("#", () => placeOf(at)) : texts[kind];
  return detail === undefined ? text : `${text}: ${detail}`;
}
