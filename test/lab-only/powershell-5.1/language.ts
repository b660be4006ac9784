/** Checks what no reference assembly describes: syntax, automatic variables and commands. */
import { COMMANDS } from './built-ins.js';
import { commandNameOf, nodesIn, type Node, type Refusal, type Script } from './tree.js';

const NEW_TOKEN = /^(Question|AndAnd|OrOr|Clean)/;
const NEW_ESCAPE = /`(e|u\{)/;
const OLD_NUMBER = /^-?(0x[\da-f]+|[\d.]+)(l|kb|mb|gb)?$/i;
const NEW_VARIABLE = /^(Is(Windows|Linux|MacOS|CoreCLR)|PSStyle|PSNative\w+)$/i;

/** A function that one of `scripts` defines may be called in all of them. */
export function checkLanguage(scripts: readonly Script[]) {
  const functions = new Set<string>(
    scripts
      .flatMap(({ root }) => nodesIn(root))
      .flatMap((node) => (node.kind === 'FunctionDefinition' ? node.Name.toLowerCase() : [])),
  );
  const commands = new Set<string>();
  const refusals: Refusal[] = [];
  for (const { name: script, root, errors, tokens } of scripts) {
    const refuse = (line: number, what: string | undefined) => {
      if (what) refusals.push({ script, line, what });
    };
    for (const { id, line } of errors) refuse(line, `error ${id}`);
    tokens.forEach((token, index) => refuse(token.line, faultOfToken(token, tokens[index - 1])));
    for (const node of nodesIn(root)) {
      refuse(node.line, faultOfNode(node));
      const name = commandNameOf(node);
      if (name === undefined || functions.has(name.toLowerCase())) continue;
      const call = [name, ...node.CommandElements.slice(1).map(shapeOf)].join(' ');
      commands.add(call);
      if (!COMMANDS.includes(call)) refuse(node.line, `command ${call}`);
    }
  }
  return { refusals, commands };
}

type Token = Script['tokens'][number];

function faultOfToken({ kind, text }: Token, previous?: Token): string | undefined {
  if (NEW_TOKEN.test(kind)) return `syntax ${kind}`;
  if (/Expandable|Generic/.test(kind) && NEW_ESCAPE.test(text)) return 'syntax escape';
  if (kind === 'Number' && !OLD_NUMBER.test(text)) return 'syntax number';
  if (kind === 'Pipe' && previous?.kind === 'NewLine') return 'syntax leading-pipe';
}

function faultOfNode(node: Node): string | undefined {
  if (node.Background) return 'syntax background';
  if (node.GenericTypeArguments?.length) return 'syntax generic-call';
  if (NEW_VARIABLE.test(node.VariablePath ?? '')) return `variable $${node.VariablePath}`;
}

function shapeOf(element: Node): string {
  return element.kind === 'CommandParameter' ? `-${element.ParameterName}` : '_';
}
