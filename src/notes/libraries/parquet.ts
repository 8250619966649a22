import { defineNotes, type Handle, type MemberNote, type Notes, type TypeNote } from "../define.ts";
import { has } from "./recognise.ts";
import { leftToFinalizer } from "./stand-ins.ts";
import { rustObject } from "./wasm-bindgen.ts";

const memory: TypeNote = { ...rustObject, plain: true };
const bytes = (value: Handle): number => (value.__wbg_ptr === 0 ? 0 : (value.heldBytes ?? value.getArrayMemorySize()));
const columns: TypeNote = {
  ...memory,
  bytes,
  standIn: (value) => leftToFinalizer(value, "__wbg_ptr", "free", bytes(value)),
};
const movesReceiver: MemberNote = { receiver: "consumed" };
const borrowsUntilSettled: MemberNote = { receiver: "untilSettled" };

export const parquet: Notes = defineNotes({
  package: "parquet-wasm",
  versions: "~0.8.0",
  root: has("readParquet", "writeParquet", "WriterPropertiesBuilder"),
  types: {
    ColumnChunkMetaData: {
      ...memory,
      is: (value) => typeof value.__wbg_ptr === "number" && "columnPath" in value && "encodings" in value,
    },
    FileMetaData: {
      ...memory,
      is: (value) => typeof value.__wbg_ptr === "number" && "createdBy" in value && "keyValueMetadata" in value,
    },
    ParquetFile: {
      ...memory,
      is: (value) => typeof value.__wbg_ptr === "number" && "metadata" in value && "read" in value && "stream" in value,
    },
    ParquetMetaData: { ...memory, is: (value) => typeof value.__wbg_ptr === "number" && "numRowGroups" in value },
    RecordBatch: {
      ...columns,
      is: (value) => typeof value.__wbg_ptr === "number" && "withSchema" in value && "intoFFI" in value,
    },
    RowGroupMetaData: {
      ...memory,
      is: (value) => typeof value.__wbg_ptr === "number" && "totalByteSize" in value && "columns" in value,
    },
    Schema: {
      ...memory,
      is: (value) => typeof value.__wbg_ptr === "number" && "withMetadata" in value && "intoFFI" in value,
    },
    Table: {
      ...columns,
      is: (value) => typeof value.__wbg_ptr === "number" && "recordBatches" in value && "intoFFI" in value,
    },
    // It has no members but its free method.
    WriterProperties: {
      ...memory,
      is: (value) =>
        typeof value.__wbg_ptr === "number" &&
        (value.constructor?.name === "WriterProperties" ||
          Object.getOwnPropertyNames(Object.getPrototypeOf(value)).length === 3),
    },
    WriterPropertiesBuilder: {
      ...memory,
      is: (value) => typeof value.__wbg_ptr === "number" && "setColumnCompression" in value,
    },
    // These hand out raw addresses, which are used after the last mention of the object. So they are not plain.
    FFIStream: {
      ...rustObject,
      is: (value) => typeof value.__wbg_ptr === "number" && "arrayAddrs" in value,
      frees: ["free", "drop"],
    },
    FFIData: {
      ...rustObject,
      is: (value) => typeof value.__wbg_ptr === "number" && "arrayAddr" in value && "schemaAddr" in value,
    },
    FFISchema: { ...rustObject, is: (value) => typeof value.__wbg_ptr === "number" && "addr" in value },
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
