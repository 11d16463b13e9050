import type { StoredTensor } from "../weights/tensors.js";
import { ATTRIBUTE, CONTRIB, ELEMENT, EXTERNAL } from "./proto.js";

/** The name of a tensor in a graph. */
export type Value = string;
export type Element = keyof typeof ELEMENT;
/** A bare number is an integer. */
type Attribute = number | { float: number } | string | number[] | Graph;
type Attributes = Record<string, Attribute>;

function encodeAttribute(name: string, value: Attribute): object {
  if (typeof value === "number") return { name, kind: ATTRIBUTE.int, int: value };
  if (typeof value === "string") return { name, kind: ATTRIBUTE.text, text: value };
  if (Array.isArray(value)) return { name, kind: ATTRIBUTE.ints, ints: value };
  if (value instanceof Graph) return { name, kind: ATTRIBUTE.graph, graph: value.proto };
  return { name, kind: ATTRIBUTE.float, float: value.float };
}

/** Builds an ONNX graph, one operator at a time. */
export class Graph {
  readonly proto = {
    name: "graph",
    nodes: [] as { outputs: Value[]; [field: string]: unknown }[],
    initializers: [] as object[],
    inputs: [] as object[],
    outputs: [] as object[],
  };

  private readonly constants = new Set<Value>();

  /** A branch shares the counter of the graph around it, since names must be unique across both. */
  constructor(private readonly names = { used: 0 }) {}

  input(name: string, element: Element, rank: number): Value {
    const shape = { dims: Array.from({ length: rank }, () => ({})) };
    this.proto.inputs.push({ name, type: { tensor: { element: ELEMENT[element], shape } } });
    return name;
  }

  /** Renames `value`, which no operator may have used yet, and makes it an output. */
  output(name: string, value: Value, element: Element = "float32"): Value {
    const { outputs } = this.proto.nodes.findLast((node) => node.outputs.includes(value))!;
    outputs[outputs.indexOf(value)] = name;
    this.proto.outputs.push({ name, type: { tensor: { element: ELEMENT[element] } } });
    return name;
  }

  /** Adds an operator with one output. A name that starts with `ms.` is one of ONNX Runtime's own. */
  op(type: string, inputs: Value[], attributes: Attributes = {}): Value {
    return this.ops(type, inputs, attributes, 1)[0]!;
  }

  ops(type: string, inputs: Value[], attributes: Attributes, count: number): Value[] {
    const outputs = Array.from({ length: count }, () => this.name());
    this.proto.nodes.push({
      op: type.replace(/^ms\./, ""),
      domain: type.startsWith("ms.") ? CONTRIB : "",
      inputs,
      outputs,
      attributes: Object.entries(attributes).map(([name, value]) => encodeAttribute(name, value)),
    });
    return outputs;
  }

  /** Runs one of two branches. Both may use any value of this graph. */
  choose(condition: Value, whenTrue: (branch: Graph) => Value, whenFalse: (branch: Graph) => Value): Value {
    const [then_branch, else_branch] = [whenTrue, whenFalse].map((build) => {
      const branch = new Graph(this.names);
      branch.output(this.name(), build(branch));
      return branch;
    }) as [Graph, Graph];
    return this.op("If", [condition], { then_branch, else_branch });
  }

  ints(...values: number[]): Value {
    return this.initializer({ type: ELEMENT.int64, dims: [values.length], ints: values });
  }

  floats(...values: number[]): Value {
    return this.initializer({ type: ELEMENT.float32, dims: [values.length], floats: values });
  }

  cast(value: Value, element: Element): Value {
    return this.op("Cast", [value], { to: ELEMENT[element] });
  }

  /**
   * Casts a constant. Of an operator's inputs, ONNX Runtime computes first the one that comes last in the graph. So this
   * goes to the front, or else all casts would run before any product and be in memory at once.
   */
  castLate(constant: Value, element: Element): Value {
    const cast = this.cast(constant, element);
    if (this.constants.has(constant)) this.proto.nodes.unshift(this.proto.nodes.pop()!);
    return cast;
  }

  /** Bends values so that they stay below `cap`, if there is one. */
  softCap(value: Value, cap: number | undefined): Value {
    if (cap === undefined) return value;
    return this.op("Mul", [this.op("Tanh", [this.op("Div", [value, this.floats(cap)])]), this.floats(cap)]);
  }

  /** A constant whose bytes stay in the file `location`. */
  external({ shape, offset, length }: StoredTensor, element: Element, location: string): Value {
    const external = Object.entries({ location, offset, length }).map(([key, value]) => ({ key, value: `${value}` }));
    return this.initializer({ type: ELEMENT[element], dims: shape, external, location: EXTERNAL });
  }

  /** A 0 keeps that dimension as it is, and a -1 takes what is left. */
  reshape(value: Value, ...shape: number[]): Value {
    return this.op("Reshape", [value, this.ints(...shape)]);
  }

  transpose(value: Value, ...perm: number[]): Value {
    return this.op("Transpose", [value], { perm });
  }

  private initializer(tensor: object): Value {
    const name = this.name();
    this.proto.initializers.push({ name, ...tensor });
    this.constants.add(name);
    return name;
  }

  private name(): Value {
    return `v${this.names.used++}`;
  }
}
