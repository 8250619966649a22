// The notation of the grammar. A rule is source text with holes:
//
//   $List           an expression of that sort        &List   an assignable variable of that sort
//   $S              statements                        %a      a fresh name
//   $Next           the statements after this one     $Body   a function's statements, and its return
//
// Braces after a hole change its scope: `%a=H` binds a constant and `%a=H!` a variable; `fn:H` and `arrow:H` enter
// a function with that result; `inert` hides what can run code, and `closed` every variable; any other word is a flag
// that `when` can ask for. It can also ask for a trait of the whole program, and `!word` asks that a flag or trait is absent.

/**
 * `library`: its handles are a library's, not Managed. `asks`: their notes can tell that one is freed.
 * `frees`: it frees by hand. `foreign`: it uses code that is not compiled. The rest say how it is written.
 */
export const TRAITS = ["library", "asks", "frees", "foreign", "typed", "loose", "erased", "commonjs"];

export interface Hole {
  sort: string;
  assignable: boolean;
  options: string[];
}

export interface Rule {
  template: string;
  /** The text around the holes: one more than there are holes. */
  texts: string[];
  holes: Hole[];
  needs: string[];
  weight: number;
}

/** By sort. The first rule that applies is the simplest, to which shrinking tends. */
export const grammar = new Map<string, Rule[]>();

const HOLE = /([$&])([A-Z]\w*)(?:\{([^}]*)\})?/g;

export function define(sort: string, templates: string[], { when = "", weight = 1 } = {}): void {
  const rules = grammar.get(sort) ?? [];
  grammar.set(sort, rules);
  for (const template of templates) {
    const texts: string[] = [];
    const holes: Hole[] = [];
    let from = 0;
    for (const match of template.matchAll(HOLE)) {
      texts.push(template.slice(from, match.index));
      from = match.index + match[0].length;
      holes.push({ sort: match[2], assignable: match[1] === "&", options: match[3]?.split(" ") ?? [] });
    }
    texts.push(template.slice(from));
    rules.push({ template, texts, holes, needs: when ? when.split(" ") : [], weight });
  }
}

/** Defines statements. Others follow each one, at its `$Next` or else at its end. */
export function statements(templates: string[], options?: { when?: string; weight?: number }): void {
  const continued = templates.map((text) => (text.includes("$Next") ? text : `${text} $Next`));
  define("S", continued, options);
}
