// What the output adds to a file: the import of the runtime, its hidden variables, and the notes that it uses.
import { initSync, parse } from "cjs-module-lexer";
import type { ModuleCode } from "../ir/units.ts";
import { hiddenVariables } from "./functions.ts";
import { quote, type Text } from "./text.ts";
import type { Writer } from "./writer.ts";

function importOf(w: Writer, { isCommonJs }: ModuleCode): string {
  const [name, specifier] = [w.name("arc"), quote(w.specifier)];
  return isCommonJs ? `const ${name} = require(${specifier}); ` : `import * as ${name} from ${specifier}; `;
}

function preambleOf(w: Writer, module: ModuleCode): string {
  if (module.counting === undefined) return w.usesRuntime ? importOf(w, module) : "";
  const { unit, boxes, libraries, tables, refreshes, needsRuntime } = module.counting;
  const size = w.layout.sizeOf(unit);
  const frame =
    size > 0
      ? [`${w.frame} = ${w.entry("frame")}(${size})`, `${w.name("job")} = { slots: ${w.frame}, suspended: true }`]
      : [];
  const variables = [...frame, ...hiddenVariables(w, unit), ...boxes];
  const declaration = variables.length > 0 ? `var ${variables.join(", ")}; ` : "";
  if (!w.usesRuntime && !needsRuntime) return declaration;
  // The runtime learns which libraries the project may meet before any of the module's own code runs.
  const setUp = `${w.entry("recognise")}(${libraries.map((each) => w.notes.library(each)).join(", ")}); `;
  const lookups = tables.map(
    ({ notes, key }) => `${w.entry("entryOf")}(${w.notes.library(notes)}, ${quote(key)}).lookedUp(); `,
  );
  return (
    importOf(w, module) + setUp + lookups.join("") + (refreshes ? `${w.entry("timersRefresh")}(); ` : "") + declaration
  );
}

/** Node finds the names that a CommonJS module exports by the look of its text, which counting changes. */
function exportHints(w: Writer, { source, isCommonJs, counting }: ModuleCode): string {
  if (!isCommonJs || counting === undefined || !/\.c?js$/.test(source.fileName)) return "";
  initSync();
  const { exports, reexports } = parse(source.text);
  const hints = exports.map((name) => `exports[${quote(name)}] = 0`);
  if (reexports.length > 0)
    hints.push(`module.exports = { ${reexports.map((name) => `...require(${quote(name)})`).join(", ")} }`);
  // The test is never true, but a tool that strips types cannot tell, and so keeps the hints.
  return hints.length === 0 ? "" : `\n;if (!${w.name("arc")}) ${hints.join(", ")};`;
}

export function writeModule(w: Writer, module: ModuleCode): Text {
  const preamble = (): string => {
    const text = preambleOf(w, module);
    return text !== "" && module.followsDirective ? `;${text}` : text;
  };
  return [
    { start: 0, end: module.start },
    { last: preamble },
    module.body,
    { last: () => w.notes.declarations + (w.usesRuntime ? exportHints(w, module) : "") },
  ];
}
