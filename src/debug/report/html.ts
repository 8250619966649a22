// Markup in which everything that is not itself markup is escaped.
import { escape } from "html-escaper";

export interface Markup {
  readonly source: string;
}

type Part = Markup | string | number | false | readonly Part[];

function render(part: Part): string {
  if (part === false) return "";
  if (typeof part !== "object") return escape(String(part));
  return "source" in part ? part.source : part.map(render).join("");
}

export function markup(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return { source: strings.reduce((text, next, index) => text + render(parts[index - 1]!) + next) };
}
