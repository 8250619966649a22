// Notes as source text. The functions of a project's own notes use nothing but their parameters.
import { quote } from "./text.ts";

/** `more` are further properties of an object, whose values are source text already. */
export function serialise(value: unknown, more: Record<string, string | undefined> = {}): string {
  if (typeof value === "function") return value.toString().replaceAll(/\r?\n\s*/g, "\n");
  if (Array.isArray(value)) return `[${value.map((each) => serialise(each)).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "undefined";
  const entries = Object.entries(value).filter(([, each]) => each !== undefined);
  const property = ([key, each]: [string, unknown]): string =>
    isMethod(key, each) ? serialise(each) : `${/^[a-z]\w*$/i.test(key) ? key : quote(key)}: ${serialise(each)}`;
  return `{ ${[...entries.map(property), ...Object.entries(more).map(([key, text]) => `${key}: ${text}`)].join(", ")} }`;
}

/** A method's text starts with its own name. */
function isMethod(key: string, value: unknown): boolean {
  return typeof value === "function" && value.toString().startsWith(`${key}(`);
}
