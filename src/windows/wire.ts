/** The format on the wire. `scripts/bootstrap.ps1` and `scripts/lib/operation.ps1` are its other end. */
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import type { ExecResult } from '../ssh/types.js';
import { parseJson } from '../support/json.js';
import { getOrCreate } from '../support/maps.js';
import { maskPasswordsIn } from '../support/secret.js';
import { badReply, forcedCommand, hostFailure, noReply, refusal } from './failures.js';
import { REPLIES, type Operation, type Reply, type Requests } from './protocol.js';
import { errorText, shortText } from './host-text.js';
import { loadCompactScript } from './scripts.js';
import type { Verification } from './types.js';

const MAX_DIAGNOSTIC_LENGTH = 300;

const encodedScripts = new Map<string, string>();

const envelope = z.union([
  z.object({ error: z.object({ code: shortText, message: errorText }) }),
  z.object({ result: z.looseObject({}) }),
]);

/** The one command that wproxy runs. It holds nothing that cmd or PowerShell would interpret. */
export function bootstrapCommand(): string {
  const script = encodedScript('bootstrap', 'utf16le');
  return `powershell.exe -NoProfile -NonInteractive -EncodedCommand ${script}`;
}

export function encodeCall<O extends Operation>(operation: O, request: Requests[O]): string {
  const verification = 'verification' in request ? request.verification : undefined;
  const script = 'pull' in request ? 'observe-pulls' : operation;
  return encodeScriptCall(operation, encodedScript(script, 'utf8', verification), request);
}

/** Three ASCII lines: a header with the lengths of the other two, the script in base64, and its data. */
export function encodeScriptCall(operation: string, script: string, request: object): string {
  const data = Buffer.from(JSON.stringify(request)).toString('base64');
  return `${operation} ${script.length} ${data.length}\n${script}\n${data}\n`;
}

export function decodeReply<O extends Operation>(operation: O, output: ExecResult): Reply<O> {
  const reply = REPLIES[operation].safeParse(decodeFrame(operation, output));
  if (reply.success) return reply.data as Reply<O>;
  throw badReply(operation, `${reply.error.issues[0]?.path.join('.') ?? ''} is missing or wrong`);
}

/** Trusts only the frame: shells print what they like around it, and exit codes get lost. */
export function decodeFrame(operation: string, output: ExecResult): object {
  const frame = /<wproxy>([A-Za-z\d+/=\s]+)<\/wproxy>/.exec(output.stdout)?.[1];
  if (frame === undefined) {
    const code = /<wproxy-refused>([a-z\d-]+)</.exec(output.stdout)?.[1];
    if (code !== undefined) throw refusal(operation, code);
    throw ranInputAsCommands(operation, output)
      ? forcedCommand()
      : noReply(operation, whySilent(output));
  }
  const { data } = envelope.safeParse(parseJson(Buffer.from(frame, 'base64').toString()));
  if (!data) throw badReply(operation, 'it is not the JSON that wproxy expects');
  if ('error' in data) throw hostFailure(data.error.code, data.error.message);
  return data.result;
}

function encodedScript(
  name: string,
  encoding: BufferEncoding,
  verification?: Verification,
): string {
  return getOrCreate(encodedScripts, `${name} ${verification ?? ''}`, () =>
    Buffer.from(loadCompactScript(name, verification), encoding).toString('base64'),
  );
}

/** A shell that gets the header line as a command echoes it, or names its first word as unknown. */
function ranInputAsCommands(operation: string, { stdout, stderr }: ExecResult): boolean {
  const said = [stdout, stderr].map((text) => stripVTControlCharacters(text.slice(0, 20_000)));
  const sign = `['"]${operation}['"]|\\b${operation}( \\d+ \\d+|: (command )?not found)`;
  return new RegExp(sign).test(said.join('\n'));
}

function whySilent({ stderr, exitCode }: ExecResult): string {
  const ending =
    exitCode === null ? 'the connection dropped' : `the command ended with exit code ${exitCode}`;
  const said = readableErrors(stderr);
  return said === '' ? ending : `${ending}: ${said}`;
}

function readableErrors(stderr: string): string {
  const head = stripVTControlCharacters(stderr.slice(0, 20_000));
  const serialised = [...head.matchAll(/<S S="Error">([^<]*)<\/S>/g)].map(([, text]) => text);
  const plain = head.replace(/#< CLIXML|<Objs[^]*?(<\/Objs>|$)/g, '');
  const text = `${plain} ${serialised.join('')}`
    .replace(/_x00[01][\dA-F]_|\p{Cc}/gu, ' ')
    // A shell that mistook the data for commands would echo it.
    .replace(/[A-Za-z\d+/=]{40,}/g, '…')
    .replace(/\s+/g, ' ');
  return maskPasswordsIn(text).trim().slice(0, MAX_DIAGNOSTIC_LENGTH);
}
