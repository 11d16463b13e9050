import { lookUp, suggest } from "../../errors.js";
import { Float, str } from "../../python/values.js";
import { type Builtin, FILTERS, FUNCTIONS, methodsOf, TESTS } from "./builtins.js";
import { defined, isTrue, item, items, OPERATORS, slice, typeName, Undefined } from "./operators.js";
import { type Expression, parseTemplate, type Statement } from "./syntax.js";

/** Holds the variables, and under `ON_PRINT` whom to tell of all that is printed. */
type Scope = Map<string | typeof ON_PRINT, unknown>;

/** `isLiteral` says that the value is text of the template itself. */
export type OnPrint = (value: unknown, isLiteral: boolean) => void;

const ON_PRINT = Symbol("onPrint");

const CONSTANTS: Record<string, unknown> = {
  true: true,
  True: true,
  false: false,
  False: false,
  none: null,
  None: null,
};
const COMPARISONS = new Set(["==", "!=", "<", "<=", ">", ">="]);

/**
 * Compiles a task's Jinja template. The library's own interpreter follows JavaScript and lets a missing field pass as
 * empty text, so its tree is run here with Python's values, and whatever is missing or unknown is an error.
 */
export function compileTemplate(source: string): (variables: Record<string, unknown>, onPrint?: OnPrint) => string {
  const body = parseTemplate(source);
  return (variables, onPrint) =>
    render(body, new Map([...Object.entries(variables), [ON_PRINT, onPrint]] as [string, unknown][]));
}

function render(body: Statement[], scope: Scope): string {
  return body.map((statement) => run(statement, scope)).join("");
}

function run(node: Statement, scope: Scope): string {
  switch (node.type) {
    case "Comment":
      return "";
    case "If":
      return render(isTrue(value(node.test, scope)) ? node.body : node.alternate, scope);
    case "Set":
      assign(node.assignee, node.value ? evaluate(node.value, scope) : render(node.body, new Map(scope)), scope);
      return "";
    case "For":
      return loop(node, scope);
    default: {
      const printed = value(node, scope);
      (scope.get(ON_PRINT) as OnPrint | undefined)?.(printed, node.type === "StringLiteral");
      return str(printed);
    }
  }
}

function assign(target: Expression, assigned: unknown, scope: Scope): Scope {
  if (target.type === "Identifier") return scope.set(target.value, assigned);
  if (target.type !== "TupleLiteral") throw new Error("only names can be assigned to");
  const parts = items(defined(assigned));
  if (parts.length !== target.value.length)
    throw new Error(`${parts.length} values do not fit ${target.value.length} names`);
  for (const [index, part] of target.value.entries()) assign(part, parts[index], scope);
  return scope;
}

function loop(node: Extract<Statement, { type: "For" }>, scope: Scope): string {
  const { lhs: source, test } =
    node.iterable.type === "SelectExpression" ? node.iterable : { lhs: node.iterable, test: null };
  const turns = items(value(source, scope))
    .map((each) => assign(node.loopvar, each, new Map(scope)))
    .filter((turn) => !test || isTrue(value(test, turn)));
  const { length } = turns;
  const rendered = turns.map((turn, index0) => {
    const state = { index0, index: index0 + 1, first: index0 === 0, last: index0 === length - 1, length };
    return render(node.body, turn.set("loop", { ...state, revindex: length - index0, revindex0: length - index0 - 1 }));
  });
  return length > 0 ? rendered.join("") : render(node.defaultBlock, new Map(scope));
}

const value = (node: Expression, scope: Scope): unknown => defined(evaluate(node, scope));

