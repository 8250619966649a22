import { createLedger, watchFinalizers } from "../../corpus/probes/ledger.mjs";

const ledger = createLedger((handle) => handle.__wbg_ptr === 0);
watchFinalizers(ledger, (object) => typeof object.__destroy_into_raw === "function");

/** Counts the objects of every wasm-bindgen package. */
export const live = () => ledger.live();
