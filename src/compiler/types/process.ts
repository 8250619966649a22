// TypeScript's process, and what it does for code that needs no program.
import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import type { SourceFile } from "typescript/ast";
import { API } from "typescript/sync";
import { requireNode } from "../../engines.ts";
import type { ProjectOptions } from "../api.ts";
import type { CompilerOptions } from "./options.ts";
import { readTsconfigs, type Tsconfig } from "./tsconfig.ts";

type StartOptions = ConstructorParameters<typeof API>[0];

/** The file that a specifier leads to from a folder, and whether that is an installed package's. */
export type Resolver = (specifier: string, directory: string) => { file: string; isInstalled: boolean } | undefined;

export class TypeScript {
  /** Only this folder uses it. */
  readonly api: API;

  constructor(options: StartOptions) {
    this.api = start(options);
  }

  /** The tree lasts as long as the process. */
  parse(name: string, text: string): SourceFile {
    return this.api.createSourceFile(name, text).sourceFile;
  }

  /** The tree lasts until `use` returns. */
  withTree<Result>(name: string, text: string, use: (tree: SourceFile) => Result): Result {
    const parsed = this.api.createSourceFile(name, text);
    try {
      return use(parsed.sourceFile);
    } finally {
      parsed.dispose();
    }
  }

  transpile(fileName: string, text: string, compilerOptions: CompilerOptions): { text: string; map: string } {
    const { outputText, sourceMapText } = this.api.transpileModule(text, { fileName, compilerOptions });
    return { text: outputText, map: sourceMapText! };
  }

  tsconfigs(options: ProjectOptions, cwd: string, entries?: string[]): Tsconfig[] {
    return readTsconfigs(this.api, options, cwd, entries);
  }

  resolver(options: CompilerOptions): Resolver {
    const resolver = this.api.createModuleResolver(options);
    return (specifier, directory) => {
      const found = resolver.resolveModuleName(specifier, directory).resolvedModule;
      return found && { file: found.resolvedFileName, isInstalled: found.isExternalLibraryImport === true };
    };
  }

  close(): void {
    this.api.close();
  }
}

/** Waits for the end of its input, which comes when this process ends in any way, and then ends the process `$0`. */
const watchdog = `trap '' HUP INT TERM; read -r _; kill -KILL "$0"`;

/**
 * A busy checker does not notice that its client has gone, and a client that is waiting for it can run no signal
 * handler. So a third process watches. Windows needs none, because it ends a process's children with it.
 */
function start(options: StartOptions): API {
  requireNode();
  const api = new API(options);
  if (process.platform === "win32") return api;
  // The client does not give out its process. Its version is pinned, and a test guards this.
  const { child } = (api as unknown as { client: { channel: { child: ChildProcess } } }).client.channel;
  const watcher = spawn("sh", ["-c", watchdog, String(child.pid)], { stdio: ["pipe", "ignore", "ignore"] });
  // A system with no shell does without.
  watcher.on("error", () => undefined).unref();
  (watcher.stdin as Socket).unref();
  // Once the checker has exited, its process id may be reused.
  child.once("exit", () => watcher.kill("SIGKILL"));
  return api;
}