/** Like `value`, but may give an `Undefined`. */
function evaluate(node: Expression, scope: Scope): unknown {
  switch (node.type) {
    case "StringLiteral":
    case "IntegerLiteral":
      return node.value;
    case "FloatLiteral":
      return new Float(node.value);
    case "ArrayLiteral":
    case "TupleLiteral":
      return node.value.map((each) => value(each, scope));
    case "ObjectLiteral":
      return Object.fromEntries([...node.value].map(([key, each]) => [str(value(key, scope)), value(each, scope)]));
    case "Identifier":
      if (Object.hasOwn(CONSTANTS, node.value)) return CONSTANTS[node.value];
      if (scope.has(node.value)) return scope.get(node.value);
      return new Undefined(
        `the document has no field "${node.value}"; ${suggest(
          node.value,
          [...scope.keys()].filter((key) => key !== ON_PRINT),
        )}`,
      );
    case "MemberExpression":
      return member(node, scope);
    case "CallExpression":
      return call(node, scope);
    case "FilterExpression": {
      const { callee, args } = node.filter.type === "CallExpression" ? node.filter : { callee: node.filter, args: [] };
      const name = nameOf(callee);
      const operand = name === "default" ? evaluate(node.operand, scope) : value(node.operand, scope);
      return apply(name, lookUp(FILTERS, name, "template filter"), [operand], args, scope);
    }
    case "TestExpression":
      return lookUp(TESTS, node.test.value, "template test")(evaluate(node.operand, scope)) !== node.negate;
    case "UnaryExpression": {
      const operand = value(node.argument, scope);
      return node.operator.value === "not" ? !isTrue(operand) : OPERATORS[node.operator.value]!(0, operand);
    }
    case "BinaryExpression":
      return binary(node, scope);
    case "SelectExpression":
      return isTrue(value(node.test, scope)) ? evaluate(node.lhs, scope) : "";
    case "Ternary":
      return evaluate(isTrue(value(node.condition, scope)) ? node.trueExpr : node.falseExpr, scope);
    default:
      throw new Error(`a ${node.type} is not supported in task templates; use a hook.`);
  }
}

function nameOf(node: Expression): string {
  if (node.type !== "Identifier") throw new Error("only filters, methods and range() can be called");
  return node.value;
}

function member(
  { object, property, computed }: Extract<Expression, { type: "MemberExpression" }>,
  scope: Scope,
): unknown {
  const container = value(object, scope);
  if (property.type !== "SliceExpression") {
    return item(container, !computed && property.type === "Identifier" ? property.value : value(property, scope));
  }
  const [start, stop, step] = [property.start, property.stop, property.step].map(
    (bound) => bound && value(bound, scope),
  );
  return slice(container, start, stop, step);
}

function call({ callee, args }: Extract<Expression, { type: "CallExpression" }>, scope: Scope): unknown {
  if (callee.type !== "MemberExpression") {
    return apply(nameOf(callee), lookUp(FUNCTIONS, nameOf(callee), "template function"), [], args, scope);
  }
  const receiver = value(callee.object, scope);
  const name = nameOf(callee.property);
  const methods = methodsOf(receiver);
  if (!Object.hasOwn(methods, name))
    throw new Error(`${name}() is not supported on ${typeName(receiver)}; use a hook.`);
  return apply(name, methods[name]!, [receiver], args, scope);
}

function apply(
  name: string,
  [parameters, body]: Builtin,
  receiver: unknown[],
  args: Expression[],
  scope: Scope,
): unknown {
  const values: unknown[] = [];
  for (const [index, arg] of args.entries()) {
    const isNamed = arg.type === "KeywordArgumentExpression";
    const place = isNamed ? parameters.indexOf(arg.key.value) : index;
    if (parameters[place] === undefined) throw new Error(`${name}() takes only (${parameters.join(", ")})`);
    values[place] = value(isNamed ? arg.value : arg, scope);
  }
  return body(...receiver, ...values);
}

function binary({ operator, left, right }: Extract<Expression, { type: "BinaryExpression" }>, scope: Scope): unknown {
  const first = value(left, scope);
  if (operator.value === "and") return isTrue(first) ? evaluate(right, scope) : first;
  if (operator.value === "or") return isTrue(first) ? first : evaluate(right, scope);
  // The tree does not tell `a < b < c` from `(a < b) < c`.
  if (COMPARISONS.has(operator.value) && left.type === "BinaryExpression" && COMPARISONS.has(left.operator.value)) {
    throw new Error('chained comparisons are not supported; join them with "and".');
  }
  return lookUp(OPERATORS, operator.value, "template operator")(first, value(right, scope));
}
