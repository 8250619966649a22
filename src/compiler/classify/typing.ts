// What is known of each file before the graph is built: its variables, types and notes. An edit leaves most of it true.
import type { SourceFile } from "typescript/ast";
import type { Notes } from "../../notes/define.ts";
import type { Edits, OpenProgram } from "../types/program.ts";
import { Types } from "../types/queries.ts";
import { type Signs, signsIn } from "./libraries.ts";
import { Members } from "./members.ts";
import { Notebook } from "./notebook.ts";
import { askDeclarations, askTypes } from "./questions.ts";
import type { Resolve } from "./flow/modules.ts";
import type { FileScopes } from "./scopes.ts";
import { TypeFacts } from "./type-facts.ts";

export class Typing {
  readonly types: Types;
  readonly notebook: Notebook;
  readonly facts: TypeFacts;
  readonly members: Members;
  readonly #scopes = new WeakMap<SourceFile, FileScopes>();
  readonly #signs = new WeakMap<FileScopes, Signs>();
  readonly #withDeclarations = new WeakSet<FileScopes>();

  constructor(program: OpenProgram, notes: readonly Notes[]) {
    this.types = new Types(program);
    this.notebook = new Notebook(notes);
    this.facts = new TypeFacts(this.types, this.notebook);
    this.members = new Members(this.types, this.notebook);
  }

  /** Each file's variables. From then on, its nodes have their types. */
  scopesOf(sources: readonly SourceFile[]): FileScopes[] {
    const untyped = sources.filter((source) => !this.#scopes.has(source));
    for (const file of askTypes(this.types, untyped)) this.#scopes.set(file.source, file);
    return sources.map((source) => this.#scopes.get(source)!);
  }

  signsIn(file: FileScopes, resolve: Resolve): Signs {
    if (!this.#signs.has(file)) this.#signs.set(file, signsIn(this, resolve, file));
    return this.#signs.get(file)!;
  }

  askDeclarations(files: readonly FileScopes[]): void {
    askDeclarations(
      this.types,
      files.filter((file) => !this.#withDeclarations.has(file)),
    );
    for (const file of files) this.#withDeclarations.add(file);
  }

  /** Forgets what the program's last update may have made untrue. */
  update(edits: Edits): void {
    for (const source of this.types.update(edits)) {
      this.#scopes.delete(source);
      this.members.forget(source);
    }
  }
}
