/** Tells overloads with the same number of parameters apart, as far as PowerShell's conversions allow. */
import { BOOLEAN, STRING, type Framework, type Member } from './framework.js';
import type { Value } from './inference/values.js';

/** PowerShell converts these to nearly any type, so they rule no overload out. */
const PLIABLE = /^System\.(String|Char|Boolean|S?Byte|U?Int\d+|Single|Double|Decimal)$|\[\]$/;

/** `given` holds what each argument may be. */
export function accepts(framework: Framework, member: Member, given: Value[][]): boolean {
  const { parameters = [] } = member;
  return given.every((values, at) => {
    const wanted = parameters[Math.min(at, parameters.length - 1)];
    return values.length === 0 || values.some((value) => mayBecome(framework, value, wanted));
  });
}

function mayBecome(framework: Framework, value: Value, wanted: string): boolean {
  if (typeof value !== 'string' || PLIABLE.test(value)) return true;
  if (wanted === STRING || wanted === BOOLEAN || wanted.includes('!')) return true;
  if (framework.definitionOf(value)?.isEnum && PLIABLE.test(wanted)) return true;
  if (wanted.endsWith('[]')) return mayBecome(framework, value, wanted.slice(0, -2));
  // The value may be of a subtype of what its source declares.
  return framework.lineageOf(value).includes(wanted) || framework.lineageOf(wanted).includes(value);
}
