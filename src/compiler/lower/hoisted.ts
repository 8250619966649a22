// The notes that a module uses. Each is given by a function declaration after its last line, which works in import cycles too.
import type { MemberNote, Notes } from "../../notes/define.ts";
import * as builtIn from "../../notes/libraries/index.ts";
import { isSimple } from "../../notes/lookup.ts";
import { standard } from "../../notes/standard/index.ts";
import type { Noted } from "../classify/members.ts";
import type { Handle, Package } from "../classify/notebook.ts";
import { type Code, quote } from "../emit/code.ts";
import { serialise } from "../emit/notes.ts";

/** The names under which the runtime exports the built-in notes. */
const EXPORTS = new Map<Notes, string>([
  [standard, "standardNotes"],
  ...Object.entries(builtIn).map(([name, notes]): [Notes, string] => [notes, name]),
]);

const BROWSER = new Set(Object.values(builtIn).filter((notes) => notes.package === standard.package));

/** What the compiler knows about one call. The runtime's `Site` says what each means. */
export type SiteFacts = Partial<
  Record<"constructs" | "awaited" | "drains" | "quiet" | "marks" | "at" | "hosted", true | number>
> & { receiver?: Handle };

export class Hoisted {
  readonly #prefix: string;
  readonly #arc: string;
  readonly #libraries: readonly Package[];
  readonly #names = new Map<string, string>();
  readonly #ofLibrary = [new Map<Package, string>(), new Map<Package, string>()];

  constructor(prefix: string, libraries: readonly Package[]) {
    this.#prefix = prefix;
    this.#arc = `${prefix}arc`;
    this.#libraries = libraries;
  }

  #hoist(value: string, parameters = ""): string {
    const text = `(${parameters}) { return ${value}; }`;
    if (!this.#names.has(text)) this.#names.set(text, `${this.#prefix}n${this.#names.size + 1}`);
    return this.#names.get(text)!;
  }

  /** The name of a function that gives the library. The browser's counted types and streams are left out unless `whole`. */
  library(notes: Package, whole = this.#libraries.includes(notes)): string {
    const known = this.#ofLibrary[Number(whole)];
    if (!known.has(notes)) {
      const sources = notes.sources.filter((each) => !BROWSER.has(each) || whole);
      const texts = sources.map((each) => (EXPORTS.has(each) ? `${this.#arc}.${EXPORTS.get(each)}` : serialise(each)));
      known.set(notes, this.#hoist(`${this.#arc}.libraryOf(${texts.join(", ")})`));
    }
    return known.get(notes)!;
  }

  #list(handles: readonly Handle[]): string {
    const lists = [...new Set(handles.map(({ notes }) => notes))].map((notes) => {
      const names = handles.flatMap((each) => (each.notes === notes ? [quote(each.name)] : []));
      return `${this.#arc}.kindsOf(${this.library(notes)}, ${names.join(", ")})`;
    });
    return lists.length === 1 ? lists[0] : `[${lists.map((list) => `...${list}`).join(", ")}]`;
  }

  /** The name of a function that gives these kinds. */
  kinds(handles: readonly Handle[]): Code {
    return () => this.#hoist(this.#list(handles));
  }

  /**
   * The name of a function that frees its second argument and gives back its first, if one of this kind needs no header.
   * Each kind has its own, which the engine specialises and inlines.
   */
  freeFunction(handle: Handle): Code | undefined {
    if (!isSimple(handle.note)) return undefined;
    return () => {
      const kind = `(kind = ${this.#arc}.hoisted(${this.#hoist(this.#list([handle]))})[0])`;
      const steps = [
        `${this.#arc}.freesDirectly(value)`,
        `${kind}.is(value)`,
        ...(handle.note.freed ? ["!kind.freed(value)"] : []),
        "kind.free(value)",
      ];
      return this.#hoist(`${steps.join(" && ")}, result`, "result, value, kind");
    };
  }

  /** The name of a function that gives a note, for the runtime to apply. */
  site({ notes, note, key }: Noted, handles: readonly Handle[], { receiver, ...facts }: SiteFacts = {}): Code {
    return () => {
      const { via, returns, resultType: _, cancels: __, flow: ___, ...words }: MemberNote = note;
      // Functions are named and not copied, since those of the built-in notes use their modules' variables.
      const whole = [...BROWSER].some(({ members = {} }) => (key ?? "") in members) || undefined;
      const entry = (): string => `${this.#arc}.entryOf(${this.library(notes, whole)}, ${quote(key ?? "")})`;
      const made = {
        ...(typeof via === "function" && { via: `${entry()}.via` }),
        ...(returns && { returns: `${entry()}.returns` }),
      };
      const guard = receiver === undefined ? {} : { receiver: `${this.#list([receiver])}[0]` };
      return this.#hoist(
        `${this.#arc}.siteOf(${serialise(words, made)}, ${this.#list(handles)}, ${serialise(facts, guard)})`,
      );
    };
  }

  get declarations(): string {
    return [...this.#names].map(([text, name]) => `\nfunction ${name}${text}`).join("");
  }
}
