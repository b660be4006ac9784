/** The host's end of the wire format. */
import type { ExecResult } from '../../../../src/ssh/types.js';
import type { Operation } from '../../../../src/windows/protocol.js';

const PROFILE_NOISE = 'Loading personal and system profiles took 612ms.\r\n';
const PROGRESS =
  '#< CLIXML\r\n<Objs Version="1.1.0.1"><Obj S="progress" RefId="0"><MS><PR N="Record">' +
  '<AV>Module werden f\uFFFDr erstmalige Verwendung vorbereitet.</AV></PR></MS></Obj></Objs>';

/** A failure that a script reports in its reply. */
export class ScriptFailure extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** observe, probe, write, shutdown-script, restart or uninstall. */
export function operationOf(stdin: string): Operation {
  return stdin.slice(0, stdin.indexOf(' ')) as Operation;
}

/** Undefined when the lines are not as long as the header says. */
export function requestOf(stdin: string) {
  const [header, script, data] = stdin.split('\n');
  if (!data || !header.endsWith(` ${script.length} ${data.length}`)) return undefined;
  return JSON.parse(Buffer.from(data, 'base64').toString());
}

export function framed(reply: unknown): ExecResult {
  return printed(`<wproxy>${Buffer.from(JSON.stringify(reply)).toString('base64')}</wproxy>`);
}

export function refused(code: string): ExecResult {
  return printed(`<wproxy-refused>${code}</wproxy-refused>`);
}

export function dropped(): ExecResult {
  return { stdout: '', stderr: '', exitCode: null };
}

function printed(line: string): ExecResult {
  return { stdout: `${PROFILE_NOISE}${line}\r\n`, stderr: PROGRESS, exitCode: 0 };
}
