/** What PowerShell's operators yield. */
import { BOOLEAN, STRING } from '../framework.js';
import type { Node } from '../tree.js';
import type { Flow } from './flow.js';
import { itemsOf, only, type Value } from './values.js';

const ARITHMETIC = /^(Plus|Minus|Multiply|Divide|Rem|B(and|or|xor|not)|Sh[lr])/;
const COMPARISON = /^[IC](eq|ne|[gl][te]|(not)?(like|match))$/;

export function unary({ TokenKind: operator }: Node, operand: Value[]): Value[] {
  if (/Not|Exclaim/.test(operator)) return [BOOLEAN];
  if (operator === 'Join') return [STRING];
  return operator === 'Isplit' ? [`${STRING}[]`] : operand;
}

export function binary(flow: Flow, node: Node, left: Value[], right: Value[]): Value[] {
  const operator: string = node.Operator;
  const lists = left.filter((value) => itemsOf(flow.framework, value));
  if (operator === 'As') return only(right, 'type').map(({ name }) => name);
  if (operator === 'DotDot') return ['System.Int32[]'];
  if (/split$/.test(operator)) return [`${STRING}[]`];
  if (/^(Join|Format)$/.test(operator)) return [STRING];
  if (/replace$/.test(operator)) return lists.length > 0 ? [STRING, `${STRING}[]`] : [STRING];
  // A comparison filters an array.
  if (COMPARISON.test(operator)) return [BOOLEAN, ...lists];
  if (!ARITHMETIC.test(operator)) return [BOOLEAN];
  const isSpan = (value: Value) =>
    operator === 'Minus' && value === 'System.DateTime' && right.includes(value);
  const scalars = left
    .filter((value) => !lists.includes(value))
    .map((value) => (isSpan(value) ? 'System.TimeSpan' : value));
  if (lists.length === 0) return scalars;
  return [...scalars, ...flow.listOf(node, flow.unrolled([...lists, ...right]))];
}
