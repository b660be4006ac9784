/** Passes a command's arguments and input to the functions or blocks that it may name. */
import {
  commandNameOf,
  constraintOf,
  literalOf,
  nodesIn,
  variableNameOf,
  type Node,
} from '../tree.js';
import { bind } from './binding.js';
import type { Flow } from './flow.js';
import type { Scope } from './scope.js';
import { only, UNKNOWN, type Value } from './values.js';

/** Returns the command's output. Its elements must have been evaluated. */
export function call(flow: Flow, command: Node, input: Value[], caller: Scope): Value[] {
  const valuesOf = (element: Node) => flow.values.get(element.Argument ?? element) ?? [];
  const [first, ...rest]: Node[] = command.CommandElements;
  const name = commandNameOf(command)?.toLowerCase();
  const callees: { body: Node; parameters?: Node[] }[] = [
    ...flow.functions
      .filter((it) => it.Name.toLowerCase() === name)
      .map((it) => ({ body: it.Body, parameters: it.Parameters })),
    ...only(valuesOf(first), 'block'),
  ];
  const output = callees.flatMap(({ body, parameters = body.ParamBlock?.Parameters ?? [] }) => {
    const scope = flow.scopeOf(body);
    if (name) scope.outer.add(caller);
    if (input.length > 0) flow.add(scope.declare('_'), flow.unrolled(input));
    for (const [parameter, argument] of paired(parameters, rest)) {
      bind(flow, body, parameter, valuesOf(argument), argument);
    }
    return [...scope.output];
  });
  if (name === 'import-nativefunction')
    return [flow.madeBy(command, () => nativeType(flow, command))];
  return callees.length > 0 || name === undefined ? output : [UNKNOWN];
}

/** Gives each argument its parameter: first by name, then by position. */
function paired(parameters: Node[], elements: Node[]): [Node | undefined, Node][] {
  const free = [...parameters];
  const rest = [...elements];
  const named: [Node, Node][] = [];
  for (const flag of elements.filter(({ kind }) => kind === 'CommandParameter')) {
    const typed = flag.ParameterName.toLowerCase();
    const at = free.findIndex((it) => variableNameOf(it.Name).startsWith(typed));
    const [parameter] = at < 0 ? [] : free.splice(at, 1);
    const standsAlone =
      !parameter || flag.Argument || /^switch$/i.test(constraintOf(parameter) ?? '');
    const taken = rest.splice(rest.indexOf(flag), standsAlone ? 1 : 2);
    if (parameter) named.push([parameter, taken[taken.length - 1]]);
  }
  return [...named, ...rest.map((argument, at): [Node, Node] => [free[at], argument])];
}

/** Each function is declared as: library, name, return type, parameter types. */
function nativeType({ framework }: Flow, command: Node): Value {
  const functions = nodesIn(command)
    .filter(({ Elements: parts }) => parts?.length === 4 && literalOf(parts[0])?.endsWith('.dll'))
    .map(({ Elements: [, name, returns, parameters] }) => {
      const count = nodesIn(parameters).filter(({ kind }) => kind === 'TypeExpression').length;
      return [`${name.Value}/${count}`, framework.resolve(returns.TypeName)] as const;
    });
  return { is: 'native', functions: new Map(functions) };
}
