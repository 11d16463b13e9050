import protobuf from "protobufjs";

/** The part of the ONNX file format that we write, with the format's own field numbers. */
const SCHEMA = `
  syntax = "proto2";
  message Model { optional int64 irVersion = 1; optional Graph graph = 7; repeated Opset opsets = 8; }
  message Opset { optional string domain = 1; optional int64 version = 2; }
  message Graph {
    repeated Node nodes = 1; optional string name = 2; repeated Tensor initializers = 5;
    repeated Value inputs = 11; repeated Value outputs = 12;
  }
  message Node {
    repeated string inputs = 1; repeated string outputs = 2; optional string op = 4;
    repeated Attribute attributes = 5; optional string domain = 7;
  }
  message Attribute {
    optional string name = 1; optional float float = 2; optional int64 int = 3; optional string text = 4;
    optional Graph graph = 6; repeated int64 ints = 8; optional int32 kind = 20;
  }
  message Tensor {
    repeated int64 dims = 1; optional int32 type = 2; repeated float floats = 4; repeated int64 ints = 7; optional string name = 8;
    repeated Entry external = 13; optional int32 location = 14;
  }
  message Entry { optional string key = 1; optional string value = 2; }
  message Value { optional string name = 1; optional Type type = 2; }
  message Type { optional TensorType tensor = 1; }
  message TensorType { optional int32 element = 1; optional Shape shape = 2; }
  message Shape { repeated Dimension dims = 1; }
  message Dimension {}
`;

export const ELEMENT = { float32: 1, int32: 6, int64: 7, bool: 9, float16: 10, float64: 11, bfloat16: 16 } as const;
export const ATTRIBUTE = { float: 1, int: 2, text: 3, graph: 5, ints: 7 } as const;
export const EXTERNAL = 1;
export const CONTRIB = "com.microsoft";

export function encodeModel(graph: object): Uint8Array {
  const opsets = [
    { domain: "", version: 23 },
    { domain: CONTRIB, version: 1 },
  ];
  return protobuf.parse(SCHEMA).root.lookupType("Model").encode({ irVersion: 11, graph, opsets }).finish();
}
