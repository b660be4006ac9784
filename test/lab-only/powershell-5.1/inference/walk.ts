/**
 * Works out what each expression may yield. PowerShell's own inference stops at an untyped
 * parameter, which most receivers are. This follows values through calls, hashtables and pipelines,
 * and ignores the order of statements: a variable may hold all that is ever put in it.
 */
import { STRING, type Framework } from '../framework.js';
import { AUTOMATIC_VARIABLES } from '../built-ins.js';
import { childrenOf, nodesIn, variableNameOf, type Node } from '../tree.js';
import { readIndex, readMember, store } from './access.js';
import { bind, convert } from './binding.js';
import { call } from './calls.js';
import { Flow } from './flow.js';
import { binary, unary } from './operators.js';
import type { Scope } from './scope.js';
import { UNKNOWN, type Value } from './values.js';

interface Context {
  readonly flow: Flow;
  readonly scope: Scope;
  /** Variables that hold something particular just here: `$_` in a catch, or after `-is`. */
  readonly narrowed?: Readonly<Record<string, Value[]>>;
}

export function infer(framework: Framework, roots: readonly Node[]): Flow {
  const functions = roots.flatMap(nodesIn).filter(({ kind }) => kind === 'FunctionDefinition');
  const flow = new Flow(framework, functions);
  flow.settle(() => roots.forEach((root) => evaluate(root, { flow, scope: flow.top })));
  return flow;
}

function evaluate(node: Node | undefined, context: Context): Value[] {
  if (!node) return [];
  const values = [...new Set(expression(node, context) ?? statement(node, context))];
  context.flow.values.set(node, values);
  return values;
}

function expression(node: Node, context: Context): Value[] | undefined {
  const { flow } = context;
  const visit = (child?: Node) => evaluate(child, context);
  switch (node.kind) {
    case 'ConstantExpression':
    case 'StringConstantExpression':
      return [node.StaticType];
    case 'ExpandableStringExpression':
      node.NestedExpressions.forEach(visit);
      return [STRING];
    case 'TypeExpression': {
      const name = flow.framework.resolve(node.TypeName);
      return [name ? flow.madeBy(node, () => ({ is: 'type', name })) : UNKNOWN];
    }
    case 'VariableExpression':
      return read(variableNameOf(node), context);
    case 'ConvertExpression':
      return convert(flow, node.Type.TypeName, visit(node.Child), node.Child);
    case 'ArrayLiteral':
      return flow.listOf(node, node.Elements.flatMap(visit));
    case 'ArrayExpression':
      return flow.listOf(node, visit(node.SubExpression));
    case 'Hashtable': {
      const table = flow.madeBy(node, () => ({ is: 'table', fields: new Map() }));
      for (const [key, value] of node.KeyValuePairs) {
        visit(key);
        store(flow, [table], key, visit(value));
      }
      return [table];
    }
    case 'MemberExpression':
    case 'InvokeMemberExpression':
      [node.Member, ...(node.Arguments ?? [])].forEach(visit);
      return readMember(flow, node, visit(node.Expression));
    case 'IndexExpression':
      visit(node.Index);
      return visit(node.Target).flatMap((target) => readIndex(flow, target, node.Index));
    case 'BinaryExpression':
      return binary(flow, node, visit(node.Left), visit(node.Right));
    case 'UnaryExpression':
      return unary(node, visit(node.Child));
    case 'ScriptBlockExpression':
      define(node.ScriptBlock, node.ScriptBlock.ParamBlock?.Parameters, context);
      return [flow.madeBy(node, () => ({ is: 'block', body: node.ScriptBlock }))];
  }
}

