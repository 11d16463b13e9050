import { TestEnvironment } from "jest-environment-node";

const SHARED = {
  ArrayBuffer,
  Uint8Array,
  Uint16Array,
  Int32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  structuredClone,
};

/** ONNX Runtime's tensors must be typed arrays of the outer realm, not of Jest's sandbox. */
export default class extends TestEnvironment {
  constructor(...args) {
    super(...args);
    Object.assign(this.global, SHARED);
  }
}
