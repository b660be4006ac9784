/** Checks each member that a script uses, on every type that its receiver may have. */
import type { Access, Framework } from './framework.js';
import type { Flow } from './inference/flow.js';
import { itemsOf, only, typeOf, UNKNOWN, type Value } from './inference/values.js';
import { infer } from './inference/walk.js';
import { accepts } from './overloads.js';
import { ACTUAL_TYPES, INTRINSIC_PROPERTIES, OWN_TYPES } from './built-ins.js';
import { accessOf, literalOf, nodesIn, type Node, type Refusal, type Script } from './tree.js';

export interface Use {
  /** As in `System.IO.File::Move/2` or `System.String.Length`. `?` is a receiver of unknown type. */
  readonly member: string;
  /** Undefined if 5.1 is not known to have the member. `script` is a field or a native function. */
  readonly foundIn?: 'framework' | 'powershell' | 'script';
}

/** An access, with what each of its arguments may be. */
type Call = Access & { readonly given?: Value[][] };

export function checkMembers(framework: Framework, scripts: readonly Script[]) {
  const flow = infer(
    framework,
    scripts.map(({ root }) => root),
  );
  const uses = scripts.flatMap(({ name: script, root }) =>
    nodesIn(root).flatMap((node) => {
      const found = node.Member
        ? membersAt(flow, node)
        : [...enumNamesAt(flow, node), ...propertiesAt(flow, node)];
      return found.map((use) => ({ script, line: node.line, ...use }));
    }),
  );
  const refusals = uses.flatMap(({ script, line, member, foundIn }): Refusal[] =>
    foundIn ? [] : [{ script, line, what: `member ${member}` }],
  );
  return { refusals, uses };
}

function membersAt({ framework, values }: Flow, node: Node): Use[] {
  const inferred = values.get(node.Expression) ?? [];
  const receiver = inferred.length > 0 ? inferred : [UNKNOWN];
  const access = accessOf(node);
  if (!access) {
    const isField = node.kind === 'MemberExpression' && only(receiver, 'table').length > 0;
    return [{ member: '(computed)', foundIn: isField ? 'script' : undefined }];
  }
  const call = { ...access, given: node.Arguments?.map((it: Node) => values.get(it) ?? []) };
  if (call.isStatic) return receiver.map((owner) => onType(framework, owner, call));
  return onInstance(framework, ownersFor(framework, receiver, call), call);
}

/** `'Read, Write'` names members where nothing but an enum is accepted. */
function enumNamesAt({ framework, conversions }: Flow, node: Node): Use[] {
  const types = conversions.get(node);
  if (!types?.every((type) => framework.definitionOf(type)?.isEnum)) return [];
  return (literalOf(node) as string).split(',').map((name) => {
    const uses = types.map((type) =>
      lookUp(framework, type, { name: name.trim(), isStatic: true }),
    );
    return uses.find(({ foundIn }) => foundIn) ?? uses[0];
  });
}

/** `[Diagnostics.ProcessStartInfo] @{ FileName = 'a' }` sets a property for each key. */
function propertiesAt({ framework, values }: Flow, node: Node): Use[] {
  if (node.kind !== 'ConvertExpression' || node.Child.kind !== 'Hashtable') return [];
  const cast = values.get(node) ?? [];
  // `[ordered]` and the like leave the hashtable as it is.
  if (only(cast, 'table').length > 0) return [];
  return node.Child.KeyValuePairs.map(([key]: Node[]) =>
    lookUp(framework, typeOf(cast[0]), { name: literalOf(key) ?? '(computed)', isStatic: false }),
  );
}

function onType(framework: Framework, owner: Value, call: Call): Use {
  const [native] = only([owner], 'native');
  if (!native) return lookUp(framework, only([owner], 'type')[0]?.name, call);
  const isDeclared = native.functions.has(signatureOf(call));
  return { member: `native::${signatureOf(call)}`, foundIn: isDeclared ? 'script' : undefined };
}

function onInstance(framework: Framework, owners: Value[], call: Call): Use[] {
  const name = call.name.toLowerCase();
  const isProperty = call.argumentCount === undefined;
  const types = [...new Set(owners.map(typeOf))];
  const uses = types.map((type): Use => {
    const use = lookUp(framework, type, call);
    const isIntrinsic = isProperty && !use.foundIn && INTRINSIC_PROPERTIES.includes(name);
    return isIntrinsic ? { member: `?.${call.name}`, foundIn: 'powershell' } : use;
  });
  const tables = only(owners, 'table');
  if (tables.length === 0) return uses;

  // Any part of a request may be a table, a list or a scalar, so one type with the member will do.
  const found = uses.filter(({ foundIn }) => foundIn);
  // By convention, a request's fields start in lower case and .NET's members do not.
  const isField = /^[a-z]/.test(call.name) || tables.some(({ fields }) => fields.has(name));
  if (isProperty && isField) return [{ member: `table.${call.name}`, foundIn: 'script' }];
  return found.length > 0 ? found : uses;
}

/** PowerShell looks in the items of a collection for a member that the collection lacks. */
function ownersFor(framework: Framework, receiver: Value[], call: Call): Value[] {
  const isCount = call.argumentCount === undefined && /^count$/i.test(call.name);
  return receiver.flatMap((value) => {
    const items = itemsOf(framework, value);
    if (!items || isCount || lookUp(framework, typeOf(value), call).foundIn) return [value];
    return items.length > 0 ? items : [UNKNOWN];
  });
}

function lookUp(framework: Framework, declared: string | undefined, call: Call): Use {
  const type = declared && !call.isStatic ? (ACTUAL_TYPES[declared] ?? declared) : declared;
  const member = `${type ?? '?'}${call.isStatic ? '::' : '.'}${signatureOf(call)}`;
  const overloads = type ? framework.find(type, call) : [];
  if (!type || !overloads.some((it) => accepts(framework, it, call.given ?? []))) return { member };
  return { member, foundIn: Object.hasOwn(OWN_TYPES, type) ? 'powershell' : 'framework' };
}

function signatureOf({ name, argumentCount }: Access): string {
  return argumentCount === undefined ? name : `${name}/${argumentCount}`;
}
