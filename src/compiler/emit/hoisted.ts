// The notes that a module uses. Each is a function declaration after the module's last line, so it works in import
// cycles.
import type { MemberNote, Notes } from "../../notes/define.ts";
import * as builtIn from "../../notes/libraries/index.ts";
import { standard } from "../../notes/standard/index.ts";
import type { CountedType, Library, SiteReference } from "../ir/notes.ts";
import type { Entry } from "../ir/runtime.ts";
import { serialise } from "./notes.ts";
import { quote } from "./text.ts";

/** The names under which the runtime exports the built-in notes. */
const EXPORTS = new Map<Notes, string>([
  [standard, "standardNotes"],
  ...Object.entries(builtIn).map(([name, notes]): [Notes, string] => [notes, name]),
]);

const BROWSER = new Set(Object.values(builtIn).filter((notes) => notes.package === standard.package));

export class Hoisted {
  readonly #prefix: string;
  readonly #arc: string;
  readonly #libraries: readonly Library[];
  readonly #names = new Map<string, string>();
  readonly #ofLibrary = [new Map<Library, string>(), new Map<Library, string>()];

  constructor(prefix: string, libraries: readonly Library[]) {
    this.#prefix = prefix;
    this.#arc = `${prefix}arc`;
    this.#libraries = libraries;
  }

  #entry(entry: Entry): string {
    return `${this.#arc}.${entry}`;
  }

  #hoist(value: string, parameters = ""): string {
    const text = `(${parameters}) { return ${value}; }`;
    if (!this.#names.has(text)) this.#names.set(text, `${this.#prefix}n${this.#names.size + 1}`);
    return this.#names.get(text)!;
  }

  /** The name of a function that gives the library. The browser's counted types and streams are left out unless `whole`. */
  library(notes: Library, whole = this.#libraries.includes(notes)): string {
    const known = this.#ofLibrary[Number(whole)];
    if (!known.has(notes)) {
      const sources = notes.sources.filter((each) => !BROWSER.has(each) || whole);
      const texts = sources.map((each) => (EXPORTS.has(each) ? `${this.#arc}.${EXPORTS.get(each)}` : serialise(each)));
      known.set(notes, this.#hoist(`${this.#entry("libraryOf")}(${texts.join(", ")})`));
    }
    return known.get(notes)!;
  }

  #list(handles: readonly CountedType[]): string {
    const lists = [...new Set(handles.map(({ notes }) => notes))].map((notes) => {
      const names = handles.flatMap((each) => (each.notes === notes ? [quote(each.name)] : []));
      return `${this.#entry("kindsOf")}(${this.library(notes)}, ${names.join(", ")})`;
    });
    return lists.length === 1 ? lists[0] : `[${lists.map((list) => `...${list}`).join(", ")}]`;
  }

  /** The name of a function that gives these kinds. */
  kinds(handles: readonly CountedType[]): string {
    return this.#hoist(this.#list(handles));
  }

  /**
   * The name of a function that frees its second argument and gives back its first, for an object with no header.
   * Each kind has its own, which the engine specialises and inlines.
   */
  freeFunction(handle: CountedType): string {
    const kind = `(kind = ${this.#entry("hoisted")}(${this.#hoist(this.#list([handle]))})[0])`;
    const steps = [
      `${this.#entry("freesDirectly")}(value)`,
      `${kind}.is(value)`,
      ...(handle.note.freed ? ["!kind.freed(value)"] : []),
      "kind.free(value)",
    ];
    return this.#hoist(`${steps.join(" && ")}, result`, "result, value, kind");
  }

  /** The name of a function that gives a note, for the runtime to apply. */
  site({ member: { notes, note, key }, types: handles, receiver, facts }: SiteReference): string {
    const { via, returns, resultType: _, cancels: __, flow: ___, ...words }: MemberNote = note;
    // Functions are named and not copied, since those of the built-in notes use their modules' variables.
    const whole = [...BROWSER].some(({ members = {} }) => (key ?? "") in members) || undefined;
    const entry = (): string => `${this.#entry("entryOf")}(${this.library(notes, whole)}, ${quote(key ?? "")})`;
    const made = {
      ...(typeof via === "function" && { via: `${entry()}.via` }),
      ...(returns && { returns: `${entry()}.returns` }),
    };
    const guard = receiver === undefined ? {} : { receiver: `${this.#list([receiver])}[0]` };
    return this.#hoist(
      `${this.#entry("siteOf")}(${serialise(words, made)}, ${this.#list(handles)}, ${serialise(facts, guard)})`,
    );
  }

  get declarations(): string {
    return [...this.#names].map(([text, name]) => `\nfunction ${name}${text}`).join("");
  }
}
