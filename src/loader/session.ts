// The compiled files of one running program.
import { spawnSync } from "node:child_process";
import { writeSync } from "node:fs";
import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import { type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import { UsageError } from "../compiler/api.ts";
import { typescriptName } from "../file-names.ts";
import { hasColour } from "../host/output.ts";
import { importsRuntime, installedPath, isProjectFile } from "../project-files.ts";
import type { Build, BuildReply, BuildRequest, BuiltFile } from "./build.ts";
import { readCache } from "./cache.ts";

/** A file cannot be compiled. The message is the whole report, and a stack would only bury it. */
export class CompileError extends Error {
  override stack = this.message;
}

/** Node cannot run such a file by itself, so it is compiled wherever it lies. */
export function needsCompiler(file: string): boolean {
  return typescriptName.test(file) || file.endsWith(".jsx");
}

type News = { build: Build } | { loaded: string };

export class Session {
  #build: Build | undefined;
  /** Files that are running, so their output can no longer change. */
  readonly #loaded = new Set<string>();
  /** JavaScript that the project or a test runner imports, or that is an entry. What only foreign code imports is foreign too. */
  readonly #wanted = new Map<string, "entry" | "import">();
  #peer: MessagePort | undefined;
  readonly #isGuest: boolean;

  /** `isGuest`: another host loads some of the project's files, which may import any of those that this one loads. */
  constructor({ isGuest = false } = {}) {
    this.#isGuest = isGuest;
  }

  /** Compiles an entry and all that it imports, so that an error anywhere stops the program before it starts. */
  start(entry: string): void {
    const build = this.#compile({ entries: [entry], wide: false });
    this.#adopt(build);
    const syntaxErrors = Object.values(build.syntaxErrors).join("\n");
    if (syntaxErrors) throw new UsageError(syntaxErrors);
    const errors = Object.values(build.errors).join("");
    if (errors) throw new CompileError(errors.trimEnd());
  }

  /** Keeps in step with a session on another thread that loads modules for the same program. */
  connect(peer: MessagePort): void {
    this.#peer = peer;
    if (this.#build) this.#tell({ build: this.#build });
  }

  /** Whether a file that is compiled already imports the runtime. */
  get usesRuntime(): boolean {
    return Object.values(this.#build?.files ?? {}).some(({ code }) => importsRuntime(code));
  }

  /** The built file, if it is compiled already. */
  find(file: string): BuiltFile | undefined {
    this.#listen();
    return this.#build?.files[file];
  }

  /** The text to run in place of a package's module, if that is compiled and Node takes it to be of that format. */
  packageCode(file: string | undefined, format: string | null | undefined): string | undefined {
    this.#listen();
    const built = file === undefined ? undefined : this.#build?.packages[file];
    return built?.format === format ? built?.code : undefined;
  }

  /** `importer` is absent for the entry of a process or a worker. */
  noteImport(file: string, specifier: string, importer: string | undefined): void {
    // A test runner names the project's files by their whole paths. A package's own imports are relative, or names.
    const isChosen = isAbsolute(specifier) || specifier.startsWith("file:");
    if (importer === undefined) return void this.#wanted.set(file, "entry");
    const isFromProject = this.find(importer) !== undefined || (this.#isGuest && isProjectFile(importer));
    if (isFromProject || (isChosen && installedPath.test(importer))) this.#wanted.set(file, "import");
  }

  /** The JavaScript to run for `file`, or nothing if the file is not the project's. */
  load(file: string): BuiltFile | undefined {
    if (!this.find(file) && !(this.#build && (file in this.#build.errors || file in this.#build.syntaxErrors))) {
      const isNamed = needsCompiler(file);
      if (!(isNamed || this.#wanted.has(file)) || !isProjectFile(file, { isNamed })) return undefined;
      try {
        if (!this.#build && this.#wanted.get(file) === "entry") this.start(file);
        else this.#extend(file);
      } catch (error) {
        throw error instanceof UsageError ? new CompileError(`tsarc: ${error.message}`) : error;
      }
    }
    const { files, errors, syntaxErrors } = this.#build!;
    if (file in syntaxErrors) throw new CompileError(`tsarc: ${syntaxErrors[file]}`);
    if (file in errors) throw new CompileError(errors[file].trimEnd());
    this.#loaded.add(file);
    this.#tell({ loaded: file });
    return files[file];
  }

  /** Takes in a file that no literal import names. It may make more of the running files' values counted. */
  #extend(file: string): void {
    const before = this.#build;
    const whole = this.#compile({
      entries: [...(before?.entries ?? []), file],
      wide: true,
      open: before?.open ?? this.#isGuest,
    });
    const isSame = (name: string): boolean => whole.files[name]?.digest === before?.files[name]?.digest;
    if (!before || [...this.#loaded].every(isSame)) return this.#adopt(whole);
    // Those files cannot change any more, so the new ones are compiled as the users of a built package are.
    const rest = this.#compile({ entries: [file], wide: true, open: true, finished: Object.keys(before.files) });
    const [files, packages] = [{ ...rest.files, ...before.files }, whole.packages];
    this.#adopt({ ...rest, entries: whole.entries, open: whole.open, files, packages });
  }

  #compile(wanted: Omit<BuildRequest, "colour">): Build {
    const request = { ...wanted, colour: hasColour(process.stderr) };
    return readCache(request) ?? compileInChild(request);
  }

  #adopt(build: Build): void {
    // On the hooks' thread, `console` would print late or not at all.
    for (const warning of build.warnings) if (!this.#build?.warnings.includes(warning)) writeSync(2, `${warning}\n\n`);
    this.#tell({ build });
    this.#build = build;
  }

  #tell(news: News): void {
    this.#peer?.postMessage(news);
  }

  #listen(): void {
    for (let next; this.#peer && (next = receiveMessageOnPort(this.#peer));) {
      const news = next.message as News;
      if ("build" in news) this.#build = news.build;
      else this.#loaded.add(news.loaded);
    }
  }
}

function compileInChild(request: BuildRequest): Build {
  const script = fileURLToPath(new URL("compile-process.js", import.meta.url));
  const child = spawnSync(process.execPath, [script, String(process.pid)], {
    input: JSON.stringify(request),
    stdio: ["pipe", 2, 2, "pipe"],
    // Preloads and debugger flags are meant for the program.
    env: { ...process.env, NODE_OPTIONS: "" },
    maxBuffer: Infinity,
  });
  if (child.error) throw child.error;
  if (child.status !== 0) throw new CompileError(`tsarc: the compiler stopped (${child.signal ?? child.status}).`);
  const reply = JSON.parse(String(child.output[3])) as BuildReply;
  if ("misuse" in reply) throw new UsageError(reply.misuse);
  return reply.build;
}
