import { defineNotes, type MemberNote, type Notes, type TypeNote } from "../define.ts";
import { rustObject } from "./wasm-bindgen.ts";

const memory: TypeNote = { ...rustObject, plain: true };
const movesReceiver: MemberNote = { receiver: "consumed" };
const borrowsUntilSettled: MemberNote = { receiver: "untilSettled" };

export const parquet: Notes = defineNotes({
  package: "parquet-wasm",
  versions: "~0.8.0",
  types: {
    ColumnChunkMetaData: memory,
    FileMetaData: memory,
    ParquetFile: memory,
    ParquetMetaData: memory,
    RecordBatch: memory,
    RowGroupMetaData: memory,
    Schema: memory,
    Table: memory,
    WriterProperties: memory,
    WriterPropertiesBuilder: memory,
    // These hand out raw addresses, which are used after the last mention of the object. So they are not plain.
    FFIData: rustObject,
    FFISchema: rustObject,
    FFIStream: { ...rustObject, frees: ["free", "drop"] },
  },
  // A getter makes a new object on each read.
  defaults: { read: { result: "owned" } },
  members: {
    "ParquetFile.read": borrowsUntilSettled,
    "ParquetFile.stream": borrowsUntilSettled,
    "RecordBatch.into*": movesReceiver,
    "RecordBatch.withSchema": { args: ["consumed"] },
    "Schema.into*": movesReceiver,
    "Table.into*": movesReceiver,
    // The setters look fluent, but each gives a new object.
    "WriterPropertiesBuilder.set*": movesReceiver,
    "WriterPropertiesBuilder.build": movesReceiver,
    transformParquetStream: { args: ["borrowed", "consumed"] },
    writeParquet: { args: ["consumed", "consumed"] },
  },
});
