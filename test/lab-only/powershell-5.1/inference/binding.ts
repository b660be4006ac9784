/** What a cast or a parameter makes of a value. */
import { constraintOf, literalOf, variableNameOf, type Node } from '../tree.js';
import type { Flow } from './flow.js';
import { instanceOf, only, typeOf, UNKNOWN, type Value } from './values.js';

/** `source` is the expression that gave the values. */
export function convert(flow: Flow, written: string, values: Value[], source?: Node): Value[] {
  const { framework } = flow;
  const type = framework.resolve(written);
  if (type === undefined) return [UNKNOWN];
  flow.noteConversion(source, [type]);
  if (/^(ordered|pscustomobject|object|ref)$/i.test(written)) return values;
  const named = type === 'System.Type' && framework.resolve(literalOf(source) ?? '');
  if (source && named) return [flow.madeBy(source, () => ({ is: 'type', name: named }))];
  // A block that becomes a delegate is called with the delegate's parameters.
  for (const { body } of only(values, 'block')) {
    const invoke = framework.definitionOf(type)?.members.find(({ name }) => name === 'Invoke');
    const parameters: Node[] = body.ParamBlock?.Parameters ?? [];
    invoke?.parameters?.forEach((it, at) => bind(flow, body, parameters[at], instanceOf(it)));
  }
  return [type, ...values.filter((value) => typeof value !== 'string' && typeOf(value) === type)];
}

export function bind(
  flow: Flow,
  body: Node,
  parameter: Node | undefined,
  values: Value[],
  source?: Node,
): void {
  if (!parameter) return;
  const type = constraintOf(parameter);
  const slot = flow.scopeOf(body).declare(variableNameOf(parameter.Name));
  flow.add(slot, type ? convert(flow, type, values, source) : values);
}
