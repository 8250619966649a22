// The loader's `require` half on a Node whose module hooks do not see `require`.
import Module from "node:module";
import { toCommonJs } from "../host/common-js.ts";
import { attempts, firstResolved } from "./hooks.ts";
import type { Session } from "./session.ts";

interface Loading {
  filename: string | null;
  _compile(code: string, file: string, format?: string): void;
}

interface Internals {
  _resolveFilename: (specifier: string, parent: Loading | null | undefined, ...rest: unknown[]) => string;
  _extensions: Record<string, (module: Loading, file: string) => void>;
}

export function installRequireHooks(session: Session): void {
  const internals = Module as unknown as Internals;
  const { _resolveFilename: resolveFilename, _extensions: extensions } = internals;
  internals._resolveFilename = (specifier, parent, ...rest) => {
    const importer = parent?.filename ?? undefined;
    const file = firstResolved(attempts(session, specifier, importer, false), (name) =>
      resolveFilename.call(Module, name, parent, ...rest),
    );
    if (importer !== undefined) session.noteImport(file, specifier, importer);
    return file;
  };

  // Node gives every extension that it does not know to the `.js` handler.
  const loadJavaScript = extensions[".js"];
  extensions[".js"] = (module, file) => {
    const built = session.load(file);
    // This Node can `require` an ES module, but would load that module's own imports with no hooks.
    if (built) module._compile(built.format === "module" ? toCommonJs(built.code, file) : built.code, file, "commonjs");
    else {
      const code = session.packageCode(file, "commonjs");
      if (code === undefined) loadJavaScript(module, file);
      else module._compile(code, file, "commonjs");
    }
  };
}