/** Returns what the statement puts out. */
function statement(node: Node, context: Context): Value[] {
  const { flow, scope } = context;
  const visit = (child?: Node) => evaluate(child, context);
  switch (node.kind) {
    case 'AssignmentStatement': {
      const right = visit(node.Right);
      const values =
        node.Operator === 'Equals' ? right : binary(flow, node, visit(node.Left), right);
      assign(node.Left, values, context);
      // A property converts what it is given to its own type.
      const types = (flow.values.get(node.Left) ?? []).filter((it) => typeof it === 'string');
      if (node.Left.Member && types.length > 0) flow.noteConversion(node.Right.Expression, types);
      return values;
    }
    case 'FunctionDefinition':
      if (node.IsFilter) flow.scopeOf(node.Body).declare('_');
      define(node.Body, node.Parameters ?? node.Body.ParamBlock?.Parameters, {
        flow,
        scope: flow.top,
      });
      return [];
    case 'Pipeline':
      return (node.PipelineElements as Node[]).reduce<Value[]>((input, element) => {
        const values = visit(element);
        return element.kind === 'Command' ? call(flow, element, input, scope) : values;
      }, []);
    case 'StatementBlock':
    case 'NamedBlock':
      node.Traps?.forEach(visit);
      return node.Statements.flatMap((it: Node) => {
        const values = visit(it);
        if (it.kind === 'AssignmentStatement') return [];
        // A command has unrolled its output already.
        return it.PipelineElements?.at(-1).Expression ? flow.unrolled(values) : values;
      });
    case 'ReturnStatement':
      flow.add(scope.output, flow.unrolled(visit(node.Pipeline)));
      return [];
    case 'IfStatement':
      return (node.Clauses as Node[][])
        .flatMap(([test, body]) => evaluate(body, passing(test, context)))
        .concat(visit(node.ElseClause));
    case 'SwitchStatement': {
      const inside = narrow(context, '_', flow.unrolled(visit(node.Condition)));
      for (const [test] of node.Clauses) visit(test);
      const bodies = [...(node.Clauses as Node[][]).map(([, body]) => body), node.Default];
      return bodies.flatMap((body) => evaluate(body, inside));
    }
    case 'CatchClause':
    case 'TrapStatement':
      return evaluate(node.Body, narrow(context, '_', ['ErrorRecord']));
    case 'ForEachStatement':
      assign(node.Variable, flow.unrolled(visit(node.Condition)), context);
      return visit(node.Body);
    case 'ScriptBlock':
    case 'TryStatement':
    case 'CommandExpression':
    case 'ParenExpression':
    case 'SubExpression':
      return childrenOf(node).flatMap(visit);
    default:
      // Of a loop, only the body has output.
      return childrenOf(node).flatMap((child) => {
        const values = visit(child);
        return child === node.Body ? values : [];
      });
  }
}

function read(name: string, { scope, narrowed }: Context): Value[] {
  if (narrowed && Object.hasOwn(narrowed, name)) return narrowed[name];
  if (name === 'null') return [];
  if (name.startsWith('env:')) return [STRING];
  if (Object.hasOwn(AUTOMATIC_VARIABLES, name)) return [AUTOMATIC_VARIABLES[name]];
  const slots = scope.lookUp(name);
  return slots.length > 0 ? slots.flatMap((slot) => [...slot]) : [UNKNOWN];
}

function assign(target: Node, values: Value[], context: Context): void {
  const { flow } = context;
  if (target.kind === 'VariableExpression') {
    const scope = /^(script|global):/i.test(target.VariablePath) ? flow.top : context.scope;
    flow.add(scope.declare(variableNameOf(target)), values);
  } else if (target.kind === 'ConvertExpression') {
    assign(target.Child, convert(flow, target.Type.TypeName, values), context);
  } else if (target.kind === 'ArrayLiteral') {
    for (const each of target.Elements) assign(each, flow.unrolled(values), context);
  } else {
    evaluate(target, context);
    const owners = flow.values.get(target.Expression ?? target.Target) ?? [];
    store(flow, owners, target.Member ?? target.Index, values);
  }
}

function define(body: Node, parameters: Node[] | undefined, { flow, scope: outer }: Context): void {
  const scope = flow.scopeOf(body);
  scope.outer.add(outer);
  for (const parameter of parameters ?? []) {
    bind(flow, body, parameter, evaluate(parameter.DefaultValue, { flow, scope }));
  }
  flow.add(scope.output, evaluate(body, { flow, scope }));
}

/** Evaluates a condition, and returns the context in which it has passed. */
function passing(test: Node, context: Context): Context {
  evaluate(test, context);
  const { Operator, Left, Right } = test.PipelineElements?.[0].Expression ?? {};
  if (Operator !== 'Is' || !Left.VariablePath || !Right.TypeName) return context;
  const values = convert(context.flow, Right.TypeName, evaluate(Left, context));
  return narrow(context, variableNameOf(Left), values);
}

function narrow(context: Context, name: string, values: Value[]): Context {
  return { ...context, narrowed: { ...context.narrowed, [name]: values } };
}
