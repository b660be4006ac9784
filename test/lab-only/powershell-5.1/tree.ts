/** A parsed script, as ScriptTree.cs gives it. */
import type { Access } from './framework.js';

/** Has the properties of PowerShell's class of this name: `Pipeline` is a `PipelineAst`. */
export interface Node {
  readonly kind: string;
  readonly line: number;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  readonly [property: string]: any;
}

export interface Script {
  readonly name: string;
  readonly root: Node;
  readonly errors: readonly { id: string; line: number }[];
  readonly tokens: readonly { kind: string; text: string; line: number }[];
}

/** Something that 5.1 lacks, such as `member System.Convert::ToHexString/1`. */
export interface Refusal {
  readonly script: string;
  readonly line: number;
  readonly what: string;
}

export function childrenOf(node: Node): Node[] {
  return Object.values(node)
    .flat(2)
    .filter((value) => value?.kind !== undefined);
}

/** The node itself, and all below it. */
export function nodesIn(node: Node): Node[] {
  return [node, ...childrenOf(node).flatMap(nodesIn)];
}

/** The text of a string or bare word that has no variable in it. */
export function literalOf(node: Node | undefined): string | undefined {
  const isLiteral =
    node?.kind === 'StringConstantExpression' ||
    (node?.kind === 'ExpandableStringExpression' && node.NestedExpressions.length === 0);
  return isLiteral ? node.Value : undefined;
}

/** The first argument after a command's `-parameter`. */
export function argumentOf(command: Node, parameter: string): Node | undefined {
  const elements: Node[] = command.CommandElements;
  const at = elements.findIndex((it) => it.ParameterName?.toLowerCase() === parameter);
  return at < 0 ? undefined : (elements[at].Argument ?? elements[at + 1]);
}

export function commandNameOf(node: Node): string | undefined {
  return node.kind === 'Command' ? literalOf(node.CommandElements[0]) : undefined;
}

/** In lower case, and without its scope. */
export function variableNameOf(variable: Node): string {
  return variable.VariablePath.toLowerCase().replace(/^(script|global|local|private):/, '');
}

/** The type in brackets before a parameter. */
export function constraintOf(parameter: Node): string | undefined {
  return parameter.Attributes.find(({ kind }: Node) => kind === 'TypeConstraint')?.TypeName;
}

/** What a member expression asks for. Undefined if the member's name is computed. */
export function accessOf(node: Node): Access | undefined {
  const name = literalOf(node.Member);
  const isCall = node.kind === 'InvokeMemberExpression';
  const argumentCount = isCall ? (node.Arguments?.length ?? 0) : undefined;
  return name === undefined ? undefined : { name, isStatic: node.Static, argumentCount };
}
