// What a class of the project's gets from a base class that is not.
import type { TypeInfo } from "../types/table.ts";
import type { Analysis } from "./analysis.ts";

/** The platform's classes whose constructors store what they are given. */
const STORING = /^(Array|Map|Set|\w*Error|CustomEvent)$/;
/** Those that keep `this` nowhere. A stream or an element is kept by its own machinery. */
const INERT = /^(Object|Weak(Map|Set)|Promise|Event|EventTarget|EventEmitter|Iterator\w*|DOMException)$/;

/** The nearest bases that the project does not declare. */
export function outsideBases(type: TypeInfo): TypeInfo[] {
  if (type.shape !== "object") return type.parts.flatMap(outsideBases);
  if (type.declared === undefined || type.declared.origin.kind === "outside") return [];
  return (type.target ?? type).bases.flatMap((base) =>
    base.declared?.origin.kind === "outside" && !base.declared.name.startsWith("__") ? [base] : outsideBases(base),
  );
}

export function storesArguments({ declared }: TypeInfo): boolean {
  return declared?.origin.package === "standard" && STORING.test(declared.name);
}

/** Whether the class extends one of other people's, whose code may keep `this`. */
export function hasForeignRoot({ notebook, counted }: Analysis, type: TypeInfo): boolean {
  return outsideBases(type).some((base) =>
    base.declared!.origin.package === "standard"
      ? !storesArguments(base) && !INERT.test(base.declared!.name)
      : notebook.packageOf(base.declared) === undefined && !counted.isManaged(base),
  );
}
