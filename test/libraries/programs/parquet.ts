import { run, staysFlat } from "./cases.ts";
import { live } from "./rust-probe.mjs";
import * as parquet from "parquet-wasm/node";
import { readFileSync } from "node:fs";

/** An Arrow stream of two batches, each with the column `n`: 1, 2, 3. */
const arrow = readFileSync(new URL("two-batches.arrows", import.meta.url));
const table = (): parquet.Table => parquet.Table.fromIPCStream(arrow);
const file = parquet.writeParquet(table());
const rows = (source: parquet.Table): number[] => source.recordBatches().map((batch) => batch.numRows);

async function builderMovesAtEachStep() {
  let builder = new parquet.WriterPropertiesBuilder().setCompression(parquet.Compression.SNAPPY);
  for (const size of [4, 2]) builder = builder.setMaxRowGroupSize(size);
  const bytes = parquet.writeParquet(table(), builder.setCreatedBy("tsarc").build());
  const metadata = (await parquet.ParquetFile.fromFile(new Blob([bytes.slice()]))).metadata();
  console.log(
    metadata.fileMetadata().createdBy(),
    metadata.rowGroups().map((group) => group.columns()[0].numValues()),
  );
}

function gettersAndElementsAreOwned() {
  const source = table();
  const [, second] = table().recordBatches();
  console.log(
    source.schema.indexOf("n"),
    source.schema.indexOf("n"),
    second.slice(1, 2).numRows,
    source.recordBatch(9),
  );
}

function receiversAndArgumentsAreMoved() {
  const batch = table().recordBatch(0)!;
  const schema = batch.schema.withMetadata(new Map([["unit", "m"]]));
  const labelled = batch.withSchema(schema);
  console.log(labelled.schema.metadata().get("unit"), batch.numRows);
  console.log(rows(parquet.Table.fromIPCStream(labelled.intoIPCStream())), table().intoFFI().numArrays());
}

async function readOutlastsItsFile() {
  const start = async () => ({
    pending: (await parquet.ParquetFile.fromFile(new Blob([file.slice()]))).read({ batchSize: 4 }),
  });
  const { pending } = await start();
  console.log(rows(await pending));
}

async function batchesPassThroughStreams() {
  const batches = table().recordBatches();
  const stream = new ReadableStream<parquet.RecordBatch>({
    start(controller) {
      for (const batch of batches) controller.enqueue(batch);
      controller.close();
    },
  });
  batches.length = 0;
  const sizes: number[] = [];
  for await (const batch of stream) sizes.push(batch.numRows);
  console.log(sizes);
}

function roundTrips() {
  staysFlat(live, () => {
    const read = parquet.readParquet(file);
    if (read.schema.indexOf("n") !== 0 || rows(read)[0] !== 6) throw new Error("wrong table");
    read.intoIPCStream();
  });
}

const cases = [
  builderMovesAtEachStep,
  gettersAndElementsAreOwned,
  receiversAndArgumentsAreMoved,
  readOutlastsItsFile,
  batchesPassThroughStreams,
  roundTrips,
];
for (const each of cases) await run(live, each.name, each);
