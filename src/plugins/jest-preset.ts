// `preset: "tsarc"` in a Jest configuration.
import { sourceName } from "../file-names.ts";
import { ownModules } from "../installation.ts";

const preset: { transform: Record<string, string>; transformIgnorePatterns: string[] } = {
  transform: { [sourceName.source]: ownModules.get("tsarc/jest")! },
  // The runtime is an ES module, which Jest cannot `require` as it is.
  transformIgnorePatterns: ["^(?!.*/node_modules/tsarc/dist/).*/node_modules/"],
};
export default preset;
