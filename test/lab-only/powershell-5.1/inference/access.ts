/** What a member or an index yields, and what is stored under one. */
import { getOrCreate } from '../../../../src/support/maps.js';
import { STRING, type Access } from '../framework.js';
import { accessOf, literalOf, type Node } from '../tree.js';
import type { Flow } from './flow.js';
import { instanceOf, only, typeOf, UNKNOWN, type Slot, type Value } from './values.js';

export function readMember(flow: Flow, node: Node, receiver: Value[]): Value[] {
  const access = accessOf(node);
  if (!access) return [UNKNOWN];
  // PowerShell looks in the items of an array for a member that the array lacks.
  const owners = access.isStatic ? receiver : [...receiver, ...flow.unrolled(receiver)];
  return [...new Set(owners)].flatMap((owner) => {
    if (typeof owner !== 'string') {
      if (owner.is === 'unknown') return [UNKNOWN];
      if (owner.is === 'type' && access.isStatic) return resultOf(flow, owner.name, access, node);
      if (owner.is === 'native') {
        return instanceOf(owner.functions.get(`${access.name}/${access.argumentCount}`));
      }
    }
    const fields = access.argumentCount === undefined ? fieldsOf(owner, access.name) : [];
    return [...fields, ...resultOf(flow, typeOf(owner) as string, access, node)];
  });
}

export function readIndex(flow: Flow, target: Value, index: Node): Value[] {
  const key = literalOf(index);
  if (only([target], 'table').length > 0) return fieldsOf(target, key);
  if (typeof target !== 'string' && target.is !== 'list') return [UNKNOWN];
  if (typeof target === 'string' && !target.endsWith('[]')) {
    const items = resultOf(flow, target, { name: 'get_Item', isStatic: false, argumentCount: 1 });
    if (items.length > 0) return items;
  }
  if (key !== undefined) return [];
  return target === STRING ? ['System.Char'] : flow.unrolled([target]);
}

export function store(flow: Flow, owners: Value[], key: Node, values: Value[]): void {
  const name = literalOf(key)?.toLowerCase() ?? '*';
  for (const { fields } of only(owners, 'table')) {
    const field = getOrCreate(fields, name, (): Slot => new Set());
    flow.add(field, values);
  }
}

function resultOf(flow: Flow, type: string, access: Access, call?: Node): Value[] {
  const members = flow.framework.find(type, access);
  if (members.length === 0) return [];
  call?.Arguments?.forEach((argument: Node, index: number) => {
    const wanted = members.map(({ parameters = [] }) => parameters[index] ?? STRING);
    flow.noteConversion(argument, wanted);
  });
  // An interface repeats the member with a vaguer type.
  const [, ...vaguer] = flow.framework.lineageOf(members[0].type);
  return members.flatMap((member) => (vaguer.includes(member.type) ? [] : instanceOf(member.type)));
}

/** What a hashtable holds under this key, or under any if the key is computed. */
function fieldsOf(owner: Value, key: string | undefined): Value[] {
  return only([owner], 'table')
    .flatMap(({ fields }) => [...fields])
    .filter(([name]) => key === undefined || name === '*' || name === key.toLowerCase())
    .flatMap(([, slot]) => [...slot]);
}
