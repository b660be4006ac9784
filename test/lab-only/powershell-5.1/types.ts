/** Checks each type that a script names, in brackets or in a string. */
import type { Framework } from './framework.js';
import { LOADED_ASSEMBLIES, OTHER_ASSEMBLIES } from './built-ins.js';
import { argumentOf, commandNameOf, literalOf, nodesIn } from './tree.js';
import type { Node, Refusal, Script } from './tree.js';

const DOTTED_NAME = /^([A-Z]\w*)(\.[A-Z]\w*)+(\[.*\])?$/;

export function checkTypes(framework: Framework, scripts: readonly Script[]) {
  const types = new Set<string>();
  const refusals: Refusal[] = [];
  for (const { name: script, root } of scripts) {
    const nodes = nodesIn(root);
    const refuse = ({ line }: Node, what: string) => refusals.push({ script, line, what });
    const added = nodes.flatMap((node) => addedAssembly(node) ?? []);
    const loaded = [...LOADED_ASSEMBLIES, ...added.map(literalOf)];
    for (const node of added) {
      const name = literalOf(node) ?? '(computed)';
      if (![...LOADED_ASSEMBLIES, ...OTHER_ASSEMBLIES].includes(name))
        refuse(node, `assembly ${name}`);
    }
    for (const node of nodes) {
      const written = added.includes(node) ? undefined : typeNamedBy(framework, node);
      if (written === undefined) continue;
      const type = framework.resolve(written);
      const assembly = type && framework.definitionOf(type)?.assembly;
      if (!type) refuse(node, `type ${written}`);
      else if (assembly && !loaded.includes(assembly)) refuse(node, `unloaded type ${written}`);
      else types.add(type);
    }
  }
  return { refusals, types };
}

function addedAssembly(node: Node): Node | undefined {
  const isAddType = commandNameOf(node)?.toLowerCase() === 'add-type';
  return isAddType ? argumentOf(node, 'assemblyname') : undefined;
}

function typeNamedBy(framework: Framework, node: Node): string | undefined {
  if (node.TypeName) return node.TypeName;
  const text = literalOf(node) ?? '';
  // A string may reach a cast by any route, so each is judged that looks like a type.
  const [, first] = DOTTED_NAME.exec(text) ?? [];
  if (first && framework.isNamespace(first) && !framework.isNamespace(text)) return text;
  // An assembly may follow the name.
  return literalOf(operandForType(node))?.replace(/,[^\]]*$/, '');
}

function operandForType(node: Node): Node | undefined {
  const isType = (it?: Node) => /^(system\.)?type$/i.test(it?.TypeName ?? '');
  if (/^(As|Is|IsNot)$/.test(node.Operator ?? '')) return node.Right;
  if (isType(node.Type)) return node.Child;
  if (isType(node.Expression) && /^GetType$/i.test(node.Member?.Value)) return node.Arguments?.[0];
  if (commandNameOf(node)?.toLowerCase() !== 'new-object') return undefined;
  return argumentOf(node, 'typename') ?? node.CommandElements[1];
}
