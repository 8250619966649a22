// Notes as source text. Their functions use nothing but their parameters.
import { quote } from "./code.ts";

/** Words whose value is written as an entry point of the runtime, so that a bundle has it only if it is used. */
const ENTRY_POINTS = new Map([
  ["iterated", "iterateInto"],
  ["dispatch", "dispatch"],
  ["prepare", "prepareKind"],
]);

/** `runtime` is the name under which the output imports the runtime. */
export function serialise(value: unknown, runtime: string): string {
  if (typeof value === "function") return value.toString().replaceAll(/\r?\n\s*/g, "\n");
  if (Array.isArray(value)) return `[${value.map((each) => serialise(each, runtime)).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "undefined";
  const entries = Object.entries(value).filter(([, each]) => each !== undefined);
  const property = ([key, each]: [string, unknown]): string => {
    const text =
      each === true && ENTRY_POINTS.has(key) ? `${runtime}.${ENTRY_POINTS.get(key)}` : serialise(each, runtime);
    return isMethod(key, each) ? text : `${/^[a-z]\w*$/i.test(key) ? key : quote(key)}: ${text}`;
  };
  return `{ ${entries.map(property).join(", ")} }`;
}

/** A method's text starts with its own name. */
function isMethod(key: string, value: unknown): boolean {
  return typeof value === "function" && value.toString().startsWith(`${key}(`);
}

/** An expression for the function that a note has under `key`. */
export function serialiseFunction(key: string, value: unknown, runtime: string): string {
  return isMethod(key, value) ? `(${serialise({ [key]: value }, runtime)}).${key}` : `(${serialise(value, runtime)})`;
}
